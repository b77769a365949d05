"""The Python client of Agent File Store. The types of the service's answers are in `agent_file_store.types`."""

from ._batch_run import FileResult
from ._batches import FileToDelete, FileToWrite
from ._client import AsyncClient, Client
from ._drafts import Resolution
from ._errors import AfsError
from ._file_tools import FileOperationResult, FileTools
from ._tables import DocumentAnswer, QueryResult, Table
from ._transfers import File, FileInfo

__all__ = [
    "AfsError",
    "AsyncClient",
    "Client",
    "DocumentAnswer",
    "File",
    "FileInfo",
    "FileOperationResult",
    "FileResult",
    "FileToDelete",
    "FileToWrite",
    "FileTools",
    "QueryResult",
    "Resolution",
    "Table",
]
