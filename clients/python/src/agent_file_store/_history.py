from collections.abc import AsyncGenerator, Sequence
from typing import Unpack

from ._call import LONG_CALL_SECONDS, Call, Time, WriteOptions, encode_id, encode_path, encode_time, fields
from ._modes import Mode, Section, iterator, method
from .types import (
    ChangeSet,
    ChangeSetSummary,
    Conflict,
    FileChange,
    FileVersion,
    RestoreTreeAnswer,
    UndoAnswer,
    WriteAnswer,
)


def _versions_url(path: str) -> str:
    return f"/v1/versions/{encode_path(path)}"


class History(Section[Mode]):
    @iterator
    def versions(self, path: str, *, moves: bool | None = None) -> AsyncGenerator[FileVersion, None]:
        """Newest first. A version from before a move has the `path` that the file had then.

        `moves` keeps to this name, and adds `movedFrom` where a move gave it to a file.
        """
        return self._connection.items(Call("GET", _versions_url(path), query=fields(moves=moves)), "versions")

    @method
    async def restore(
        self, path: str, version_id: str | None = None, *, source: str | None = None, **options: Unpack[WriteOptions]
    ) -> WriteAnswer:
        """Without a version, brings back a deleted file. `source` is the name that the file had in that version."""
        request = fields(version_id=version_id, **{"from": source})
        call = Call("POST", _versions_url(path), "keyed", json=request, timeout=LONG_CALL_SECONDS, **options)
        return await self._connection.json(call, WriteAnswer)

    @method
    async def restore_tree(
        self, at: Time, *, directory: str | None = None, dry_run: bool | None = None, **options: Unpack[WriteOptions]
    ) -> RestoreTreeAnswer:
        """Puts a directory, or all files, back as they were at a time. The answer's `id` is the change set that `undo`
        takes: the client's, or else a new one. Files whose action is `conflict` or `gone` were left alone.
        """
        request = fields(at=encode_time(at, "at"), directory=directory, dry_run=dry_run)
        call = Call("POST", "/v1/restore", "keyed", json=request, timeout=LONG_CALL_SECONDS, **options)
        return await self._connection.json(call, RestoreTreeAnswer)

    @iterator
    def diff(
        self, since: Time, *, until: Time | None = None, directory: str | None = None, diffs: bool | None = None
    ) -> AsyncGenerator[FileChange, None]:
        """Every file that differs between two times, whichever program wrote it. `until` is now by default."""
        times = fields(since=encode_time(since, "since"), until=encode_time(until, "until"))
        query = fields(directory=directory, diffs=diffs, **times)
        return self._connection.items(Call("GET", "/v1/diff", query=query), "files")

    @method
    async def purge(self, path: str, *, keep_current: bool | None = None, **options: Unpack[WriteOptions]) -> None:
        """Removes the file and all its versions, under earlier names too, for good. `keep_current` spares the file."""
        query = fields(keep_current=keep_current)
        await self._connection.json(Call("DELETE", _versions_url(path), "keyed", query=query, **options), object)

    @method
    async def erase_root(self, root: str) -> None:
        """Erases one user, for good: a directory's files and versions, and its root's sessions and change sets."""
        await self._connection.json(Call("DELETE", f"/v1/roots/{encode_path(root)}", "guarded"), object)

    @iterator
    def change_sets(
        self, *, since: Time | None = None, messages: bool | None = None
    ) -> AsyncGenerator[ChangeSetSummary, None]:
        """Newest first, back to `since`. `messages` adds the start of each chat turn's message."""
        query = fields(since=encode_time(since, "since"), messages=messages)
        return self._connection.items(Call("GET", "/v1/changes", query=query), "changeSets")

    @method
    async def change_set(
        self,
        id: str,
        *,
        path: str | None = None,
        diffs: bool | None = None,
        messages: bool | None = None,
        cursor: str | None = None,
        limit: int | None = None,
    ) -> ChangeSet:
        """With each file's diff, as far as one answer has room. `path`, or `limit` and `cursor`, ask for fewer."""
        query = fields(path=path, diffs=diffs, messages=messages, cursor=cursor, limit=limit)
        return await self._connection.json(Call("GET", f"/v1/changes/{encode_id(id)}", query=query), ChangeSet)

    @method
    async def undo(
        self,
        id: str,
        *,
        dry_run: bool | None = None,
        force: bool | Sequence[Conflict] | None = None,
        **options: Unpack[WriteOptions],
    ) -> UndoAnswer:
        """Takes back a change set or a chat turn. `force` may be the conflicts that a dry run found."""
        url, request = f"/v1/changes/{encode_id(id)}/undo", fields(dry_run=dry_run, force=force)
        call = Call("POST", url, "keyed", json=request, timeout=LONG_CALL_SECONDS, **options)
        return await self._connection.json(call, UndoAnswer)
