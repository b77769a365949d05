import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from agent_framework import AgentFileStore, FileSearchResult, FileStoreEntry

from .._adapter import client_for, read_text, write_text
from .._client import Client
from .._errors import AfsError
from ._edits import StaleEditError, save_edit
from ._search import search

P = ParamSpec("P")
T = TypeVar("T")

# The framework's tools show the model an OSError or a ValueError. Any other exception fails the call with no reason.
_EXCEPTIONS: dict[str, type[Exception]] = {
    "not_found": FileNotFoundError,
    "already_exists": FileExistsError,
    "forbidden": PermissionError,
    "unauthorized": PermissionError,
    "invalid_path": ValueError,
    "invalid_request": ValueError,
    "invalid_pattern": ValueError,
    "unsupported_encoding": ValueError,
}


class _Seen(NamedTuple):
    """A file as a task last read or wrote it. `text` is None if there was no such file."""

    path: str
    text: str | None


async def _in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    try:
        return await asyncio.to_thread(function, *args, **kwargs)
    except AfsError as error:
        raise _EXCEPTIONS.get(error.code, OSError)(error.message) from error


class HostedAgentFileStore(AgentFileStore):
    """A tenant's files. Every write joins `change_set`, so that one undo takes back a run.

    The framework's tools edit a file by reading it and then writing it, with a lock that holds in one process only. So
    when a task writes the file that it has just read, this store saves it as an edit, which loses no other write.
    """

    def __init__(self, client: Client, *, change_set: str | None = None) -> None:
        self._client = client_for(client, change_set)
        self._last_read: WeakKeyDictionary[asyncio.Task[Any], _Seen] = WeakKeyDictionary()

    async def read(self, path: str) -> str | None:
        self._take_last_read()
        try:
            text = await _in_thread(read_text, self._client, path)
        except FileNotFoundError:
            text = None
        self._remember(_Seen(path, text))
        return text

    async def write(self, path: str, content: str, *, overwrite: bool = True) -> None:
        last_read = self._take_last_read()
        if not (overwrite and last_read and last_read.path == path):
            return await _in_thread(write_text, self._client, path, content, overwrite=overwrite)
        try:
            await _in_thread(save_edit, self._client, path, last_read.text, content)
        except StaleEditError:
            self._remember(last_read)
            raise
        # The file may hold others' lines that the task has not seen, so its next write is an edit too.
        self._remember(_Seen(path, content))

    async def delete(self, path: str) -> bool:
        self._take_last_read()
        try:
            await _in_thread(self._client.files.delete, path)
        except FileNotFoundError:
            return False
        return True

    async def list_children(self, directory: str = "") -> list[FileStoreEntry]:
        entries = await _in_thread(lambda: list(self._client.files.list(directory)))
        entries.sort(key=lambda entry: entry["type"] != "directory")
        return [FileStoreEntry(entry["path"].rpartition("/")[2], entry["type"]) for entry in entries]

    async def file_exists(self, path: str) -> bool:
        return await _in_thread(self._client.files.stat, path) is not None

    async def search(
        self, directory: str, regex_pattern: str, glob_pattern: str | None = None, *, recursive: bool = False
    ) -> list[FileSearchResult]:
        return await _in_thread(search, self._client, directory, regex_pattern, glob_pattern, recursive)

    async def create_directory(self, path: str) -> None:
        if path.strip():
            await _in_thread(self._client.files.create_directory, path)

    async def delete_directory(self, path: str) -> bool:
        def delete_if_empty() -> bool:
            try:
                self._client.files.delete_directory(path)
            except AfsError as error:
                if error.code in ("not_found", "conflict"):
                    return False
                raise
            return True

        return bool(path.strip()) and await _in_thread(delete_if_empty)

    def _remember(self, seen: _Seen) -> None:
        if task := asyncio.current_task():
            self._last_read[task] = seen

    def _take_last_read(self) -> _Seen | None:
        task = asyncio.current_task()
        return self._last_read.pop(task, None) if task else None
