"""Holds the client to the service's OpenAPI document, and the document to what generators can use."""

import ast
import importlib
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from datetime import UTC, datetime

import httpx
import pytest
from support import MIB, ROOT, script

TYPES = ROOT / "clients/python/src/agent_file_store/types.py"
TYPES_HEADER = '''"""The service's answers, generated from its OpenAPI document. Do not edit: see CONTRIBUTING.md."""'''

NOT_FOR_THIS_CLIENT = (
    "/mcp",
    "/.well-known",
    "/console",
    "/docs",
    "/openapi.json",
    "/v1/chat/completions",
    "/v1/models",
    "/v1/shared/",
)
# The client follows the pages itself, at the service's page size.
PAGING = {"cursor", "limit"}


@pytest.fixture
def api(admin):
    return httpx.get(f"{admin.url}/openapi.json", timeout=120).json()


@pytest.fixture
def api_file(api, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(api))
    return tmp_path / "openapi.json"


def run_module(*arguments, **options):
    return subprocess.run([sys.executable, "-m", *arguments], check=True, **options)


def test_the_types_are_those_of_the_document(api_file, tmp_path):
    made = tmp_path / "answers.py"
    run_module(
        *("datamodel_code_generator", "--input", api_file, "--input-file-type", "openapi", "--output", made),
        *("--output-model-type", "typing.TypedDict", "--target-python-version", "3.11", "--no-use-closed-typed-dict"),
        *("--infer-union-variant-names", "--collapse-root-models", "--formatters", "builtin"),
        *("--custom-file-header", TYPES_HEADER),
    )
    if os.environ.get("AFS_TEST_UPDATE"):
        TYPES.write_text(made.read_text())
        run_module("ruff", "format", "--quiet", TYPES)
    is_current = ast.dump(ast.parse(made.read_text())) == ast.dump(ast.parse(TYPES.read_text()))
    assert is_current, "An answer has changed. Run: AFS_TEST_UPDATE=1 npm run test:python -- -k test_the_types"


def test_a_generated_client_reads_a_file(api_file, tmp_path, monkeypatch, client, key):
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    arguments = ("--path", api_file, "--config", "config.json", "--output-path", "generated", "--meta", "none")
    run_module("openapi_python_client", "generate", *arguments, "--fail-on-warning", cwd=tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    read_file = importlib.import_module("generated.api.files.read_file")
    list_files = importlib.import_module("generated.api.files.list_files")
    client.files.write("notes/é 1.png", bytes(range(256)))

    with importlib.import_module("generated").AuthenticatedClient(client.url, key) as generated:
        assert read_file.sync("notes/é 1.png", client=generated).payload.read() == bytes(range(256))
        assert read_file.sync("notes/é 1.png", client=generated, range_="bytes=1-2").payload.read() == b"\1\2"
        assert read_file.sync("absent", client=generated).error.code == "not_found"
        assert [type(entry).__name__ for entry in list_files.sync(client=generated).entries] == ["FileEntry"]


def use_files(client):
    files, history = client.files, client.history
    first = files.write("a/one.md", "The rent is due on Monday.\n", change_set="first")
    assert files.read("a/one.md", version=first["versionId"]).etag == first["etag"]
    assert files.stat("a/one.md", version=first["versionId"]).size == 27
    assert files.text("a/one.md", documents=False) == "The rent is due on Monday.\n"
    where = {"directory": "a", "glob": "*.md"}
    since = datetime(2020, 1, 1, tzinfo=UTC)
    assert len(list(files.list(**where, recursive=True, modified_since=since, deleted=False))) == 1
    how = {"recursive": True, "case_sensitive": True, "literal": True, "whole_word": True, "context": 1}
    assert client.search("rent", **where, **how, exclude="b", output="count", limit=1)["results"][0]["count"] == 1
    assert client.retrieve("When is rent due?", **where, limit=1)["passages"][0]["fileName"] == "a/one.md"
    assert files.copy("a", "b") == files.move("b", "c") == {"files": 1}
    spare = files.write("c/spare", "x", executable=False)["etag"]
    assert files.copy("a/one.md", "c/spare", if_match=spare) == {"files": 1}
    replaced = files.read("c/one.md").etag
    assert files.move("c/spare", "c/one.md", if_match=replaced) == {"files": 1}
    assert files.delete_directory("c/", recursive=True)["files"] == 1
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("one.md", "packed")
    files.write("pack.zip", packed.getvalue())
    assert files.unzip("pack.zip", "pack", overwrite=True, encoding="gbk") == {"files": 1, "paths": ["pack/one.md"]}
    files.delete_directory("pack", recursive=True)
    files.delete("pack.zip")
    files.write_many([{"path": "batch", "content": "x"}])
    assert files.delete_many([{"path": "batch", "if_match": files.read_many(["batch"])[0].etag}])[0].error is None
    files.create_directory("empty")
    files.write("large", bytes(5 * MIB), executable=True)
    assert files.read("large").size == 5 * MIB
    assert files.upload_url("a/one.md", 1, if_match=first["etag"], expires_in=5)["method"] == "PUT"
    assert files.download_url("a/one.md", expires_in=5)["size"] == 27
    assert history.change_set("first", path="a/one.md", diffs=False, messages=True)["files"][0]["kind"] == "created"
    assert history.undo("first", dry_run=True, force=False)["files"] == [{"path": "a/one.md", "action": "delete"}]
    assert [change_set["id"] for change_set in history.change_sets(messages=True)] == ["first"]
    files.delete("a/one.md")
    assert [version["deleted"] for version in history.versions("a/one.md", moves=True)] == [True, False]
    assert history.restore("a/two.md", first["versionId"], source="a/one.md")["created"]
    use_the_past(client)
    history.purge("large", keep_current=False)
    history.erase_root("a")
    assert [entry["path"] for entry in files.list()] == ["empty"]


def use_the_past(client):
    files, history, now = client.files, client.history, datetime.now(UTC)
    assert files.read("a/two.md", at=now).size == files.stat("a/two.md", at=now).size == 27
    assert "rent" in files.text("a/two.md", at=now)
    assert "rent" in files.text("a/two.md", version=files.stat("a/two.md").version_id)
    assert [entry["path"] for entry in files.list("a", at=now)] == ["a/two.md"]
    assert list(history.diff(now, until=datetime.now(UTC), directory="a", diffs=False)) == []
    assert history.restore_tree(now, directory="a", dry_run=True)["files"] == []
    assert list(history.change_sets(since=now)) == []


def use_drafts(client):
    drafts = client.drafts
    for path in ("merged.md", "discarded.md"):
        client.with_options(draft="d").files.write(path, "x")
    assert [draft["id"] for draft in drafts.list()] == ["d"]
    revision = drafts.get("d", path="merged.md", diffs=False)["revision"]
    resolve = [{"path": "merged.md", "use": "draft"}]
    answer = drafts.merge("d", revision=revision, paths=["merged.md"], resolve=resolve, dry_run=False)
    assert answer["files"] == [{"path": "merged.md", "action": "write"}]
    drafts.discard("d", path="discarded.md")
    assert list(drafts.list()) == []


def use_chat(client):
    chat, sessions = client.chat, client.sessions
    assert "input_schema" in client.tools.list("files", format="anthropic")["tools"][0]
    assert client.tools.call("file_access_write", {"fileName": "x.md", "content": "x"})["ok"]
    write = script(("file_access_write", {"fileName": "y.md", "content": "y"}))
    turn = chat.send(write, approval="writes", toolset="files", instructions="Be brief.", memory=False)
    session = turn["sessionId"]
    *_, done = chat.stream_answer(session, turn["approvals"][0]["id"], approve=False, reason="Not now.")
    assert "Not now." in done["turn"]["reply"]
    tools = [{"name": "weather", "parameters": {"type": "object"}}]
    turn = chat.send(script(("weather", {})), session_id=session, tools=tools, model="scripted", max_steps=3)
    *_, done = chat.stream_tool_results(session, [{"id": turn["pendingToolCalls"][0]["id"], "text": "Dry."}])
    assert done["turn"]["reply"] == '["Dry."]'
    shaped = chat.send('{"a": 1}', response_format={"type": "object"}, temperature=0, reasoning_effort="low")
    assert shaped["output"] == {"a": 1}
    *_, done = chat.stream("Look.", attachments=["x.md"])
    assert done["turn"]["status"] == "completed"
    assert "Hello" in chat.with_memory("Hello", session_id="memo", model="scripted")["content"]
    assert chat.usage("2020-01-01")["totalTokens"] == client.usage(month="2020-01")["tokens"]["totalTokens"] == 0
    waiting = chat.send(write, approval="writes")["sessionId"]
    assert sessions.cancel(waiting)["status"] == "stopped"
    sessions.delete(waiting)
    assert waiting not in [it["id"] for it in sessions.list()]
    assert [turn["number"] for turn in sessions.get(session)["turns"]] == [1, 2]


def use_links(client, admin_key):
    client.with_options(key=admin_key).tenants.update(client.me()["tenant"], settings={"links": True})
    link = client.links.create("merged.md", expires_in=60)
    assert httpx.get(link["url"]).text == "x"
    assert [it["id"] for it in client.links.list()] == [link["id"]]
    client.links.end(link["id"])
    assert httpx.get(link["url"]).status_code == 404


def use_tenants(client, admin_key):
    tenants = client.with_options(key=admin_key).tenants
    rights = {"root": "u", "read": ["**"], "write": ["a/**"], "deny": ["s/**"], "read_only": ["r/**"], "expires_in": 60}
    rights["draft"] = "d"
    assert client.with_options(key=client.create_token(subject="s", **rights)["token"]).me()["readOnly"] == ["r/**"]
    assert tenants.create("acme", settings={"timeZone": "Europe/Paris"}) == tenants.get("acme")
    hook = {"url": f"{client.url}/hook"}
    assert tenants.update("acme", status="active", settings={"timeZone": None})["settings"]["timeZone"] == "UTC"
    assert tenants.update("acme", settings={"webhook": hook})["webhookSecret"]
    key = tenants.create_key("acme", name="agent", **rights)
    assert [it["id"] for it in tenants.keys("acme")] == [key["id"]]
    tenants.revoke_key("acme", key["id"])
    assert tenants.usage("acme")["files"] == 0
    assert "tenantRefused" in tenants.isolation("acme", client.me()["tenant"])
    assert "enabled" in tenants.worker("acme")
    tenants.erase("acme")
    assert "acme" not in [it["id"] for it in tenants.list()]
    assert client.health() == {"status": "ok"}


def fields_of(request):
    is_json = isinstance(request.stream, httpx.ByteStream) and request.content
    return {*request.url.params, *(json.loads(request.content) if is_json else ())}


def test_the_client_can_send_every_field_of_every_route(api, client, wire, services):
    """The service refuses a route or a field that it does not know, which holds the client to it the other way."""
    use_files(client)
    use_drafts(client)
    use_links(client, services["disk"]["adminKey"])
    use_chat(client)
    use_tenants(client, services["disk"]["adminKey"])

    unused = []
    for path in (path for path in api["paths"] if not path.startswith(NOT_FOR_THIS_CLIENT)):
        shape = re.sub(r"\{\w+\}", "[^/]+", path.replace("{path}", ".+"))
        for method, operation in api["paths"][path].items():
            sent = [it for it in wire.requests if it.method == method.upper() and re.fullmatch(shape, it.url.path)]
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            query = {it["name"] for it in operation["parameters"] if it["in"] == "query"} - PAGING
            missing = query.union(body.get("properties", ())).difference(*map(fields_of, sent))
            if missing or not sent:
                unused.append((method, path, missing))
    assert not unused, unused
