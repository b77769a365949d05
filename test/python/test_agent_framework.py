import asyncio
import json
import os
import random

import pytest
import regex
from agent_framework import InMemoryAgentFileStore
from support import ENCODED_MAIL, answered, on_both_storages, passed

from agent_file_store.agent_framework import HostedAgentFileStore
from agent_file_store.agent_framework._wider_pattern import wider_pattern


@pytest.fixture
def store(client):
    return HostedAgentFileStore(client)


def test_an_agent_writes_reads_edits_and_searches_and_its_run_is_undone(client, run_example):
    before = "\ufeffone\rstill one\r\nKeep me.\r\n".encode()
    client.files.write("old.md", before)
    calls = [
        ("file_access_write", {"file_name": "notes/a.md", "content": "Hello 世界\n"}),
        ("file_access_write", {"file_name": "notes/a.md", "content": "Again"}),
        ("file_access_replace", {"file_name": "notes/a.md", "old_string": "Hello", "new_string": "Goodbye"}),
        ("file_access_read", {"file_name": "notes/a.md"}),
        ("file_access_ls", {"glob_pattern": "*.md"}),
        ("file_access_grep", {"regex_pattern": "keep", "glob_pattern": "*.MD"}),
        ("file_access_replace_lines", {"file_name": "old.md", "edits": [{"line_number": 2, "new_line": "Kept.\r\n"}]}),
    ]
    _, again, _, read, ls, grep, _ = run_example("microsoft_agent.py", calls)
    assert "already exists" in again
    assert read == "Goodbye 世界\n"
    assert json.loads(ls) == [{"name": "old.md", "type": "file"}]
    assert [(it["file_name"], it["matching_lines"][0]["line_number"]) for it in json.loads(grep)] == [("old.md", 2)]
    assert client.files.read("old.md").bytes == before.replace(b"Keep me", b"Kept")

    [run] = client.history.change_sets()
    client.history.undo(run["id"])
    assert (client.files.read("old.md").bytes, client.files.stat("notes/a.md")) == (before, None)


async def test_files_and_directories_behave_as_in_the_frameworks_own_store(store):
    async def observe(each):
        await each.write("b/one.md", "1")
        await each.write("a.md", "2")
        await each.create_directory("empty")
        await each.create_directory("")
        for exception, path in [(FileExistsError, "a.md"), (ValueError, "../a"), (ValueError, "/a"), (OSError, "b")]:
            with pytest.raises(exception):
                await each.write(path, "x", overwrite=False)
        return [
            [await each.list_children(directory) for directory in ("", "b/", "absent")],
            [(await each.read(path), await each.file_exists(path)) for path in ("a.md", "b", "absent")],
            [await each.delete_directory(path) for path in ("", "b", "a.md", "absent", "empty")],
            [await each.delete(path) for path in ("b", "a.md", "a.md")],
        ]

    assert await observe(store) == await observe(InMemoryAgentFileStore())


TEXTS = [
    "Straße 5\n",
    "STRASSE",
    "ﬁle",
    "İstanbul ılık",
    "foo\rbar\nlast",
    "a\x0cb\u2028c\r\n",
    "cafe\u0301",
    "café",
    "",
]
TEXTS += ["error: 42", "warning", "f(x) = 1+1", "colour", "K 273", "a b#c", "使用API接口", "a{b", "x" * 2000 + "end"]
PATTERNS = [
    "strasse",
    "straße",
    "file",
    "istanbul",
    "ILIK",
    "foo.bar",
    r"o\rb",
    "^bar",
    "^$",
    "café",
    "cafe",
    "e\u0301",
]
PATTERNS += [r"\b(error|warning)\b", "(?P<n>err)or", "(error)?warn", "(?!error)warning", r"f\(x\)", "colou?r", "k 273"]
PATTERNS += ["(?:eror){e<=1}", "(?x) e r r", "[[a-z]--[aeiou]]{3}", r"\N{DIGIT FOUR}2", r"\mwarn", "a{b", "end$", "a|"]
PATTERNS += [r"\bAPI", "(?i)ERROR", "wa{0}arning", r"\x65rror", "(?#note)error", "[]e]rror"]


async def assert_same_searches(store, texts, patterns):
    theirs = InMemoryAgentFileStore()
    for number, text in enumerate(texts):
        for each in (store, theirs):
            await each.write(f"d/{number:02}.md", text)
    for pattern in patterns:
        assert await store.search("d", pattern) == await theirs.search("d", pattern), pattern


async def test_a_pattern_finds_what_it_does_in_the_frameworks_own_store(store):
    await assert_same_searches(store, TEXTS, PATTERNS)


async def test_so_does_a_random_pattern(store):
    seed = os.environ.get("AFS_TEST_SEED", "1")
    print(f"AFS_TEST_SEED={seed}")
    pick = random.Random(seed)
    pieces = [*"asfißİ" * 3, *".|()?*+^$", "(?:", "(?=", "(?!", "[as]", "{2}", "{0,1}", r"\b", r"\.", r"\r"]
    patterns = []
    for pattern in ("".join(pick.choices(pieces, k=pick.randint(2, 7))) for _ in range(300)):
        try:
            regex.compile(pattern, regex.VERSION1)
        except regex.error:
            continue
        if wider_pattern(pattern):
            patterns.append(pattern)
    texts = ["".join(pick.choices("asSfißẞﬁıİ. \r\n", k=6)) for _ in range(12)]
    assert len(patterns) > 50
    await assert_same_searches(store, texts, patterns)


async def test_a_search_reads_only_the_files_that_may_match(store, client, wire):
    for n in range(20):
        client.files.write(f"notes/deep/{n}.md", f"ticket {n}\n")
    wire.requests.clear()
    found = await store.search("notes", r"\b(ticket 7|ticket 13)$", "DEEP*.md", recursive=True)
    assert ([result.file_name for result in found], len(wire.requests)) == (["deep/13.md", "deep/7.md"], 3)
    assert await store.search("notes", "ticket") == []


async def test_a_search_never_claims_falsely_that_nothing_matches(store, client, wire):
    client.files.write("a.md", "needle")
    wire.faults = [passed, answered(503)]
    with pytest.raises(OSError, match="503"):
        await HostedAgentFileStore(client.with_options(retries=0)).search("", "needle")
    client.files.write("legacy.txt", "café".encode("latin-1"))
    with pytest.raises(ValueError, match=r"legacy\.txt"):
        await store.search("", "caf")
    with pytest.raises(ValueError, match="not valid"):
        await store.search("", "(")


@on_both_storages
async def test_edits_at_the_same_time_all_land_and_keep_the_encoding(store, client):
    client.files.write("a.txt", "".join(f"old {n}\r\n" for n in range(6)).encode("utf-16"))
    all_have_read = asyncio.Barrier(6)

    async def edit(n):
        text = await store.read("a.txt")
        await all_have_read.wait()
        await store.write("a.txt", text.replace(f"old {n}", f"new {n}") if n else f"{text}added\r\n")

    await asyncio.gather(*map(edit, range(6)))
    lines = ["old 0", *(f"new {n}" for n in range(1, 6)), "added", ""]
    assert client.files.read("a.txt").bytes == "\r\n".join(lines).encode("utf-16")


async def test_an_edit_of_lines_that_another_has_changed_is_refused(store, client):
    client.files.write("count", "1")
    assert await store.read("count") == "1"
    client.files.write("count", "10")
    with pytest.raises(OSError, match="changed the file"):
        await store.write("count", "2")
    assert client.files.text("count") == "10"


async def test_no_edit_damages_a_document_or_a_legacy_file(store, client, admin, docx):
    admin.tenants.update(client.me()["tenant"], settings={"fallbackEncoding": "windows-1252"})
    for path, content in {"a.docx": docx, "a.txt": "café".encode("cp1252")}.items():
        client.files.write(path, content)
        text = await store.read(path)
        with pytest.raises(ValueError):
            await store.write(path, f"{text}!")
        assert client.files.read(path).bytes == content


async def test_an_email_is_edited_as_its_source_and_no_found_line_leads_to_another(store, client):
    client.files.write("a.eml", ENCODED_MAIL)
    [in_source], [in_text] = [(await store.search("", word))[0].matching_lines for word in ("Lease", "heron")]
    assert (in_source.line_number, in_text.line.strip()) == (3, "A heron.")
    assert in_text.line_number > len(ENCODED_MAIL.splitlines()) + 1
    await store.write("a.eml", (await store.read("a.eml")).replace("Lease", "Rent"))
    assert client.files.read("a.eml").bytes.decode() == ENCODED_MAIL.replace("Lease", "Rent")


async def test_a_second_write_keeps_the_line_that_the_first_was_merged_with(store, client):
    client.files.write("f", "one\ntwo\n")
    await store.read("f")
    client.tools.call("file_access_append", {"fileName": "f", "content": "theirs\n"})
    await store.write("f", "ONE\ntwo\n")
    await store.write("f", "ONE\nTWO\n")
    assert client.files.text("f") == "ONE\nTWO\ntheirs\n"


@pytest.mark.parametrize("before", ["one\n", None])
async def test_a_write_that_would_erase_a_rivals_is_refused_until_the_file_is_read_again(store, client, before):
    if before:
        client.files.write("f", before)
    await store.read("f")
    client.files.write("f", "theirs\n")
    for _ in range(2):
        with pytest.raises(OSError, match="Read it"):
            await store.write("f", "mine\n")
    await store.write("f", await store.read("f") + "mine\n")
    assert client.files.text("f") == "theirs\nmine\n"
