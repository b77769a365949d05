from collections.abc import AsyncGenerator, Mapping
from typing import Any, Literal, TypedDict, Unpack

from ._call import Call, encode_id, fields
from ._modes import Mode, Section, iterator, method
from .types import IsolationAnswer, KeyInfo, NewKeyAnswer, TenantAnswer, TenantUsageAnswer, WorkerAnswer


class Rights(TypedDict, total=False):
    """What a key or a token may do. The lists hold globs, and `expires_in` is in seconds."""

    root: str | None
    draft: str | None
    """Holds it to this draft. All its requests are in the draft, and it cannot merge."""
    read: list[str] | None
    write: list[str] | None
    deny: list[str] | None
    read_only: list[str] | None
    expires_in: int | None


def _tenant_url(id: str) -> str:
    return f"/v1/tenants/{encode_id(id)}"


class Tenants(Section[Mode]):
    """Needs the admin key. These routes take no Idempotency-Key, so a call that a repeat could double is made once."""

    @method
    async def create(self, id: str, *, settings: Mapping[str, Any] | None = None) -> TenantAnswer:
        """`settings` has the service's names, such as `timeZone`."""
        return await self._connection.json(
            Call("POST", "/v1/tenants", "once", json=fields(id=id, settings=settings)), TenantAnswer
        )

    @iterator
    def list(self) -> AsyncGenerator[TenantAnswer, None]:
        return self._connection.items(Call("GET", "/v1/tenants"), "tenants")

    @method
    async def get(self, id: str) -> TenantAnswer:
        return await self._connection.json(Call("GET", _tenant_url(id)), TenantAnswer)

    @method
    async def update(
        self,
        id: str,
        *,
        status: Literal["active", "suspended"] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> TenantAnswer:
        """Changes the settings that are given. One that is None goes back to its default."""
        patch = fields(status=status, settings=settings)
        return await self._connection.json(Call("PATCH", _tenant_url(id), "guarded", json=patch), TenantAnswer)

    @method
    async def erase(self, id: str) -> None:
        """Removes the tenant with its keys, files and versions. Each retry goes on where the last try stopped."""
        await self._connection.json(Call("DELETE", _tenant_url(id), "guarded"), object)

    @method
    async def usage(self, id: str) -> TenantUsageAnswer:
        return await self._connection.json(Call("GET", "/v1/usage", headers={"X-Tenant-Id": id}), TenantUsageAnswer)

    @method
    async def isolation(self, id: str, neighbor: str) -> IsolationAnswer:
        """Whether storage itself refuses this tenant a file of the neighbor's."""
        return await self._connection.json(
            Call("GET", f"{_tenant_url(id)}/isolation", query={"neighbor": neighbor}), IsolationAnswer
        )

    @method
    async def worker(self, id: str) -> WorkerAnswer:
        """Whether there is a worker, and when it last saw a write of this tenant's `.afs-worker-check`."""
        return await self._connection.json(Call("GET", f"{_tenant_url(id)}/worker"), WorkerAnswer)

    @method
    async def create_key(self, id: str, *, name: str | None = None, **rights: Unpack[Rights]) -> NewKeyAnswer:
        """The answer's `key` is shown this once."""
        call = Call("POST", f"{_tenant_url(id)}/keys", "once", json=fields(name=name, **rights))
        return await self._connection.json(call, NewKeyAnswer)

    @iterator
    def keys(self, id: str) -> AsyncGenerator[KeyInfo, None]:
        return self._connection.items(Call("GET", f"{_tenant_url(id)}/keys"), "keys")

    @method
    async def revoke_key(self, id: str, key_id: str) -> None:
        await self._connection.json(Call("DELETE", f"{_tenant_url(id)}/keys/{encode_id(key_id)}", "once"), object)
