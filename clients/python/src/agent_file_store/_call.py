"""What one call to the service is made of."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict
from urllib.parse import quote

from ._errors import AfsError
from .types import Progress

MAX_BODY_BYTES = 4 * 1024 * 1024
"""The most that the service takes in one request. A larger file goes by presigned URL."""

LONG_CALL_SECONDS = 660
"""For a chat turn, and for a call that may copy a very large file."""

Time = datetime | str
"""A datetime with a time zone, or ISO 8601 text with one, such as "2027-01-31T09:00:00Z"."""


class WriteOptions(TypedDict, total=False):
    idempotency_key: str | None
    """By default each call makes its own. Pass one to make your own retry, in another process say, safe too."""
    change_set: str | None
    on_progress: Callable[[Progress], object] | None
    """Work on many files may take several requests, which the client sends by itself. This is told after each."""


@dataclass(frozen=True)
class Body:
    size: int
    chunks: Callable[[], Iterator[bytes]]
    """Gives the bytes from their start, once for each try."""


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    """From the service's root, or the whole of a presigned URL, which gets no key."""
    kind: Literal["read", "keyed", "guarded", "once"] = "read"
    """`read` changes nothing. `keyed` is a write that an Idempotency-Key makes safe to repeat, and `guarded` one that
    its own condition does. `once` is never repeated."""
    query: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str | None] = field(default_factory=dict)
    json: Mapping[str, Any] | None = None
    body: Body | None = None
    timeout: float | None = None
    idempotency_key: str | None = None
    change_set: str | None = None
    on_progress: Callable[[Progress], object] | None = None

    @property
    def is_presigned(self) -> bool:
        return not self.path.startswith("/")


def fields(**given: Any) -> dict[str, Any]:
    """Arguments as the service names them: `dry_run` is `dryRun`. One that is None is left out."""
    return {
        re.sub(r"_(.)", lambda letter: letter[1].upper(), name): value
        for name, value in given.items()
        if value is not None
    }


def encode_path(path: str) -> str:
    """A path as it stands in a URL."""
    return quote(tidy_path(path))


def tidy_path(path: str) -> str:
    """A path with plain separators. Only what a URL cannot carry is refused here, and the service checks the rest."""
    names = re.sub(r"\A(\./)+", "", re.sub(r"[\\/]+", "/", path)).split("/")
    if {"", ".", ".."} & set(names) or re.search("[\ud800-\udfff]", path):
        raise AfsError(
            "invalid_path",
            f'The path {path[:200]!r} is not valid. Give one from the root, such as "notes/today.md", in whole '
            'characters, with no "." or ".." segment and no separator at either end.',
        )
    return "/".join(names)


def encode_time(time: Time | None, name: str) -> str | None:
    """A time as the service takes it. The service checks text, and `name` is the argument that an error blames."""
    # A file's route takes an empty parameter for none, and would give the present file.
    if time == "":
        raise AfsError("invalid_request", f"`{name}` is empty. Give a time such as 2027-01-31T09:00:00Z.")
    if time is None or isinstance(time, str):
        return time
    if not isinstance(time, datetime):
        raise AfsError("invalid_request", f"`{name}` must be a datetime or ISO 8601 text, not {type(time).__name__}.")
    if time.utcoffset() is None:
        message = f"`{name}` is a datetime with no time zone. Give it a tzinfo, or call astimezone() for local time."
        raise AfsError("invalid_request", message)
    return time.astimezone(UTC).isoformat()


def encode_id(id: str) -> str:
    if id in ("", ".", ".."):
        raise AfsError("invalid_request", 'An id cannot be empty, "." or "..".')
    return quote(id, safe="", errors="surrogatepass")
