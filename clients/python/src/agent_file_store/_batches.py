"""Any number of files in few requests, which go one after another."""

import base64
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, NotRequired, TypedDict

from ._batch_run import BatchRun, FileResult, parse_file_error
from ._call import Body, Call, WriteOptions, fields
from ._connection import Connection
from ._errors import AfsError
from ._transfers import Content, File, to_body
from .types import BatchReadAnswer, WriteAnswer

_FILES_PER_REQUEST = 250
_BYTES_PER_REQUEST = 2 * 1024 * 1024
"""In base64, and with the longest paths, this many bytes of files stay within the limit of a request's body."""
_MAX_FILE_BYTES = 512 * 1024
"""A larger file goes by itself."""


class FileToDelete(TypedDict):
    path: str
    if_match: NotRequired[str | None]


class FileToWrite(FileToDelete):
    """Its fields mean what the arguments of `files.write` do."""

    content: Content
    overwrite: NotRequired[bool]
    executable: NotRequired[bool | None]


def _group(
    numbers: list[int], count: int = _FILES_PER_REQUEST, size_of: Callable[[int], int] = lambda _: 0
) -> Iterator[list[int]]:
    """Cuts files into requests, in their order. A large file fills one."""
    group: list[int] = []
    room = 0
    for number in numbers:
        size = _BYTES_PER_REQUEST + 1 if size_of(number) > _MAX_FILE_BYTES else size_of(number)
        if group and (len(group) >= count or size > room):
            yield group
            group = []
        room = (room if group else _BYTES_PER_REQUEST) - size
        group.append(number)
    if group:
        yield group


async def write_many(
    connection: Connection,
    files: list[FileToWrite],
    options: WriteOptions,
    write_one: Callable[..., Awaitable[WriteAnswer]],
) -> list[FileResult]:
    run = BatchRun(connection, (file["path"] for file in files), options)
    bodies: dict[int, Body] = {}
    for number in run.admit(once=True):
        try:
            bodies[number] = to_body(files[number]["content"])
        except AfsError as error:
            run.settle(number, error=error)

    def terms_of(number: int) -> dict[str, Any]:
        return {name: value for name, value in files[number].items() if name != "content"}

    def encode(number: int) -> dict[str, Any]:
        return fields(**terms_of(number), content=base64.b64encode(b"".join(bodies[number].chunks())).decode())

    async def request(group: list[int]) -> None:
        first = group[0]
        if bodies[first].size <= _MAX_FILE_BYTES:
            return await run.change("write", group, [encode(number) for number in group])
        with run.alone(first):
            written = await write_one(body=bodies[first], options=run.options_for(first), **terms_of(first))
            run.settle(first, etag=written.get("etag"), created=written.get("created"))

    for group in _group(list(bodies), size_of=lambda number: bodies[number].size):
        await run.send(group, request)
    return run.finish()


async def delete_many(connection: Connection, files: list[FileToDelete], options: WriteOptions) -> list[FileResult]:
    run = BatchRun(connection, (file["path"] for file in files), options)
    for group in _group(run.admit(once=True)):
        await run.send(group, lambda group: run.change("delete", group, [fields(**files[it]) for it in group]))
    return run.finish()


async def read_many(
    connection: Connection, paths: list[str], options: WriteOptions, read_one: Callable[[str], Awaitable[File]]
) -> list[FileResult]:
    """Asks again for what did not fit in an answer, and fetches each large file by itself."""
    run = BatchRun(connection, paths, options)
    groups = deque(_group(run.admit(once=False)))
    large: list[int] = []

    async def request(group: list[int]) -> None:
        call = Call("POST", "/v1/batch/read", json={"paths": [paths[number] for number in group]})
        deferred = []
        for number, it in zip(group, (await connection.json(call, BatchReadAnswer))["files"], strict=True):
            error = parse_file_error(it)
            if it.get("deferred") and len(group) > 1:
                deferred.append(number)
            elif error and error.code == "too_large":
                large.append(number)
            else:
                content = None if error else base64.b64decode(it["content"])
                run.settle(number, error=error, etag=it.get("etag"), bytes=content, executable="executable" in it)
        # About as many will fit in each further answer as did in this one.
        groups.extend(_group(deferred, len(group) - len(deferred)))

    async def request_one(group: list[int]) -> None:
        with run.alone(group[0]):
            file = await read_one(paths[group[0]])
            run.settle(group[0], etag=file.etag, bytes=file.bytes, executable=file.executable)

    while groups:
        await run.send(groups.popleft(), request)
    for number in large:
        await run.send([number], request_one)
    return run.finish()
