import base64
from concurrent.futures import ThreadPoolExecutor

import pytest
from deepagents.backends import StoreBackend
from langgraph.store.memory import InMemoryStore
from support import ENCODED_MAIL, MIB, on_both_storages

from agent_file_store import AsyncClient
from agent_file_store.deepagents import AgentFileStoreBackend


@pytest.fixture
def backend(client):
    return AgentFileStoreBackend(client, change_set="run")


def test_an_agent_writes_reads_edits_and_searches_and_its_run_is_undone(client, run_example):
    client.files.write("old.md", "Keep me.\n")
    calls = [
        ("write_file", {"file_path": "/notes/a.md", "content": "one\nHello 世界\n"}),
        ("edit_file", {"file_path": "/notes/a.md", "old_string": "Hello", "new_string": "Goodbye"}),
        ("read_file", {"file_path": "/notes/a.md"}),
        ("grep", {"pattern": "Goodbye", "output_mode": "content"}),
        ("glob", {"pattern": "*.md"}),
        ("ls", {"path": "."}),
        ("read_file", {"file_path": "/absent.md"}),
        ("delete", {"file_path": "/old.md"}),
    ]
    _, _, read, grep, glob, ls, absent, _ = run_example("deep_agent.py", calls)
    assert "Goodbye 世界" in read
    assert grep == "/notes/a.md:\n  2: Goodbye 世界"
    assert (glob, ls) == ("['/notes/a.md', '/old.md']", "['/notes/', '/old.md']")
    assert absent.startswith("Error: File '/absent.md' not found")
    assert [entry["path"] for entry in client.files.list(recursive=True)] == ["notes/a.md"]

    [run] = client.history.change_sets()
    client.history.undo(run["id"])
    assert [entry["path"] for entry in client.files.list(recursive=True)] == ["old.md"]


NAMES = ["top.py", "TOP.PY", ".env", ".github/ci.yml", "src/a1.py", "src/app/b(1).py", "src/app/c.txt", "srcs/é.md"]
GLOBS = [
    "*",
    "*.py",
    "/*.py",
    "**/*.yml",
    "*.yml",
    ".*",
    "src/**",
    "src/**/*.py",
    "app/*",
    "*.{py,txt}",
    "{src/*,.env}",
]
GLOBS += ["[!t]*.py", "a?.py", "b(1).py", "é.md", "**", "../*", "*.{py,}", "."]


def test_paths_and_patterns_mean_what_they_do_in_the_frameworks_own_back_end(backend):
    theirs = StoreBackend(store=InMemoryStore(), namespace=lambda _: ("files",))
    for name in NAMES:
        for each in (backend, theirs):
            assert each.write(f"/{name}", "a.b\nA.B\naxb\n\nf(a.b)\n").error is None

    def observe(each, path, glob):
        listed, found, globbed = each.ls(path).entries, each.grep("a.b", path, glob).matches, each.glob(glob, path)
        return (
            sorted(entry["path"] for entry in listed or []),
            found and sorted(tuple(match.values()) for match in found),
            globbed.matches and sorted(entry["path"] for entry in globbed.matches),
        )

    for path in ["/", "/src", "/src/", "/absent"]:
        for glob in GLOBS:
            assert observe(backend, path, glob) == observe(theirs, path, glob), (path, glob)
    assert backend.grep("a.b", "/top.py", "*.py") == theirs.grep("a.b", "/top.py", "*.py")
    assert [backend.grep("a.b", "/top.py", max_count=count).truncated for count in (1, 2)] == [True, False]
    assert "not_a_directory" in backend.ls("/top.py").error


def test_grep_is_one_request_and_names_what_it_could_not_search(backend, client, wire):
    for n in range(20):
        client.files.write(f"{n}.md", f"needle {n}\n")
    client.files.write("legacy.txt", "néedle".encode("latin-1"))
    wire.requests.clear()
    result = backend.grep("needle")
    assert (len(result.matches), result.truncated, len(wire.requests)) == (20, True, 1)
    assert "legacy.txt" in backend.grep("absent").error
    assert not backend.grep("needle", glob="[0-9].md").truncated


def test_a_line_number_from_grep_names_the_same_line_in_a_read(backend, client):
    client.files.write("a.txt", "\ufeffone\x0cstill one\r\ntwo\u2028\r\rneedle\n")
    [match] = backend.grep("needle").matches
    assert backend.read("/a.txt", offset=match["line"] - 1).file_data["content"] == "needle\n"
    page = backend.read("/a.txt", offset=1, limit=2)
    assert (page.file_data["content"], page.next_offset, page.total_lines) == ("two\u2028\n\n", 3, 4)


@on_both_storages
def test_edits_at_the_same_time_all_land_and_change_nothing_else(backend, client):
    client.files.write("a.txt", "".join(f"old {n}\r\n" for n in range(8)).encode("utf-16"))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: backend.edit("/a.txt", f"old {n}\n", f"new {n}\n"), range(8)))
    assert [result.occurrences for result in results] == [1] * 8
    assert client.files.read("a.txt").bytes == "".join(f"new {n}\r\n" for n in range(8)).encode("utf-16")


def test_a_document_is_read_and_searched_but_never_written_over(backend, client, docx):
    client.files.write("a.docx", docx)
    client.files.write("a.pdf", b"%PDF-1.7")
    assert "The rent is due." in backend.read("/a.docx").file_data["content"]
    assert backend.grep("rent", "/a.docx").matches
    assert base64.b64decode(backend.read("/a.pdf").file_data["content"]) == b"%PDF-1.7"
    assert backend.write("/a.docx", "text").error and backend.edit("/a.docx", "rent", "x").error
    assert client.files.read("a.docx").bytes == docx


def test_an_email_is_searched_as_its_text_and_changed_as_its_source(backend, client):
    client.files.write("a.eml", ENCODED_MAIL)
    assert backend.grep("heron").matches[0]["text"] == "A heron."
    assert "QSBoZXJvbi4K" in backend.read("/a.eml").file_data["content"]
    assert backend.edit("/a.eml", "QSBoZXJvbi4K", "QSBjcmFuZS4K").occurrences == 1
    assert "A crane." in client.files.text("a.eml")
    assert backend.write("/a.eml", "Other").error is None


def test_a_text_too_large_for_a_tool_replaces_text_but_no_document(backend, client, docx):
    large = "x" * 5 * MIB
    for path, content in {"a.docx": docx, "report": b"%PDF-1.7\n1 0 obj"}.items():
        client.files.write(path, content)
        assert "is not text" in backend.write(f"/{path}", large).error
        assert client.files.read(path).bytes == content
    backend.upload_files([("/wide.txt", "old".encode("utf-16")), ("/empty.txt", b"")])
    for path in ("wide.txt", "empty.txt", "new.txt"):
        assert (backend.write(f"/{path}", large).error, client.files.stat(path).size) == (None, 5 * MIB)


def test_a_grep_that_stopped_before_the_wanted_files_does_not_say_that_nothing_matches(backend, client):
    backend.upload_files([("/a.md", b"needle\n" * 10_001), ("/z.md", b"needle\n")])
    assert "stopped early" in backend.grep("needle", glob="[x-z].md").error


def test_delete_takes_a_directory_but_not_the_root(backend, client):
    backend.upload_files([("/a/b/1", b"x"), ("/ab", b"x")])
    assert backend.delete("/").error
    assert backend.delete("/a").path == "/a"
    assert "not found" in backend.delete("/a").error
    assert [entry["path"] for entry in client.files.list()] == ["ab"]


def test_the_model_is_told_what_became_of_a_file_that_it_cannot_read(backend, client):
    client.files.write("notes/plan.md", "x")
    client.files.write("old.png", "x")
    client.files.move("old.png", "new.png")
    assert 'Did you mean "notes/plan.md"' in backend.read("/notes/plans.md").error
    assert "is a directory" in backend.read("/notes").error
    assert '"new.png"' in backend.read("/old.png").error


def test_failures_are_values(client):
    client.files.write("secret", "x")
    backend = AgentFileStoreBackend(client.with_options(key=client.create_token(deny=["secret"])["token"]))
    assert backend.download_files(["/secret"])[0].error == "permission_denied"
    assert backend.upload_files([("/secret", b"y")])[0].error == "permission_denied"
    backend = AgentFileStoreBackend(client.with_options(key="wrong"))
    assert all(result.error for result in (backend.ls("/"), backend.grep("x"), backend.glob("*"), backend.read("/a")))


def test_an_async_client_is_refused_by_name():
    with pytest.raises(TypeError, match="AsyncClient"):
        AgentFileStoreBackend(AsyncClient())
