import asyncio
import io
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import MIB, on_both_storages, raises

from agent_file_store import AfsError, AsyncClient, Client, FileOperationResult, FileTools

LARGE = os.urandom(9 * MIB + 1)


@on_both_storages
@pytest.mark.parametrize("path", ["a.txt", "é 世界/50% #1?+&=.txt", "%2e%2e/a%2Fb"])
@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbfa\r\n\0\xff"])
def test_names_and_bytes_come_back_as_they_went(client, path, content):
    written = client.files.write(path, content)
    file = client.files.read(path)
    assert (written["path"], file.bytes, file.size, file.etag) == (path, content, len(content), written["etag"])
    assert [entry["path"] for entry in client.files.list(recursive=True)] == [path]


@on_both_storages
@pytest.mark.parametrize("content", [b"echo", LARGE], ids=["small", "large"])
def test_a_file_keeps_its_executable_bit_until_a_write_clears_it(client, content):
    found = []
    for executable in (None, True, None, False):
        client.files.write("run", content, executable=executable)
        found.append((client.files.stat("run").executable, client.files.read("run").executable))
    assert found == [(False, False), (True, True), (True, True), (False, False)]


@pytest.mark.parametrize("path", ["", "/a", "../a", "a/../../tenants", "a\\..\\b", "a/", "a/./b", "\ud800", "a\nb"])
def test_a_bad_path_is_refused_and_not_resolved(client, path):
    with raises("invalid_path"):
        client.files.write(path, "x")
    assert list(client.files.list()) == []


@pytest.mark.parametrize("content", ["\ud800", io.StringIO("text"), 5, None])
def test_content_that_has_no_bytes_is_refused(client, content):
    with raises("invalid_request"):
        client.files.write("a", content)


@on_both_storages
@pytest.mark.parametrize("content", [b"small", LARGE], ids=["small", "large"])
def test_a_conditional_write_leaves_another_writers_file_alone(client, content):
    stale = client.files.write("a", "one")["etag"]
    fresh = client.files.write("a", "two")["etag"]
    with raises("already_exists"):
        client.files.write("a", content, overwrite=False)
    with raises("precondition_failed"):
        client.files.write("a", content, if_match=stale)
    with raises("precondition_failed"):
        client.files.delete("a", if_match=stale)
    assert client.files.text("a") == "two"
    client.files.write("a", content, if_match=fresh)
    assert client.files.stat("a").size == len(content)


@on_both_storages
def test_a_large_file_goes_by_presigned_url_without_the_key(client, wire, services, storage, tmp_path):
    (tmp_path / "large").write_bytes(LARGE)
    with (tmp_path / "large").open("rb") as file:
        written = client.files.write("large", file, change_set="upload")
    file = client.files.read("large")
    assert (file.bytes == LARGE, file.etag) == (True, written["etag"])
    presigned = [it for it in wire.requests if "authorization" not in it.headers]
    origin = services["minio"] if storage == "s3" else f"{client.url}/v1/transfers/"
    assert [(it.method, str(it.url).startswith(origin)) for it in presigned] == [("PUT", True), ("GET", True)]

    for start, end in [(3, 9), (1, 6 * MIB), (2 * MIB, None), (8 * MIB, 20 * MIB)]:
        is_same = b"".join(client.files.stream("large", start=start, end=end)) == LARGE[start:end]
        assert is_same, (start, end)
    client.history.undo("upload")
    assert client.files.stat("large") is None


@on_both_storages
async def test_the_async_client_does_the_same(admin, key):
    async with AsyncClient(admin.url, key) as client:
        await client.files.write("large", LARGE)
        is_same = b"".join([chunk async for chunk in client.files.stream("large")]) == LARGE
        assert is_same
        tools = FileTools(client)
        await asyncio.gather(*(tools.write(f"{n}\n", purpose="memory", append=True) for n in range(10)))
        assert sorted((await tools.read(purpose="memory")).content.split()) == list("0123456789")
        assert [entry["path"] async for entry in client.files.list()] == ["large", "memory_bench"]
        assert [event["type"] async for event in client.chat.stream("Hi")] == ["turn", "text", "done"]
        with raises("not_found"):
            await client.files.read("absent")


async def test_the_blocking_client_works_inside_an_event_loop_as_in_a_notebook(client):
    client.files.write("a", "text")
    assert next(client.files.list())["path"] == "a"


def test_threads_share_a_client(client):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: client.tools.call("file_access_append", {"fileName": "a", "content": "x"}), range(16)))
    assert client.files.text("a") == "x" * 16


def test_a_listing_follows_its_pages(client, wire, services):
    folder = services["folder"] / "files" / client.me()["tenant"]
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"{n:04}" for n in range(1005)]
    for name in names:
        (folder / name).write_text("x")
    assert [entry["path"] for entry in client.files.list()] == names
    assert "cursor" in wire.requests[-1].url.params


def test_a_document_is_read_as_text_unless_that_is_refused(client, docx):
    client.files.write("a.docx", docx)
    assert client.files.text("a.docx").strip() == "The rent is due."
    with raises("unsupported_encoding"):
        client.files.text("a.docx", documents=False)


def test_file_tools_give_results_and_raise_nothing(client):
    tools = FileTools(client)
    assert tools.write("one\n", "memory_bench/a.md") == FileOperationResult(True, "memory_bench/a.md")
    assert tools.edit("memory_bench/a.md", "one", "two").success
    assert tools.read("memory_bench/a.md") == FileOperationResult(True, "memory_bench/a.md", "two\n")
    assert tools.write("x", purpose="diary").path.startswith("memory_bench/data/diary/")
    failures = [
        tools.write("x", "outside.md"),
        tools.write("x" * 5 * MIB, "memory_bench/a.md"),
        tools.edit("memory_bench/a.md", "absent", "x"),
        tools.read(),
        FileTools(client.with_options(key="wrong")).read("a"),
    ]
    assert [(result.success, bool(result.error)) for result in failures] == [(False, True)] * 5


def test_settings_come_from_the_environment_and_a_bad_one_is_named(admin, key, monkeypatch):
    monkeypatch.setenv("AFS_URL", f"{admin.url}/")
    monkeypatch.setenv("AFS_KEY", key)
    with Client() as client:
        assert client.me() == client.with_options(key=lambda: key).me()
        assert key not in repr(vars(client))
        with raises("invalid_request", "Authorization") as caught:
            client.with_options(key=f"{key}\n").me()
        assert key not in str(caught.value)
    with raises("invalid_request", "AFS_URL"):
        Client("localhost:8787")


def test_a_refused_stat_says_why(client):
    with raises("unauthorized") as caught:
        client.with_options(key="wrong").files.stat("a")
    assert "no explanation" not in caught.value.message


def test_an_error_survives_the_trip_between_processes():
    error = pickle.loads(pickle.dumps(AfsError("not_found", "No such file.")))
    assert (error.code, str(error)) == ("not_found", "No such file.")
