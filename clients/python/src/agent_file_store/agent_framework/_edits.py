"""Saves a read, change and write of the framework's as one conditional write."""

import codecs
import random
import time

from agent_framework import AgentFileStore

from .._adapter import write_text
from .._client import Client
from .._errors import AfsError

_TRIES = 20
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be", b"": "utf-8"}


class StaleEditError(OSError):
    """Others have changed the file in a way that the edit would undo."""

    def __init__(self) -> None:
        super().__init__(
            "Someone changed the file after it was read, so the edit was not made. Read it, and edit again."
        )


def save_edit(client: Client, path: str, before: str | None, after: str) -> None:
    """Turns `before` into `after` in the file as it is now, and keeps its encoding and BOM. None stands for no file."""
    if before is None:
        return _create(client, path, after)
    for attempt in range(_TRIES):
        file = client.files.read(path)
        bom = next(bom for bom in _BOMS if file.bytes.startswith(bom))
        try:
            now = file.bytes[len(bom) :].decode(_BOMS[bom])
        except UnicodeDecodeError:
            now = None
        if now != before:
            # What was read may be a document's text, and then this raises the service's own refusal.
            client.files.text(path, documents=False)
        if now is None:
            raise ValueError("The file is neither UTF-8 nor UTF-16, so an edit would damage it. It was left alone.")
        try:
            client.files.write(path, bom + _rebased(before, after, now).encode(_BOMS[bom]), if_match=file.etag)
            return
        except AfsError as error:
            if error.code != "precondition_failed":
                raise
        time.sleep(random.uniform(0, 0.05 * attempt))
    raise StaleEditError


def _create(client: Client, path: str, content: str) -> None:
    try:
        write_text(client, path, content, overwrite=False)
    except AfsError as error:
        if error.code == "already_exists":
            raise StaleEditError from error
        raise


def _rebased(before: str, after: str, now: str) -> str:
    """Makes the change in a text that others have changed too, if the lines that it replaces still stand, just once."""
    if now == before:
        return after
    old, new, current = map(AgentFileStore.split_lines, (before, after, now))
    start = _shared_lines(old, new)
    rest = _shared_lines(old[start:][::-1], new[start:][::-1])
    if rest and start + rest == len(old):
        # Lines were only added. The line that follows them marks their place.
        rest -= 1
    replaced = old[start : len(old) - rest]
    places = _places(replaced, current)
    if len(places) != 1 or len(_places(replaced, old)) != 1:
        raise StaleEditError
    current[places[0] : places[0] + len(replaced)] = new[start : len(new) - rest]
    return "".join(current)


def _shared_lines(one: list[str], other: list[str]) -> int:
    """How many lines the two start with in common."""
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _places(block: list[str], lines: list[str]) -> list[int]:
    return [at for at, line in enumerate(lines) if block and line == block[0] and lines[at : at + len(block)] == block]
