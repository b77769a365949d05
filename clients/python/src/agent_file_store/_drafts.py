from collections.abc import AsyncGenerator, Mapping, Sequence
from typing import Literal, NotRequired, TypedDict, Unpack

from ._call import LONG_CALL_SECONDS, Call, WriteOptions, encode_id, fields
from ._errors import AfsError
from ._modes import Mode, Section, iterator, method
from .types import DraftAnswer, DraftSummary, MergeAnswer

_OUTSIDE: Mapping[str, None] = {"X-Draft": None}
"""A request in a draft cannot merge or reach another draft, so these calls leave out the client's own."""


class Resolution(TypedDict):
    """How a merge settles one file's conflict."""

    path: str
    use: Literal["draft", "current"]
    """With "draft", the draft's file replaces the present one. With "current", the draft's change is dropped."""
    etag: NotRequired[str | None]
    """As the conflict gave it. If the present file has changed since, the conflict stands."""


def _draft_url(id: str) -> str:
    return f"/v1/drafts/{encode_id(id)}"


def _empty_error(what: str, verb: str) -> AfsError:
    """An empty value is more likely a variable that was not set than a wish to merge or discard everything."""
    return AfsError("invalid_path", f"{what} is empty. Give a path, or leave it out to {verb} the whole draft.")


class Drafts(Section[Mode]):
    """Reviews, merges and discards drafts. To work in one, give the client the option `draft`."""

    @iterator
    def list(self) -> AsyncGenerator[DraftSummary, None]:
        """The drafts that have changes."""
        return self._connection.items(Call("GET", "/v1/drafts", headers=_OUTSIDE), "drafts")

    @method
    async def get(
        self,
        id: str,
        *,
        path: str | None = None,
        diffs: bool | None = None,
        cursor: str | None = None,
        limit: int | None = None,
    ) -> DraftAnswer:
        """The draft's revision, its conflicts, and each file's diff as far as one answer has room for them. `path`, or
        `limit` and `cursor`, ask for fewer files.
        """
        query = fields(path=path, diffs=diffs, cursor=cursor, limit=limit)
        call = Call("GET", _draft_url(id), query=query, headers=_OUTSIDE, timeout=LONG_CALL_SECONDS)
        return await self._connection.json(call, DraftAnswer)

    @method
    async def merge(
        self,
        id: str,
        *,
        revision: str | None = None,
        paths: Sequence[str] | None = None,
        resolve: Sequence[Resolution] | None = None,
        dry_run: bool | None = None,
        **options: Unpack[WriteOptions],
    ) -> MergeAnswer:
        """Makes the draft's changes among the real files. The answer's `id` is the change set that `history.undo`
        takes: the client's, or else a new one. It raises `conflict` if a change cannot be merged, and
        `precondition_failed` if the draft no longer has the `revision`.
        """
        if paths is not None and not (paths and all(paths)):
            raise _empty_error("`paths`, or one of them,", "merge")
        url, request = (
            f"{_draft_url(id)}/merge",
            fields(revision=revision, paths=paths, resolve=resolve, dry_run=dry_run),
        )
        call = Call("POST", url, "keyed", headers=_OUTSIDE, json=request, timeout=LONG_CALL_SECONDS, **options)
        return await self._connection.json(call, MergeAnswer)

    @method
    async def discard(self, id: str, *, path: str | None = None, **options: Unpack[WriteOptions]) -> None:
        """Removes the draft for good or, with `path`, the changes to one file or directory."""
        if path == "":
            raise _empty_error("`path`", "discard")
        url, query = _draft_url(id), fields(path=path)
        call = Call("DELETE", url, "keyed", query=query, headers=_OUTSIDE, timeout=LONG_CALL_SECONDS, **options)
        await self._connection.json(call, object)
