"""A file's bytes on their way up or down. More than 4 MiB goes by presigned URL."""

import builtins
import io
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import IO, TypeVar

import httpx

from ._call import LONG_CALL_SECONDS, MAX_BODY_BYTES, Body, Call, Time, encode_path, encode_time, fields
from ._connection import Connection
from ._errors import AfsError
from .types import DownloadAnswer, UploadAnswer, WriteAnswer

T = TypeVar("T")
Content = str | bytes | IO[bytes]

_CHUNK_BYTES = 1024 * 1024


@dataclass(frozen=True)
class FileInfo:
    size: int
    """Of the whole file, also after the read of a range."""
    etag: str
    version_id: str | None
    modified_at: datetime
    executable: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class File(FileInfo):
    bytes: builtins.bytes = field(repr=False)


def _etag_of(response: httpx.Response) -> str:
    return str(response.headers.get("etag", "")).removeprefix("W/").strip('"')


def parse_file_info(response: httpx.Response) -> FileInfo:
    headers = response.headers
    # API Gateway may rename Content-Length.
    size = headers.get("x-file-size")
    if not size:
        raise AfsError("unavailable", "The answer has no X-File-Size. A proxy must let that header pass.")
    modified_at = parsedate_to_datetime(headers["last-modified"])
    executable = headers.get("x-executable") == "true"
    return FileInfo(int(size), _etag_of(response), headers.get("x-version-id"), modified_at, executable=executable)


def build_read_call(path: str, version: str | None, at: Time | None) -> Call:
    """The request for a file's bytes: the present ones, a version's, or those of a time."""
    return Call("GET", f"/v1/files/{encode_path(path)}", query=fields(version=version, at=encode_time(at, "at")))


def pin_version(info: FileInfo, at: Time | None) -> str | None:
    """The version that a read has found. A read at a time cannot go on without one, as it would get today's file."""
    if info.version_id is None and at is not None:
        raise AfsError("unavailable", "The answer has no X-Version-Id. A proxy must let that header pass.")
    return info.version_id


def to_body(content: Content) -> Body:
    """An open file is sent from its present position to its end."""
    if isinstance(content, str):
        try:
            content = content.encode()
        except UnicodeEncodeError as cause:
            raise AfsError("invalid_request", "The content holds half of a surrogate pair.") from cause
    file = io.BytesIO(content) if isinstance(content, bytes | bytearray | memoryview) else content
    if isinstance(file, io.TextIOBase) or not hasattr(file, "seekable") or not file.seekable():
        raise AfsError("invalid_request", 'The content must be a str, bytes, or a seekable file opened with "rb".')
    start = file.tell()
    end = file.seek(0, io.SEEK_END)

    def chunks() -> Iterator[bytes]:
        file.seek(start)
        while chunk := file.read(min(_CHUNK_BYTES, end - file.tell())):
            yield chunk
        if file.tell() < end:
            raise AfsError("invalid_request", "The file became shorter while it was sent, so nothing was stored.")

    return Body(end - start, chunks)


async def upload(connection: Connection, ticket: UploadAnswer, body: Body) -> WriteAnswer:
    async def confirm(response: httpx.Response) -> WriteAnswer:
        await connection.read(response)
        return {"path": ticket["path"], "etag": _etag_of(response)}

    call = Call("PUT", ticket["url"], "guarded", headers=ticket["headers"], body=body, timeout=LONG_CALL_SECONDS)
    return await connection.send(call, confirm)


async def download(
    connection: Connection,
    path: str,
    take: Callable[[httpx.Response], Awaitable[T]],
    version: str | None,
    at: Time | None,
    start: int,
    end: int | None,
) -> tuple[FileInfo, T]:
    """Asks the service for 4 MiB at most, because Lambda streams and bills a whole answer even after its client has
    left. If the file's size shows that more is wanted, all of it comes by presigned URL, from the version found.
    """
    if start < 0 or (end is not None and end <= start):
        raise AfsError("invalid_request", "A range needs a start of 0 or more, and an end that lies after it.")
    asked_end = min(end or start + MAX_BODY_BYTES, start + MAX_BODY_BYTES)

    async def take_or_presign(response: httpx.Response) -> tuple[FileInfo, T]:
        info = parse_file_info(response)
        if min(end or info.size, info.size) <= asked_end:
            return info, await take(response)
        await connection.transport.close(response)
        ticket = await connection.json(
            Call("POST", "/v1/downloads", json=fields(path=path, version=pin_version(info, at))), DownloadAnswer
        )
        wanted = f"bytes={start}-{end - 1 if end else ''}" if start or end else None
        taken = await connection.send(Call("GET", ticket["url"], headers={"Range": wanted}), take)
        return replace(info, size=ticket["size"], etag=ticket["etag"]), taken

    headers = {"Range": f"bytes={start}-{asked_end - 1}"}
    return await connection.send(replace(build_read_call(path, version, at), headers=headers), take_or_presign)
