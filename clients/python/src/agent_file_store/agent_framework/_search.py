"""The service's search picks the files that may match. The framework's own matching then finds their lines, so patterns
and line numbers mean what they do in its other stores.
"""

import fnmatch
import logging
import re
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import regex
from agent_framework import AgentFileStore, FileSearchResult

from .._adapter import describe_no_match, read_source
from .._client import Client
from .._errors import AfsError
from ._wider_pattern import wider_pattern

logger = logging.getLogger("agent_file_store")

_MATCHING_SECONDS = 10
_PARALLEL_READS = 8
_MAIL_OR_RTF = re.compile(r"\s*(\d+\s+)?(From |[\w-]+:|\{\\rtf)")


class _TimedPattern:
    """A model's pattern, with the framework's flags. It fails once its matching has taken too long in all."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._seconds_left: float = _MATCHING_SECONDS
        try:
            self._compiled = regex.compile(pattern, regex.IGNORECASE | regex.VERSION1)
        except regex.error as error:
            raise ValueError(f"The pattern is not valid: {error}") from error

    def search(self, string: str) -> Any:
        began = time.thread_time()
        try:
            return self._compiled.search(string, timeout=max(self._seconds_left, 0.001))
        except TimeoutError as error:
            raise ValueError("The pattern takes too long to match. Use a simpler one.") from error
        finally:
            self._seconds_left -= time.thread_time() - began


def search(client: Client, directory: str, pattern: str, glob: str | None, recursive: bool) -> list[FileSearchResult]:
    timed = _TimedPattern(pattern)
    depth = len([name for name in re.split(r"[\\/]", directory) if name not in ("", ".")])
    skipped: dict[str, str] = {}

    def name_of(path: str) -> str:
        return "/".join(path.split("/")[depth:])

    def is_wanted(path: str) -> bool:
        # The framework's globs ignore case, and their "*" spans directories.
        return bool(name_of(path)) and fnmatch.fnmatchcase(name_of(path).lower(), (glob or "").strip().lower() or "*")

    def scan(path: str) -> FileSearchResult | None:
        try:
            return _scan_file(client, path, name_of(path), timed)
        except AfsError as error:
            if error.code in ("unsupported_encoding", "too_large"):
                skipped[path] = error.message
            elif error.code != "not_found":
                raise
            return None

    paths = filter(is_wanted, _candidates(client, directory, pattern, recursive))
    with ThreadPoolExecutor(_PARALLEL_READS) as pool:
        results = [result for result in pool.map(scan, paths) if result]
    # The framework's results have no place for a note, and an empty list would claim that nothing matches.
    if skipped and not results:
        raise ValueError(describe_no_match(skipped))
    if skipped:
        logger.warning("These files could not be searched: %r", sorted(skipped))
    return results


def _scan_file(client: Client, path: str, name: str, pattern: _TimedPattern) -> FileSearchResult | None:
    """Scans what a read gives, since the framework edits by its line numbers, and then what e-mail or RTF encodes."""
    source = read_source(client, path)
    if source is not None and (result := AgentFileStore.scan_content(name, source, pattern)):
        return result
    if source is not None and not _MAIL_OR_RTF.match(source):
        return None
    result = AgentFileStore.scan_content(name, client.files.text(path), pattern)
    if result and source is not None:
        # These lines are not in the source. They are numbered past its end, where an edit cannot hit another line.
        offset = len(AgentFileStore.split_lines(source)) + 1
        for match in result.matching_lines:
            match.line_number += offset
    return result


def _candidates(client: Client, directory: str, pattern: str, recursive: bool) -> list[str]:
    """Every file that matches, and maybe others."""
    if wider := wider_pattern(pattern):
        answer = client.search(wider, directory=directory, recursive=recursive, output="files")
        if "stopped" not in answer:
            return sorted([it["fileName"] for it in answer["results"]] + [it["fileName"] for it in answer["skipped"]])
    return [entry["path"] for entry in client.files.list(directory, recursive=recursive) if entry["type"] == "file"]
