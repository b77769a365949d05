import json
from typing import Any

import httpx

from .types import Progress

# For answers that have no body of ours: to a HEAD, from a gateway, or from S3.
_CODE_OF_STATUS = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    412: "precondition_failed",
    413: "too_large",
}


class AfsError(Exception):
    """The one error class. `code` is the service's, such as `not_found`, and `message` says what to do next."""

    transient = False
    """The same call may well succeed in a moment."""
    retry_after_seconds = 0
    """How long to wait, if the call was refused for coming too soon."""
    progress: Progress | None = None
    """How far work on many files had come when it stopped. The same call goes on with it."""
    turn: dict[str, Any] | None = None
    """The whole answer of a chat turn that failed, whose ids are needed to undo it or to go on."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def parse_error(response: httpx.Response, content: bytes, *, is_read: bool) -> AfsError:
    """The error that an answer stands for."""
    status = response.status_code
    retry_after = response.headers.get("retry-after", "")
    wait = int(retry_after) if status == 429 and retry_after.isdecimal() else 0
    try:
        body = json.loads(content)
        error = AfsError(body["error"]["code"], body["error"]["message"])
    except (ValueError, LookupError, TypeError):
        code = "rate_limited" if wait else _code_of(status, is_read=is_read)
        hint = " A large-file URL may have expired, or a policy may forbid the request." if status == 403 else ""
        error = AfsError(code, f"The answer had status {status} and no explanation.{hint}")
    else:
        error.progress = body["error"].get("progress")
        error.turn = body if "turnId" in body or "session_id" in body else None
    # A rate limit and the gateway's throttle say when to come back. A tenant's spent quota does not.
    error.transient = error.code in ("unavailable", "outcome_unknown") or bool(retry_after)
    error.retry_after_seconds = wait
    return error


def _code_of(status: int, *, is_read: bool) -> str:
    # A gateway that gave up may have passed the request on first. One that throttles has not.
    if status >= 500:
        return "unavailable" if is_read else "outcome_unknown"
    return "unavailable" if status == 429 else _CODE_OF_STATUS.get(status, "invalid_request")


def no_answer_error(url: httpx.URL, cause: Exception, *, is_read: bool) -> AfsError:
    """The error for a request that got no answer, or only part of one."""
    never_sent = isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout)
    error = AfsError(
        "unavailable" if is_read or never_sent else "outcome_unknown",
        f"No usable answer came from {url.scheme}://{url.netloc.decode()}. "
        "Check that the service is running, and its URL.",
    )
    error.transient = True
    return error
