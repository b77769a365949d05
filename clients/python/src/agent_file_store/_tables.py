"""What queries and documents take and give. They are tools, so the OpenAPI document has no types for them."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from ._call import fields
from ._errors import AfsError
from .types import ToolAnswer, WriteAnswer


class Table(TypedDict):
    name: str
    """Its name in the SQL."""
    file_name: str
    """A glob joins files with the same columns, and adds the column "file"."""
    sheet: NotRequired[str | None]
    range: NotRequired[str | None]
    """Such as "B3:F90"."""
    header_row: NotRequired[int | None]
    """0 for none."""
    encoding: NotRequired[str | None]
    date_order: NotRequired[Literal["dmy", "mdy"] | None]
    decimal: NotRequired[Literal[".", ","] | None]


class QueryColumn(TypedDict):
    name: str
    type: str
    """As DuckDB names it, such as "DECIMAL(19,2)"."""


class QueriedTable(TypedDict):
    name: str
    columns: list[QueryColumn]
    rowCount: int
    notes: list[str]
    """What was decided in reading the file."""


class QueryResult(TypedDict):
    columns: list[QueryColumn]
    rows: list[list[Any]]
    """A date is ISO text, and a number that a float cannot hold exactly is text."""
    rowCount: int
    """The whole count, which may be more than `rows` holds."""
    tables: list[QueriedTable]


class WrittenTable(TypedDict):
    sheet: NotRequired[str]
    rowCount: int


class DocumentAnswer(WriteAnswer):
    tables: NotRequired[list[WrittenTable]]
    notes: list[str]


def encode_tables(tables: Sequence[Table] | None) -> list[dict[str, Any]] | None:
    return None if tables is None else [fields(**table) for table in tables]


def take_result(answer: ToolAnswer) -> Any:
    """A tool's `result`. It raises the failure that a model would be told."""
    if "error" in answer:
        raise AfsError(answer["error"]["code"], answer["error"]["message"])
    return answer["result"]
