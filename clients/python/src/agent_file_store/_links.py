from collections.abc import AsyncGenerator

from ._call import Call, encode_id, fields
from ._modes import Mode, Section, iterator, method
from .types import LinkInfo, NewLinkAnswer


class Links(Section[Mode]):
    """URLs that give a file to anyone, with no key. The tenant needs the setting `links`."""

    @method
    async def create(
        self, path: str, *, expires_in: int | None = None, idempotency_key: str | None = None
    ) -> NewLinkAnswer:
        """A link to the file as it is now. `expires_in` is in seconds: 7 days by default, and 30 at most. The answer's
        `url` is shown this once.
        """
        request = fields(path=path, expires_in=expires_in)
        call = Call("POST", "/v1/links", "keyed", json=request, idempotency_key=idempotency_key)
        return await self._connection.json(call, NewLinkAnswer)

    @iterator
    def list(self) -> AsyncGenerator[LinkInfo, None]:
        """The links that have not ended, newest first."""
        return self._connection.items(Call("GET", "/v1/links"), "links")

    @method
    async def end(self, id: str, *, idempotency_key: str | None = None) -> None:
        call = Call("DELETE", f"/v1/links/{encode_id(id)}", "keyed", idempotency_key=idempotency_key)
        await self._connection.json(call, object)
