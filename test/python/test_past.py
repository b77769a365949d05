import asyncio
import os
import time
from datetime import UTC, date, datetime, timedelta, timezone

import httpx
import pytest
from support import MIB, answered, on_both_storages, raises

from agent_file_store import AsyncClient


def mark_time():
    """A moment after every write so far and before every later one."""
    time.sleep(0.025)
    moment = datetime.now(UTC)
    time.sleep(0.025)
    return moment


@pytest.fixture
def then(client):
    """The time at which "a/plan.md" said "one". It says "two" now, and "a/new.md" has been made since."""
    client.files.write("a/plan.md", "one\n", change_set="first")
    moment = mark_time()
    client.files.write("a/plan.md", "two\n", change_set="second")
    client.files.write("a/new.md", "new\n")
    return moment


def test_text_is_read_from_an_old_version(client, then):
    version = client.files.stat("a/plan.md", at=then).version_id
    assert client.files.text("a/plan.md", version=version) == "one\n"


def test_a_time_is_a_datetime_or_text_in_any_zone(client, then):
    in_delhi = then.astimezone(timezone(timedelta(hours=5, minutes=30)))
    for at in (then, in_delhi, in_delhi.isoformat()):
        assert client.files.text("a/plan.md", at=at) == "one\n"
        assert client.files.stat("a/new.md", at=at) is None
        assert [entry["path"] for entry in client.files.list("a", at=at)] == ["a/plan.md"]
        assert [change_set["id"] for change_set in client.history.change_sets(since=at)] == ["second"]


@pytest.mark.parametrize(
    ("bad", "why"), [(datetime(2020, 1, 1), "no time zone"), (date(2020, 1, 1), "not date"), ("", "empty")]
)
def test_a_time_with_no_zone_is_refused_by_name(client, wire, bad, why):
    files, history = client.files, client.history
    calls = [
        *(("at", lambda read=read: read("a", at=bad)) for read in (files.read, files.text, files.stat)),
        ("at", lambda: files.download_url("a", at=bad)),
        ("at", lambda: list(files.stream("a", at=bad))),
        ("at", lambda: list(files.list(at=bad))),
        ("at", lambda: history.restore_tree(bad)),
        ("since", lambda: list(history.change_sets(since=bad))),
        ("since", lambda: list(history.diff(bad))),
        ("until", lambda: list(history.diff(datetime.now(UTC), until=bad))),
    ]
    for name, call in calls:
        with raises("invalid_request", f"`{name}`.*{why}"):
            call()
    assert wire.requests == []


def test_modified_since_takes_local_time(client, then):
    client.files.write("b", "")
    local = mark_time().astimezone().replace(tzinfo=None)
    assert len(list(client.files.list(recursive=True, modified_since=local - timedelta(minutes=1)))) == 3
    assert list(client.files.list(recursive=True, modified_since=local + timedelta(minutes=1))) == []


@on_both_storages
def test_a_large_file_comes_whole_from_the_version_of_that_time(client):
    large = os.urandom(5 * MIB)
    client.files.write("large", large)
    at = mark_time()
    client.files.write("large", "small now")
    assert client.files.read("large", at=at).bytes == large
    assert b"".join(client.files.stream("large", at=at, start=1)) == large[1:]
    assert httpx.get(client.files.download_url("large", at=at)["url"]).content == large


def test_a_restore_goes_on_under_one_key_and_can_be_undone(client, wire, then):
    progress = [{"done": done, "total": 9} for done in (1, 2)]
    wire.faults += [answered(503, code="outcome_unknown", message="Stopped.", progress=it) for it in progress]
    told = []
    answer = client.history.restore_tree(then, directory="a", on_progress=told.append)
    assert told == progress
    assert len({request.headers["Idempotency-Key"] for request in wire.requests[-3:]}) == 1
    assert {file["path"]: file["action"] for file in answer["files"]} == {"a/new.md": "delete", "a/plan.md": "restore"}
    assert client.files.text("a/plan.md") == "one\n"
    client.history.undo(answer["id"])
    assert client.files.text("a/plan.md") == "two\n"


def test_a_purge_can_keep_the_file(client, then):
    client.files.move("a/plan.md", "plan.md")
    assert "a/plan.md" in [version.get("path") for version in client.history.versions("plan.md")]
    client.history.purge("plan.md", keep_current=True)
    assert (len(list(client.history.versions("plan.md"))), client.files.text("plan.md")) == (1, "two\n")


def test_the_async_client_compares_and_restores(client, key, then):
    async def main():
        async with AsyncClient(client.url, key) as other:
            created, changed = [file async for file in other.history.diff(then)]
            assert (created["kind"], "-one\n+two\n" in changed["diff"]) == ("created", True)
            assert [chunk async for chunk in other.files.stream("a/plan.md", at=then)] == [b"one\n"]
            await other.history.restore_tree(then)

    asyncio.run(main())
    assert client.files.stat("a/new.md") is None
