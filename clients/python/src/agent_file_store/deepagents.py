"""A back end for the file tools of deepagents. It needs the `deepagents` extra."""

import base64
import re
from collections.abc import Callable

from deepagents.backends import protocol
from deepagents.backends.protocol import (
    BackendProtocol,
    DeleteResult,
    EditResult,
    FileDownloadResponse,
    FileInfo,
    FileUploadResponse,
    GlobResult,
    GrepMatch,
    GrepResult,
    LsResult,
    ReadResult,
    WriteResult,
)
from deepagents.backends.utils import InvalidGlobPatternError, _get_backend_read_file_type, compile_grep_include_glob

from ._adapter import client_for, describe_no_match, read_text, replace_text, run_tool, write_text
from ._client import Client
from ._errors import AfsError
from .types import FileEntry

__all__ = ["AgentFileStoreBackend"]

_MAX_MEDIA_BYTES = 16 * 1024 * 1024

# The framework's words for a failure, which stand before the service's advice.
_HEADLINES = {
    "not_found": "File '{path}' not found. ",
    "no_match": "String not found in '{path}'. ",
    "ambiguous_match": "String appears multiple times in '{path}'; replace_all=True replaces them all. ",
}
_TRANSFER_ERRORS = {
    "not_found": protocol.FILE_NOT_FOUND,
    "forbidden": protocol.PERMISSION_DENIED,
    "invalid_path": protocol.INVALID_PATH,
}


class AgentFileStoreBackend(BackendProtocol):
    """A tenant's files, with `/` for its root. Every write joins `change_set`, so that one undo takes back a run."""

    def __init__(self, client: Client, *, change_set: str | None = None) -> None:
        self._client = client_for(client, change_set)

    def ls(self, path: str) -> LsResult:
        directory = _stored(path)
        try:
            entries = [_to_file_info(entry) for entry in self._client.files.list(directory)]
            if not entries and directory and self._client.files.stat(directory):
                return LsResult(error=f"Path '{path}': not_a_directory")
        except AfsError as error:
            return LsResult(error=_explain(error, path))
        return LsResult(entries=entries)

    def read(self, file_path: str, offset: int = 0, limit: int = 2000) -> ReadResult:
        # The model reads the error, so that is worth the listings which explain a missing file.
        client = self._client.with_options(explain_missing=True)
        try:
            # The framework sends whatever is read from a name such as *.png or *.pdf to the model as base64.
            if _get_backend_read_file_type(file_path) == "text":
                return _window(read_text(client, _stored(file_path)), max(offset, 0), limit)
            file = client.files.read(_stored(file_path), end=_MAX_MEDIA_BYTES)
        except AfsError as error:
            return ReadResult(error=_explain(error, file_path))
        if file.size > _MAX_MEDIA_BYTES:
            return ReadResult(error=f"File '{file_path}' is over 16 MiB, which is too large to show.")
        return ReadResult(file_data={"content": base64.b64encode(file.bytes).decode(), "encoding": "base64"})

    def write(self, file_path: str, content: str) -> WriteResult:
        try:
            write_text(self._client, _stored(file_path), content, overwrite=True)
        except AfsError as error:
            return WriteResult(error=f"Error: {_explain(error, file_path)}")
        return WriteResult(path=file_path)

    def edit(self, file_path: str, old_string: str, new_string: str, replace_all: bool = False) -> EditResult:
        try:
            count = replace_text(self._client, _stored(file_path), old_string, new_string, replace_all=replace_all)
        except AfsError as error:
            return EditResult(error=f"Error: {_explain(error, file_path)}")
        return EditResult(path=file_path, occurrences=count)

    def delete(self, file_path: str) -> DeleteResult:
        try:
            result = run_tool(self._client, "file_access_delete", fileName=_stored(file_path), recursive=True)
        except AfsError as error:
            return DeleteResult(error=f"Error: {_explain(error, file_path)}")
        if kept := result.get("skipped"):
            return DeleteResult(error=f"Error: {len(kept)} of the files changed meanwhile and were kept: {kept[:5]}")
        return DeleteResult(path=file_path)

    def grep(
        self, pattern: str, path: str | None = None, glob: str | None = None, *, max_count: int | None = None
    ) -> GrepResult:
        directory = _stored(path)
        try:
            is_wanted = _matcher(glob, directory) if glob else lambda _: True
            answer = self._client.search(
                pattern, directory=directory, glob=_wider_glob(glob), literal=True, case_sensitive=True
            )
        except (AfsError, InvalidGlobPatternError) as error:
            return GrepResult(error=f"Error: {error}")
        matches: list[GrepMatch] = [
            {"path": f"/{result['fileName']}", "line": line["lineNumber"], "text": line["line"]}
            for result in answer["results"]
            if is_wanted(result["fileName"])
            for line in result["matchingLines"]
        ]
        skipped = {file["fileName"]: file["reason"] for file in answer["skipped"] if is_wanted(file["fileName"])}
        if skipped and not matches:
            return GrepResult(error=describe_no_match(skipped))
        if "stopped" in answer and not matches:
            return GrepResult(error="Error: The search stopped early. Give a narrower path or a longer pattern.")
        is_capped = max_count is not None and len(matches) > max_count
        return GrepResult(matches=matches[:max_count], truncated=is_capped or bool(skipped) or "stopped" in answer)

    def glob(self, pattern: str, path: str | None = None) -> GlobResult:
        directory = _stored(path)
        try:
            is_wanted = _matcher(pattern, directory)
            entries = self._client.files.list(directory, recursive=True, glob=_wider_glob(pattern))
            return GlobResult(
                matches=[_to_file_info(it) for it in entries if it["type"] == "file" and is_wanted(it["path"])]
            )
        except (AfsError, InvalidGlobPatternError) as error:
            return GlobResult(error=str(error))

    def upload_files(self, files: list[tuple[str, bytes]]) -> list[FileUploadResponse]:
        # A batch takes each path once, and of a path that comes again the last content counts.
        contents = {_stored_absolute(path): content for path, content in files}
        try:
            results = self._client.files.write_many({"path": path, "content": it} for path, it in contents.items())
        except AfsError as error:
            return [FileUploadResponse(path, error=_transfer_error(error)) for path, _ in files]
        errors = {result.path: _transfer_error(result.error) for result in results}
        return [FileUploadResponse(path, error=errors[_stored_absolute(path)]) for path, _ in files]

    def download_files(self, paths: list[str]) -> list[FileDownloadResponse]:
        try:
            results = self._client.files.read_many(map(_stored_absolute, paths))
        except AfsError as error:
            return [FileDownloadResponse(path, None, _transfer_error(error)) for path in paths]
        return [
            FileDownloadResponse(path, result.bytes, _transfer_error(result.error))
            for path, result in zip(paths, results, strict=True)
        ]


def _stored(path: str | None) -> str:
    """The service's name for a path. The framework's tools turn "." into "/."."""
    return "/".join(name for name in (path or "").split("/") if name not in ("", "."))


def _stored_absolute(path: str) -> str:
    """A path that does not start with "/" becomes the empty one, which a batch refuses for that file alone."""
    return _stored(path) if path.startswith("/") else ""


def _transfer_error(error: AfsError | None) -> str | None:
    return _TRANSFER_ERRORS.get(error.code, error.message) if error else None


def _explain(error: AfsError, path: str) -> str:
    return _HEADLINES.get(error.code, "").format(path=path) + error.message.replace("replaceAll", "replace_all")


def _to_file_info(entry: FileEntry) -> FileInfo:
    is_dir = entry["type"] == "directory"
    path = f"/{entry['path']}/" if is_dir else f"/{entry['path']}"
    return {"path": path, "is_dir": is_dir, "size": entry["size"], "modified_at": entry.get("modifiedAt", "")}


def _matcher(glob: str, directory: str) -> Callable[[str], bool]:
    """Tests a stored path by the framework's rules, which mind case and pass over dot files, unlike the service's."""
    matches = compile_grep_include_glob(glob)
    depth = len(directory.split("/")) if directory else 0
    # If the directory is itself a file, its name is tested.
    return lambda path: matches("/".join(path.split("/")[depth:]) or path.rpartition("/")[2])


def _wider_glob(glob: str | None) -> str | None:
    """The glob's last name, if it is plain enough that the service picks at least the files that the framework does."""
    name = (glob or "").rpartition("/")[2]
    is_plain = re.fullmatch(r"[\w.*-]+(\{\w+(,\w+)+\})?", name) and name.strip(".") and "**" not in name
    return name if is_plain else None


def _window(text: str, offset: int, limit: int) -> ReadResult:
    """Lines end where the service's search ends them, so a number from grep names the same line here."""
    if limit <= 0:
        return ReadResult(file_data={"content": "", "encoding": "utf-8"}, no_lines_requested=True)
    if not text.strip():
        return ReadResult(file_data={"content": text, "encoding": "utf-8"})
    text = re.sub(r"\r\n?", "\n", text)
    lines = text.removesuffix("\n").split("\n")
    if offset >= len(lines):
        return ReadResult(error=f"Line offset {offset} exceeds file length ({len(lines)} lines)")
    end = min(offset + limit, len(lines))
    # The framework drops one closing line end, which would take an empty last line with it.
    is_closed = not lines[end - 1] or (end == len(lines) and text.endswith("\n"))
    return ReadResult(
        file_data={"content": "\n".join(lines[offset:end]) + ("\n" if is_closed else ""), "encoding": "utf-8"},
        total_lines=len(lines),
        start_line=offset + 1,
        end_line=end,
        next_offset=end if end < len(lines) else None,
    )
