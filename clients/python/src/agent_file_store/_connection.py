import json
import random
import re
import secrets
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import httpx

from ._call import MAX_BODY_BYTES, Call
from ._call_history import CallHistory
from ._errors import AfsError, no_answer_error, parse_error
from ._transport import Transport

T = TypeVar("T")

# A rate limit asks for a minute at most. A longer Retry-After fails the call, and leaves the wait to the caller.
_MAX_WAIT_SECONDS = 120


async def keep_open(response: httpx.Response) -> httpx.Response:
    """For `Connection.send`: gives the answer with its body still to come. The caller reads or closes it."""
    return response


@dataclass(frozen=True)
class Connection:
    """Sends calls, with the key, a timeout, and retries where they are safe."""

    transport: Transport
    url: str
    key: str | Callable[[], str] | None = field(repr=False)
    tenant_id: str | None = None
    change_set: str | None = None
    draft: str | None = None
    explain_missing: bool = False
    retries: int = 3
    timeout: float = 60
    on_wait: Callable[[int], object] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"https?://[^/?#]+[^?#]*", self.url, re.IGNORECASE):
            message = "The service's URL (AFS_URL) must start with http:// or https://, and have no query."
            raise AfsError("invalid_request", message)
        # An id from a variable that was not set must not put the work among the real files.
        if self.draft is not None and not (isinstance(self.draft, str) and self.draft.strip()):
            raise AfsError("invalid_request", "The draft has no id. Give one, or leave `draft` out for the real files.")

    async def json(self, call: Call, answer: type[T]) -> T:
        """`answer` is the type that the OpenAPI document gives the route. It is not checked at run time."""

        async def parse(response: httpx.Response) -> T:
            return cast(T, json.loads(await self.read(response)))

        return await self.send(call, parse)

    async def pages(self, call: Call) -> AsyncGenerator[Any, None]:
        """Follows `nextCursor` through a paged list."""
        while True:
            page = await self.json(call, dict[str, Any])
            yield page
            if "nextCursor" not in page:
                return
            call = replace(call, query={**call.query, "cursor": page["nextCursor"]})

    async def items(self, call: Call, name: str) -> AsyncGenerator[Any, None]:
        """The entries of the list `name`, from every page."""
        async for page in self.pages(call):
            for item in page[name]:
                yield item

    async def read(self, response: httpx.Response) -> bytes:
        return b"".join([chunk async for chunk in self.transport.chunks(response)])

    async def send(self, call: Call, take: Callable[[httpx.Response], Awaitable[T]]) -> T:
        """`take` is given a good answer. If it fails, as it does on a body that is cut short, so has that try."""
        if call.kind == "keyed":
            call = replace(call, idempotency_key=call.idempotency_key or secrets.token_hex(16))
        history = CallHistory(is_guarded=call.kind == "guarded")
        attempt = 0
        # Every try carries the same token while it lasts, since a chat session belongs to the token that began it.
        key: str | None = None
        while True:
            is_reused = key is not None
            try:
                if key is None and not call.is_presigned:
                    key = self.key() if callable(self.key) else self.key
                return await self._try(call, key, take)
            except AfsError as error:
                failure = error
            # A request that got further is no failure, and uses up no retry. Nor does one whose token has expired.
            if progress := history.record(failure):
                if call.on_progress:
                    call.on_progress(progress)
                attempt = 0
                continue
            if failure.code == "unauthorized" and is_reused and callable(self.key):
                key = None
                continue
            # A call that came too soon was not run, so even one that cannot be repeated is sent again.
            wait = failure.retry_after_seconds
            is_safe = wait <= _MAX_WAIT_SECONDS if wait else failure.transient and call.kind != "once"
            if not is_safe or attempt >= self.retries:
                raise history.final_error(failure)
            if wait and self.on_wait:
                self.on_wait(wait)
            await self.transport.sleep(wait + random.uniform(0, min(4, 0.25 * 2**attempt)))
            attempt += 1

    async def _try(self, call: Call, key: str | None, take: Callable[[httpx.Response], Awaitable[T]]) -> T:
        request = self._request(call, key)
        is_read = call.kind == "read"
        try:
            response = await self.transport.send(request)
            try:
                if not response.is_success:
                    raise parse_error(response, await self.read(response), is_read=is_read)
                return await take(response)
            except BaseException:
                await self.transport.close(response)
                raise
        except (httpx.RequestError, json.JSONDecodeError) as cause:
            raise no_answer_error(request.url, cause, is_read=is_read) from cause

    def _request(self, call: Call, key: str | None) -> httpx.Request:
        given = {**call.headers} if call.is_presigned else {**self._common_headers(call, key), **call.headers}
        headers = httpx.Headers()
        for name, value in given.items():
            # httpx's own refusal of a header would quote the value, which may be the key.
            if value and not re.fullmatch(r"[!-~]([ -~]*[!-~])?", value):
                raise AfsError("invalid_request", f"The value for {name} must be printable ASCII, and not padded.")
            if value:
                headers[name] = value
        if call.body:
            headers["Content-Length"] = str(call.body.size)
        content = self.transport.body(call.body.chunks()) if call.body else _encode_json(call)
        try:
            return httpx.Request(
                call.method,
                call.path if call.is_presigned else self.url + call.path,
                params=call.query or None,
                headers=headers,
                content=content,
                extensions={"timeout": httpx.Timeout(self.timeout, read=call.timeout or self.timeout).as_dict()},
            )
        except (httpx.InvalidURL, UnicodeEncodeError) as cause:
            raise AfsError("invalid_request", f"The request's URL is not valid: {cause}") from cause

    def _common_headers(self, call: Call, key: str | None) -> dict[str, str | None]:
        return {
            "Authorization": key and f"Bearer {key}",
            "Content-Type": "application/octet-stream" if call.body else "application/json",
            "X-Tenant-Id": self.tenant_id,
            "X-Draft": self.draft,
            "X-Explain-Missing": "true" if self.explain_missing else None,
            "X-Change-Set": None if call.kind == "read" else call.change_set or self.change_set,
            "Idempotency-Key": call.idempotency_key,
        }


def _encode_json(call: Call) -> bytes | None:
    if call.json is None:
        return None
    # Half of a surrogate pair becomes its JSON escape, so that the service can name the field that holds it.
    content = json.dumps(dict(call.json), ensure_ascii=False).encode(errors="backslashreplace")
    if len(content) > MAX_BODY_BYTES:
        raise AfsError("too_large", "A request holds at most 4 MiB. To store a larger file, use files.write.")
    return content
