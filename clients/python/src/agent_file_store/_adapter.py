"""What the frameworks' adapters share."""

import codecs
import re
from collections.abc import Mapping
from typing import Any

from ._client import Client
from ._errors import AfsError

_HEAD_BYTES = 8192
_BINARY_DOCUMENT_NAME = re.compile(r"\.(pdf|(doc|xls|ppt)[xmb]?|od[tsp]|epub)$", re.IGNORECASE)


def client_for(client: Client, change_set: str | None) -> Client:
    if not isinstance(client, Client):
        raise TypeError("An adapter is made from a Client, not an AsyncClient. Its async methods run in threads.")
    return client.with_options(change_set=change_set) if change_set else client


def run_tool(client: Client, name: str, **arguments: Any) -> Any:
    """A tool's result. Its failure is raised."""
    answer = client.tools.call(name, arguments)
    if "error" in answer:
        raise AfsError(answer["error"]["code"], answer["error"]["message"])
    return answer["result"]


def read_source(client: Client, path: str) -> str | None:
    """The file's own text, which e-mail and RTF have too. It is None for any other document."""
    if _BINARY_DOCUMENT_NAME.search(path):
        return None
    try:
        return client.files.text(path, documents=False)
    except AfsError as error:
        if error.code in ("unsupported_encoding", "too_large"):
            return None
        raise


def read_text(client: Client, path: str) -> str:
    """A framework writes back what it has read, so it gets a file's source if there is one, and else its text."""
    source = read_source(client, path)
    return client.files.text(path) if source is None else source


def was_refused_as_source(client: Client, path: str, error: AfsError) -> bool:
    """A tool may refuse to change e-mail or RTF, whose source the reading tools do not show. An adapter does."""
    return error.code == "unsupported_encoding" and read_source(client, path) is not None


def replace_text(client: Client, path: str, old: str, new: str, *, replace_all: bool) -> int:
    """One atomic replacement. Gives the number of matches."""
    try:
        edit = {"oldString": old, "newString": new, "replaceAll": replace_all}
        return int(run_tool(client, "file_access_replace", fileName=path, **edit).get("count", 1))
    except AfsError as error:
        if not was_refused_as_source(client, path, error):
            raise
        file = client.files.read(path)
        if file.bytes.decode(errors="ignore").encode() != file.bytes:
            raise
    line_end = "\r\n" if b"\r\n" in file.bytes else "\n"
    fitted_old, fitted_new = (re.sub(r"\r?\n", line_end, text).encode() for text in (old, new))
    pieces = file.bytes.split(old.encode() if old.encode() in file.bytes else fitted_old)
    if len(pieces) == 1 or (len(pieces) > 2 and not replace_all):
        raise AfsError("no_match", f"The text occurs {len(pieces) - 1} times in {path!r}. Read the file again.")
    client.files.write(path, fitted_new.join(pieces), if_match=file.etag)
    return len(pieces) - 1


def write_text(client: Client, path: str, content: str, *, overwrite: bool) -> None:
    """Keeps a model from saving a document's text over the document. The tool sees to that, if the text fits it."""
    try:
        run_tool(client, "file_access_write", fileName=path, content=content, overwrite=overwrite)
    except AfsError as error:
        if error.code != "too_large" and not was_refused_as_source(client, path, error):
            raise
        if overwrite and _may_be_document(client, path):
            message = f"The file {path!r} is not text, so writing text to it would destroy it. Write to another file."
            raise AfsError("unsupported_encoding", message) from None
        client.files.write(path, content, overwrite=overwrite)


def _may_be_document(client: Client, path: str) -> bool:
    """Every document that must not be written as text is binary, but for a PDF, which may be all ASCII."""
    head = client.files.read(path, end=_HEAD_BYTES).bytes if client.files.stat(path) else b""
    is_utf_16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not is_utf_16 and (b"\0" in head or head.startswith(b"%PDF-"))


def describe_no_match(skipped: Mapping[str, str]) -> str:
    """For a search that found nothing. `skipped` gives the reason for each file that it could not cover."""
    named = "; ".join(f"{path} ({reason})" for path, reason in sorted(skipped.items())[:5])
    return f"No match was found, but {len(skipped)} of the files could not be searched: {named}"
