import httpx
import pytest
from support import MIB, answered, on_both_storages, raises

from agent_file_store import AsyncClient, Client, FileTools
from agent_file_store.agent_framework import HostedAgentFileStore
from agent_file_store.deepagents import AgentFileStoreBackend


@pytest.fixture
def draft(client):
    """The client in the draft "d", over a real "plan.md"."""
    client.files.write("plan.md", "one\n")
    return client.with_options(draft="d")


def read_tree(client):
    return {entry["path"]: client.files.text(entry["path"]) for entry in client.files.list(recursive=True)}


def test_one_client_works_in_a_draft_and_merges_what_it_has_reviewed(client, draft):
    draft.files.write("plan.md", "two\n")
    stale = draft.drafts.get("d")["revision"]
    draft.files.write_many([{"path": "new.md", "content": "new\n"}, {"path": "spare.md", "content": "x"}])
    draft.drafts.discard("d", path="spare.md")
    client.with_options(draft="other").files.write("other.md", "x")
    assert read_tree(client) == read_tree(draft.with_options(draft=None)) == {"plan.md": "one\n"}
    assert sorted(it["id"] for it in draft.drafts.list()) == ["d", "other"]

    with raises("precondition_failed"):
        draft.drafts.merge("d", revision=stale)
    merged = draft.drafts.merge("d", revision=draft.drafts.get("d")["revision"])
    assert read_tree(client) == {"new.md": "new\n", "plan.md": "two\n"}
    client.history.undo(merged["id"])
    assert read_tree(client) == {"plan.md": "one\n"}


async def test_the_async_client_has_drafts_too(client, key):
    async with AsyncClient(client.url, key, draft="d") as draft:
        await draft.files.write("new.md", "new\n")
        assert (read_tree(client), [it["id"] async for it in draft.drafts.list()]) == ({}, ["d"])
        await draft.drafts.merge("d")
    assert read_tree(client) == {"new.md": "new\n"}


@on_both_storages
def test_a_large_file_stays_in_the_draft_and_its_url_is_not_told_of_the_draft(client, draft, wire):
    wire.requests.clear()
    draft.files.write("large", bytes(5 * MIB))
    assert draft.files.read("large").size == 5 * MIB
    sent = {("authorization" in it.headers, it.headers.get("x-draft")) for it in wire.requests}
    assert (sent, client.files.stat("large")) == ({(True, "d"), (False, None)}, None)


@pytest.mark.parametrize("id", ["", " ", False])
def test_an_empty_id_is_never_taken_for_no_draft(client, id):
    with httpx.Client() as http, raises("invalid_request", "draft has no id"):
        Client(client.url, http_client=http, draft=id)
    with raises("invalid_request", "draft has no id"):
        client.with_options(draft=id)


def test_an_empty_path_is_never_taken_for_the_whole_draft(draft):
    draft.files.write("new.md", "new\n")
    for paths in ([], [""], ["new.md", ""], ""):
        with raises("invalid_path", "is empty"):
            draft.drafts.merge("d", paths=paths)
    with raises("invalid_path", "is empty"):
        draft.drafts.discard("d", path="")
    assert [file["path"] for file in draft.drafts.get("d")["files"]] == ["new.md"]


def test_a_merge_that_stops_goes_on_under_one_key(client, draft, wire):
    draft.files.write("plan.md", "two\n")
    wire.requests.clear()
    wire.faults += [answered(503, code="outcome_unknown", message="", progress={"done": n, "total": 3}) for n in (1, 2)]
    told = []
    draft.with_options(retries=0).drafts.merge("d", on_progress=lambda progress: told.append(progress["done"]))
    assert (told, len({it.headers["idempotency-key"] for it in wire.requests})) == ([1, 2], 1)
    assert read_tree(client) == {"plan.md": "two\n"}


def test_the_deepagents_back_end_works_in_its_clients_draft(client, draft):
    inside, outside = AgentFileStoreBackend(draft, change_set="run"), AgentFileStoreBackend(client)
    assert inside.edit("/plan.md", "one", "two").error is inside.write("/new.md", "two\n").error is None
    assert [len(it.grep("two").matches) for it in (inside, outside)] == [2, 0]
    assert (read_tree(draft), read_tree(client)) == ({"new.md": "two\n", "plan.md": "two\n"}, {"plan.md": "one\n"})


async def test_the_agent_framework_store_keeps_what_it_read_in_a_draft_apart(client, draft):
    inside, outside = HostedAgentFileStore(draft, change_set="run"), HostedAgentFileStore(client)
    assert await inside.read("plan.md") == await outside.read("plan.md") == "one\n"
    await inside.write("plan.md", "drafted\n")
    await outside.write("plan.md", "real\n")
    assert (await inside.read("plan.md"), await outside.read("plan.md")) == ("drafted\n", "real\n")


def test_file_tools_work_in_their_clients_draft(client, draft):
    path = FileTools(draft).write("Green.\n", purpose="diary").path
    assert (draft.files.text(path), client.files.stat(path)) == ("Green.\n", None)
