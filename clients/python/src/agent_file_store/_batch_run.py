"""What the calls on many files share."""

import builtins
import unicodedata
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ._call import Call, WriteOptions, tidy_path
from ._connection import Connection
from ._errors import AfsError


@dataclass
class FileResult:
    """How one file of many ended. `path` is as it was given."""

    path: str
    error: AfsError | None = None
    etag: str | None = None
    created: bool | None = None
    """Of a write: there was no such file before."""
    bytes: builtins.bytes | None = field(default=None, repr=False)
    executable: bool = False
    """Of a read: the file has that bit."""


class BatchRun:
    """One call's requests, and the result of each of its files, which it knows by their numbers."""

    def __init__(self, connection: Connection, paths: Iterable[str], options: WriteOptions) -> None:
        self.results = [FileResult(path) for path in paths]
        self._connection = connection
        self._options = options
        self._done = 0
        self._request_error: AfsError | None = None
        self._not_sent: AfsError | None = None

    def admit(self, *, once: bool) -> list[int]:
        """Refuses the files with a bad path. With `once`, it also refuses a path that comes again."""
        names, admitted = set(), []
        for number, result in enumerate(self.results):
            try:
                name = unicodedata.normalize("NFC", tidy_path(result.path))
                if once and name in names:
                    message = f"{result.path!r} is given more than once, and only the first counts. Give it once."
                    raise AfsError("invalid_request", message)
                names.add(name)
                admitted.append(number)
            except AfsError as error:
                self.settle(number, error=error)
        return admitted

    def settle(self, number: int, **outcome: Any) -> None:
        self.results[number] = FileResult(self.results[number].path, **outcome)
        self._done += 1

    def options_for(self, number: int) -> WriteOptions:
        """The options of the request that begins with this file. Each request needs a key of its own."""
        key = self._options.get("idempotency_key")
        return {"change_set": self._options.get("change_set"), "idempotency_key": key and f"{key}/{number}"}

    async def send(self, group: list[int], request: Callable[[list[int]], Awaitable[None]]) -> None:
        """A request's failure becomes that of each of its files, so that the results of the others are not lost.
        If it is the service or the key that has failed, no more are sent.
        """
        error = self._not_sent
        try:
            if not error:
                await request(group)
        except AfsError as raised:
            error = raised
            self._request_error = self._request_error or raised
            if error.transient or error.code == "unauthorized":
                code = "unavailable" if error.code == "outcome_unknown" else error.code
                self._not_sent = AfsError(code, f"It was not sent, since an earlier request failed. {error}")
        for number in group if error else ():
            self.settle(number, error=error)
        if on_progress := self._options.get("on_progress"):
            on_progress({"done": self._done, "total": len(self.results)})

    @contextmanager
    def alone(self, number: int) -> Iterator[None]:
        """For a file that has a request of its own. A refusal is then the file's, as it would be in a batch."""
        try:
            yield
        except AfsError as error:
            if error.transient or error.code in ("unavailable", "outcome_unknown", "unauthorized"):
                raise
            self.settle(number, error=error)

    def finish(self) -> list[FileResult]:
        """If a request has failed and no file has succeeded, there are no results to lose, so it raises."""
        errors = [result.error for result in self.results if result.error]
        if not self._request_error or len(errors) < len(self.results):
            return self.results
        # Any other code would promise that nothing was changed.
        raise next((error for error in errors if error.code == "outcome_unknown"), self._request_error)

    async def change(self, action: str, group: list[int], files: list[dict[str, Any]]) -> None:
        call = Call("POST", f"/v1/batch/{action}", "keyed", json={"files": files}, **self.options_for(group[0]))
        for number, it in zip(group, (await self._connection.json(call, dict))["files"], strict=True):
            self.settle(number, error=parse_file_error(it), etag=it.get("etag"), created=it.get("created"))


def parse_file_error(answer: Any) -> AfsError | None:
    return AfsError(answer["error"]["code"], answer["error"]["message"]) if "error" in answer else None
