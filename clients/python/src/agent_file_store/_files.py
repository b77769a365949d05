from collections.abc import AsyncGenerator, Callable, Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, Unpack

import httpx

from ._batch_run import FileResult
from ._batches import FileToDelete, FileToWrite, delete_many, read_many, write_many
from ._call import LONG_CALL_SECONDS, MAX_BODY_BYTES, Body, Call, Time, WriteOptions, encode_path, encode_time, fields
from ._connection import keep_open
from ._errors import AfsError, no_answer_error
from ._modes import Mode, Section, iterator, method
from ._transfers import (
    Content,
    File,
    FileInfo,
    build_read_call,
    download,
    parse_file_info,
    pin_version,
    to_body,
    upload,
)
from .types import (
    DeleteDirectoryAnswer,
    DownloadAnswer,
    FileEntry,
    Progress,
    TreeAnswer,
    UnzipAnswer,
    UploadAnswer,
    WriteAnswer,
)


def _quoted(etag: str | None) -> str | None:
    return None if etag is None else '"' + etag.strip('"') + '"'


class Files(Section[Mode]):
    """Files as bytes. Those over 4 MiB go by presigned URL, both ways.

    Where a method takes `at`, it looks at the files as they were at that time.
    """

    @method
    async def read(
        self, path: str, *, version: str | None = None, at: Time | None = None, start: int = 0, end: int | None = None
    ) -> File:
        """The file, or its bytes from `start` up to, but without, `end`. Raises `not_found` if there is none."""
        info, content = await download(self._connection, path, self._connection.read, version, at, start, end)
        return File(**vars(info), bytes=content)

    @iterator
    async def stream(
        self, path: str, *, version: str | None = None, at: Time | None = None, start: int = 0, end: int | None = None
    ) -> AsyncGenerator[bytes, None]:
        """As `read`, in chunks, without holding the file in memory."""
        _, response = await download(self._connection, path, keep_open, version, at, start, end)
        try:
            async for chunk in self._connection.transport.chunks(response):
                yield chunk
        except httpx.RequestError as cause:
            raise no_answer_error(response.url, cause, is_read=True) from cause
        finally:
            await self._connection.transport.close(response)

    @method
    async def text(
        self, path: str, *, documents: bool | None = None, version: str | None = None, at: Time | None = None
    ) -> str:
        """What the tools see: a text file decoded, or a document's text, which must never be written back over it.
        With `documents=False`, a document is refused.
        """
        query = fields(documents=documents, version=version, at=encode_time(at, "at"))
        call = Call("GET", f"/v1/text/{encode_path(path)}", query=query)
        return (await self._connection.send(call, self._connection.read)).decode()

    @method
    async def stat(self, path: str, *, version: str | None = None, at: Time | None = None) -> FileInfo | None:
        """None if there is no such file."""
        call = build_read_call(path, version, at)
        try:
            response = await self._connection.send(replace(call, method="HEAD"), keep_open)
        except AfsError as error:
            if error.code == "not_found":
                return None
            if error.code in ("unauthorized", "forbidden", "invalid_request"):
                # The answer to a HEAD has no body, so the refusal is asked for again with a GET, which says why.
                await self._connection.send(call, self._connection.transport.close)
            raise
        await self._connection.read(response)
        return parse_file_info(response)

    @method
    async def write(
        self,
        path: str,
        content: Content,
        *,
        overwrite: bool = True,
        if_match: str | None = None,
        executable: bool | None = None,
        **options: Unpack[WriteOptions],
    ) -> WriteAnswer:
        """Stores bytes, a str as UTF-8, or an open file, which is not held in memory.

        `overwrite=False` makes it an atomic create, which raises `already_exists`. With `if_match`, it writes only over
        that ETag, or raises `precondition_failed`. `executable` sets or clears that bit, which a file otherwise keeps.
        """
        return await self._write(path, to_body(content), options, overwrite, if_match, executable)

    @method
    async def delete(self, path: str, *, if_match: str | None = None, **options: Unpack[WriteOptions]) -> None:
        """Raises `not_found` if there is no such file."""
        url, headers = f"/v1/files/{encode_path(path)}", {"If-Match": _quoted(if_match)}
        await self._connection.json(Call("DELETE", url, "keyed", headers=headers, **options), object)

    @method
    async def write_many(self, files: Iterable[FileToWrite], **options: Unpack[WriteOptions]) -> list[FileResult]:
        """Writes any number of files in few requests, each under its own condition.

        Like `read_many` and `delete_many`, it gives a result for each file, in their order, with `error` if that file
        failed. It raises only if a whole request fails and no file has succeeded.
        """
        return await write_many(self._connection, [*files], options, self._write)

    @method
    async def read_many(
        self, paths: Iterable[str], *, on_progress: Callable[[Progress], object] | None = None
    ) -> list[FileResult]:
        if isinstance(paths, str):
            raise AfsError("invalid_request", "`paths` is one string. Give a list of paths.")
        return await read_many(self._connection, [*paths], {"on_progress": on_progress}, self._read_whole)

    @method
    async def delete_many(self, files: Iterable[FileToDelete], **options: Unpack[WriteOptions]) -> list[FileResult]:
        return await delete_many(self._connection, [*files], options)

    @iterator
    def list(
        self,
        directory: str | None = None,
        *,
        recursive: bool | None = None,
        glob: str | None = None,
        modified_since: Time | None = None,
        deleted: bool | None = None,
        at: Time | None = None,
    ) -> AsyncGenerator[FileEntry, None]:
        """Every entry, in path order, a page at a time. `deleted` gives the files that can be brought back."""
        # Unlike every other time, this one may lack a zone, and is then local time.
        since = modified_since.astimezone() if isinstance(modified_since, datetime) else modified_since
        times = fields(modified_since=encode_time(since, "modified_since"), at=encode_time(at, "at"))
        query = fields(directory=directory, recursive=recursive, glob=glob, deleted=deleted, **times)
        return self._connection.items(Call("GET", "/v1/files", query=query), "entries")

    @method
    async def create_directory(self, path: str, **options: Unpack[WriteOptions]) -> None:
        await self._connection.json(Call("POST", "/v1/directories", "keyed", json={"path": path}, **options), object)

    @method
    async def delete_directory(
        self, path: str, *, recursive: bool | None = None, **options: Unpack[WriteOptions]
    ) -> DeleteDirectoryAnswer:
        """It must be empty, unless `recursive` is set."""
        url = f"/v1/directories/{encode_path(path.removesuffix('/'))}"
        return await self._connection.json(
            Call("DELETE", url, "keyed", query=fields(recursive=recursive), **options), DeleteDirectoryAnswer
        )

    @method
    async def move(
        self,
        source: str,
        to: str,
        *,
        overwrite: bool = False,
        if_match: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> TreeAnswer:
        """Moves a file or a directory to its whole new path."""
        return await self._transfer("/v1/move", source, fields(to=to, overwrite=overwrite, if_match=if_match), options)

    @method
    async def copy(
        self,
        source: str,
        to: str,
        *,
        overwrite: bool = False,
        if_match: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> TreeAnswer:
        """Copies a file or a directory to its whole new path."""
        return await self._transfer("/v1/copy", source, fields(to=to, overwrite=overwrite, if_match=if_match), options)

    @method
    async def unzip(
        self,
        source: str,
        to: str,
        *,
        overwrite: bool = False,
        encoding: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> UnzipAnswer:
        """Unpacks a stored ZIP, or an e-mail's attachments, into a directory."""
        request = {"from": source, **fields(to=to, overwrite=overwrite, encoding=encoding)}
        return await self._connection.json(
            Call("POST", "/v1/unzip", "keyed", json=request, timeout=LONG_CALL_SECONDS, **options), UnzipAnswer
        )

    @method
    async def upload_url(
        self,
        path: str,
        size: int,
        *,
        overwrite: bool = True,
        if_match: str | None = None,
        executable: bool | None = None,
        expires_in: int | None = None,
        **options: Unpack[WriteOptions],
    ) -> UploadAnswer:
        """A URL that takes this one file, from anyone who has it."""
        terms = fields(
            path=path, size=size, overwrite=overwrite, if_match=if_match, executable=executable, expires_in=expires_in
        )
        return await self._upload_url(terms, options)

    @method
    async def download_url(
        self, path: str, *, version: str | None = None, at: Time | None = None, expires_in: int | None = None
    ) -> DownloadAnswer:
        """A URL that gives this one version, to anyone who has it."""
        if at is not None:
            version = pin_version(await self._find(path, version, at), at)
        terms = fields(path=path, version=version, expires_in=expires_in)
        return await self._connection.json(Call("POST", "/v1/downloads", json=terms), DownloadAnswer)

    async def _write(
        self,
        path: str,
        body: Body,
        options: WriteOptions,
        overwrite: bool = True,
        if_match: str | None = None,
        executable: bool | None = None,
    ) -> WriteAnswer:
        url = f"/v1/files/{encode_path(path)}"
        headers = {"If-Match": _quoted(if_match), "If-None-Match": None if overwrite else "*"}
        try:
            if body.size > MAX_BODY_BYTES:
                terms = fields(path=path, size=body.size, overwrite=overwrite, if_match=if_match, executable=executable)
                return await upload(self._connection, await self._upload_url(terms, options), body)
            return await self._connection.json(
                Call("PUT", url, "keyed", query=fields(executable=executable), headers=headers, body=body, **options),
                WriteAnswer,
            )
        except AfsError as cause:
            if overwrite or cause.code != "precondition_failed":
                raise
            message = f"The file {path!r} already exists. To replace it, set overwrite to True."
            raise AfsError("already_exists", message) from cause

    async def _read_whole(self, path: str) -> File:
        info, content = await download(self._connection, path, self._connection.read, None, None, 0, None)
        return File(**vars(info), bytes=content)

    async def _find(self, path: str, version: str | None, at: Time) -> FileInfo:
        """Reads one byte, since the answer to a HEAD cannot say why there is no such file."""
        info, _ = await download(self._connection, path, self._connection.read, version, at, 0, 1)
        return info

    async def _upload_url(self, terms: dict[str, Any], options: WriteOptions) -> UploadAnswer:
        return await self._connection.json(Call("POST", "/v1/uploads", "guarded", json=terms, **options), UploadAnswer)

    async def _transfer(self, url: str, source: str, terms: dict[str, Any], options: WriteOptions) -> TreeAnswer:
        request = {"from": source, **terms}
        return await self._connection.json(
            Call("POST", url, "keyed", json=request, timeout=LONG_CALL_SECONDS, **options), TreeAnswer
        )
