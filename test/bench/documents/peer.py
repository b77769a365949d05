"""Converts the given files with MarkItDown or pdfplumber, and prints each one's text and times as JSON."""

import json
import sys
import time
from functools import partial

import pdfplumber

BY_TEXT = {"vertical_strategy": "text", "horizontal_strategy": "text"}
# Without this, words that happen to line up inside a column cut it in two.
KEEP_PHRASES = {"text_keep_blank_chars": True}
# On each page, pdfplumber takes the first of a way's settings that finds a table.
WAYS = {
    "lines": [{"vertical_strategy": "lines", "horizontal_strategy": "lines"}, BY_TEXT],
    "ruled-rows": [{"vertical_strategy": "text", "horizontal_strategy": "lines"} | KEEP_PHRASES, BY_TEXT],
    "text": [BY_TEXT],
    "phrases": [BY_TEXT | KEEP_PHRASES],
}


def extract_tables(way, path):
    """Gives the rows of the tables that pdfplumber finds, written as in Markdown."""
    rows = []
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            tables = next(filter(None, map(page.extract_tables, WAYS[way])), [])
            rows += [row for table in tables for row in table]
    return "\n".join("|" + "|".join(" ".join((cell or "").split()) for cell in row) + "|" for row in rows)


def load_markitdown():
    from markitdown import MarkItDown

    converter = MarkItDown(enable_plugins=False)
    return lambda path: converter.convert_local(path).markdown


side, rounds, *paths = sys.argv[1:]
convert = load_markitdown() if side == "markitdown" else partial(extract_tables, side)
results = [{"ms": []} for _ in paths]
for _ in range(int(rounds)):
    for path, result in zip(paths, results, strict=True):
        start = time.perf_counter()
        try:
            result["text"] = convert(path)
        except Exception as error:
            result["error"] = type(error).__name__
        result["ms"].append((time.perf_counter() - start) * 1000)
print(json.dumps({"results": results}))
