import io
import os

import pytest
from support import MIB, answered, lost_answer, on_both_storages, passed

from agent_file_store import AfsError, AsyncClient
from agent_file_store.deepagents import AgentFileStoreBackend


def codes(results):
    return [result.error.code if result.error else "ok" for result in results]


def numbered(count):
    return [{"path": f"d/{number}", "content": str(number)} for number in range(count)]


@on_both_storages
def test_files_of_any_size_come_back_as_they_went(client):
    contents = [b"", *(os.urandom(size) for size in [100, 5 * MIB, 0, *[500_000] * 10, 600_000])]
    files = [{"path": f"é/{n}", "content": io.BytesIO(it), "executable": n % 2 == 0} for n, it in enumerate(contents)]
    written = client.files.write_many(files)
    read = client.files.read_many(file["path"] for file in files)
    assert [it.bytes for it in read] == contents
    assert [(it.etag, it.executable) for it in read] == [(it.etag, n % 2 == 0) for n, it in enumerate(written)]
    assert set(codes(client.files.delete_many({"path": it.path, "if_match": it.etag} for it in read))) == {"ok"}


def test_each_file_is_refused_by_itself(client):
    client.files.write("taken", "old")
    files = [
        {"path": "taken", "content": "new", "overwrite": False},
        {"path": "absent", "content": "new", "if_match": "other"},
        {"path": "../up", "content": ""},
        {"path": "number", "content": 5},
        *numbered(300),
        {"path": "./d//0", "content": "again"},
        {"path": "d", "content": ""},
    ]
    refused = ["already_exists", "precondition_failed", "invalid_path", "invalid_request"]
    assert codes(client.files.write_many(files)) == [*refused, *["ok"] * 300, "invalid_request", "conflict"]
    assert [(it.bytes, it.error and it.error.code) for it in client.files.read_many(["d/0", "absent"])] == [
        (b"0", None),
        (None, "not_found"),
    ]


def test_a_lost_answer_writes_nothing_twice_and_the_change_set_can_be_undone(client, wire):
    wire.faults, told = [lost_answer], []
    results = client.files.write_many(numbered(300), change_set="many", on_progress=told.append)
    assert (len(wire.requests), {it.created for it in results}) == (3, {True})
    assert told == [{"done": 250, "total": 300}, {"done": 300, "total": 300}]
    client.history.undo("many")
    assert list(client.files.list(recursive=True)) == []


def test_an_outage_keeps_the_results_so_far_and_ends_the_requests(client, wire):
    wire.faults = [passed, answered(502)]
    results = client.with_options(retries=0).files.write_many(numbered(600))
    assert (codes(results), len(wire.requests)) == (["ok"] * 250 + ["outcome_unknown"] * 250 + ["unavailable"] * 100, 2)


def test_a_failed_request_is_raised_if_no_file_has_succeeded(client, wire):
    once = client.with_options(retries=0)
    wire.faults = [answered(502)] * 5
    for call, given, code in [
        (once.files.write_many, numbered(600), "outcome_unknown"),
        (once.files.delete_many, [{"path": "a"}], "outcome_unknown"),
        (once.files.read_many, ["a"], "unavailable"),
    ]:
        with pytest.raises(AfsError) as raised:
            call(given)
        assert raised.value.code == code
    backend = AgentFileStoreBackend(once)
    assert all(it.error for it in [*backend.upload_files([("/a", b"")]), *backend.download_files(["/a"])])
    large = {"path": "a", "content": os.urandom(600_000), "if_match": "other"}
    assert codes(client.files.write_many([large])) == ["precondition_failed"]


async def test_the_async_client_has_the_same_methods(admin, key):
    async with AsyncClient(admin.url, key) as client:
        await client.files.write_many(numbered(2))
        await client.files.delete_many([{"path": "d/0"}])
        assert [it.bytes for it in await client.files.read_many(["d/0", "d/1"])] == [None, b"1"]


def test_deepagents_sends_many_files_in_one_request_and_the_last_content_counts(client, wire):
    backend, paths = AgentFileStoreBackend(client), [f"/many/{number}" for number in range(100)]
    uploaded = backend.upload_files([(path, b"first") for path in paths] + [("/many/0", b"last"), ("relative", b"")])
    assert [it.error for it in uploaded] == [None] * 101 + ["invalid_path"]
    assert [it.content for it in backend.download_files(paths)] == [b"last"] + [b"first"] * 99
    assert len(wire.requests) == 2
