import json
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from agent_file_store import AfsError

ROOT = Path(__file__).parents[2]
MIB = 1024 * 1024
ENCODED_MAIL = "Content-Transfer-Encoding: base64\nFrom: desk@example.com\nSubject: Lease\n\nQSBoZXJvbi4K\n"

on_both_storages = pytest.mark.parametrize("storage", ["disk", "s3"])


def new_tenant(admin):
    """Gives its id and a key."""
    id = admin.tenants.create(uuid.uuid4().hex)["id"]
    return id, admin.tenants.create_key(id)["key"]


def script(*calls):
    """A message that has the scripted model make these calls, each a tool's name and its arguments."""
    return json.dumps(calls)


@contextmanager
def raises(code, match=None):
    with pytest.raises(AfsError, match=match) as caught:
        yield caught
    assert caught.value.code == code


class Wire(httpx.HTTPTransport):
    """Records the requests to a real server. Each of `faults` takes one request, and a function that would send it."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self.faults = []

    def handle_request(self, request):
        self.requests.append(request)
        send = super().handle_request
        return self.faults.pop(0)(request, send) if self.faults else send(request)


def passed(request, send):
    return send(request)


def lost_answer(request, send):
    send(request).read()
    raise httpx.ReadError("The connection was reset.")


def refused_connection(request, send):
    raise httpx.ConnectError("The connection was refused.")


def cut_body(request, send):
    answer = send(request)

    def start():
        yield answer.read()[:-20]
        raise httpx.RemoteProtocolError("The body ended early.")

    return httpx.Response(answer.status_code, headers=answer.headers, content=start())


def answered(status, headers=None, **error):
    return lambda request, send: httpx.Response(status, headers=headers, json={"error": error} if error else None)
