"""Faults between the client and a real service."""

import os

import pytest
from support import MIB, answered, cut_body, lost_answer, on_both_storages, passed, raises, refused_connection, script


def append(client):
    return client.tools.call("file_access_append", {"fileName": "log", "content": "x"})


@pytest.mark.parametrize("fault", [lost_answer, cut_body, refused_connection, answered(502)])
def test_a_write_is_tried_again_and_lands_once(client, wire, fault):
    wire.faults = [fault, fault]
    assert append(client)["ok"]
    assert (len(wire.requests), client.files.text("log")) == (3, "x")


@pytest.mark.parametrize(
    ("faults", "code"),
    [
        ([refused_connection, refused_connection], "unavailable"),
        ([lost_answer, refused_connection], "outcome_unknown"),
        ([lost_answer, answered(429, {"Retry-After": "1"})], "outcome_unknown"),
    ],
)
def test_unavailable_means_that_nothing_was_written(client, wire, faults, code):
    wire.faults = list(faults)
    with raises(code):
        append(client.with_options(retries=1))
    assert (client.files.stat("log") is None) == (code == "unavailable")


def test_a_read_that_is_cut_short_is_read_again(client, wire):
    client.files.write("a", "x" * 100)
    wire.faults = [cut_body]
    assert client.files.read("a").bytes == b"x" * 100
    wire.faults = [cut_body]
    with raises("unavailable"):
        list(client.files.stream("a"))


def test_a_call_that_a_repeat_could_double_is_made_once(client, wire, services):
    tenant = client.me()["tenant"]
    tenants = client.with_options(key=services["disk"]["adminKey"]).tenants
    wire.faults = [lost_answer]
    with raises("outcome_unknown"):
        tenants.create_key(tenant, name="new")
    assert [key.get("name") for key in tenants.keys(tenant)].count("new") == 1


def test_a_rate_limit_is_waited_out_and_a_spent_quota_is_not(client, wire):
    waits = []
    wire.faults = [answered(429, {"Retry-After": "1"}, code="rate_limited", message="Wait.")]
    assert append(client.with_options(on_wait=waits.append))["ok"]
    assert waits == [1]
    for code, headers in [("quota_exceeded", None), ("rate_limited", {"Retry-After": "3600"})]:
        wire.faults = [answered(429, headers, code=code, message="No.")]
        with raises(code):
            append(client)


def stopped_at(done):
    return answered(503, code="outcome_unknown", message="Stopped.", progress={"done": done, "total": 9})


def test_a_job_goes_on_while_it_gets_further(client, wire):
    client.files.write("a/1", "x")
    seen, client = [], client.with_options(retries=0)
    wire.faults, wire.requests = [stopped_at(3), stopped_at(6)], []
    assert client.files.move("a", "b", on_progress=seen.append) == {"files": 1}
    assert [progress["done"] for progress in seen] == [3, 6]
    assert len({request.headers["Idempotency-Key"] for request in wire.requests}) == 1

    wire.faults = [stopped_at(3), stopped_at(3)]
    with raises("outcome_unknown") as caught:
        client.files.move("b", "c")
    assert caught.value.progress == {"done": 3, "total": 9}


@on_both_storages
def test_an_upload_starts_again_from_its_first_byte(client, wire):
    def broken_off(request, send):
        next(iter(request.stream))
        return answered(503)(request, send)

    content = os.urandom(5 * MIB)
    wire.faults = [passed, broken_off]
    client.files.write("large", content)
    is_same = client.files.read("large").bytes == content
    assert is_same


@pytest.mark.parametrize("storage", ["s3"])
def test_an_upload_whose_answer_was_lost_is_not_blamed_on_another_writer(client, wire):
    wire.faults = [passed, lost_answer]
    with raises("outcome_unknown"):
        client.files.write("large", bytes(5 * MIB), overwrite=False)


def test_a_turn_whose_answer_was_lost_runs_once(client, wire):
    wire.faults = [lost_answer]
    turn = client.chat.send(script(("file_access_append", {"fileName": "log", "content": "x"})))
    assert (turn["status"], client.files.text("log")) == ("completed", "x")


def test_a_stream_gives_whole_text_or_says_that_it_broke(client, wire):
    message = "世界\u2028and\x85more 🌍"
    assert "".join(event["delta"] for event in client.chat.stream(message) if event["type"] == "text") == message
    wire.faults = [cut_body]
    with raises("outcome_unknown", "stream broke"):
        list(client.chat.stream(message))


def test_a_failed_turn_comes_with_its_ids(client):
    with raises("model_error") as caught:
        client.chat.send("Fail.")
    assert client.sessions.get(caught.value.turn["sessionId"])["status"] == "failed"


def test_a_job_whose_count_only_goes_up_and_down_is_given_up(client, wire):
    seen = []
    wire.faults = [stopped_at(done) for done in (5, 3, 6, 2, 5, 3, 6)]
    with raises("outcome_unknown", "Stopped."):
        client.with_options(retries=1).files.copy("a", "b", on_progress=seen.append)
    assert ([progress["done"] for progress in seen], len(wire.requests)) == ([5, 6], 5)


def test_a_job_tells_how_far_it_came_when_the_service_falls_silent(client, wire):
    wire.faults = [stopped_at(3), refused_connection]
    with raises("outcome_unknown", "33% done") as caught:
        client.with_options(retries=0).files.copy("a", "b")
    assert caught.value.progress == {"done": 3, "total": 9}


EXPIRED = answered(401, code="unauthorized", message="The token has expired.")


@pytest.mark.parametrize(("faults", "tokens"), [([lost_answer], 1), ([lost_answer, EXPIRED], 2)])
def test_a_write_lands_once_though_the_key_is_a_function_that_makes_tokens(admin, key, client, wire, faults, tokens):
    maker = admin.with_options(key=key)
    wire.faults = list(faults)
    assert append(client.with_options(key=lambda: maker.create_token()["token"], retries=1))["ok"]
    assert len({request.headers["Authorization"] for request in wire.requests}) == tokens
    assert client.files.text("log") == "x"


def test_a_write_whose_answer_was_lost_is_not_called_refused_when_its_token_then_expires(client, wire):
    wire.faults = [lost_answer, EXPIRED]
    with raises("outcome_unknown", "The token has expired"):
        append(client)
