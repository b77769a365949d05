import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, Self, TypedDict, Unpack, cast

import httpx

from ._call import Call, WriteOptions, fields
from ._chat import Chat, Sessions
from ._connection import Connection
from ._drafts import Drafts
from ._files import Files
from ._history import History
from ._links import Links
from ._modes import Mode, Section, method
from ._tables import DocumentAnswer, QueryResult, Table, encode_tables, take_result
from ._tenants import Rights, Tenants
from ._tools import Tools, tool_call
from ._transport import AsyncTransport, BlockingTransport, Transport
from .types import HealthAnswer, MeAnswer, RetrieveAnswer, SearchAnswer, TenantUsageAnswer, TokenAnswer, ToolAnswer

Key = str | Callable[[], str]


class ClientOptions(TypedDict, total=False):
    tenant_id: str | None
    """The tenant that the admin key acts for."""
    change_set: str | None
    """The change set that every write joins."""
    draft: str | None
    """The draft that every call is in, but for those of `drafts`. Its changes show outside once they are merged."""
    explain_missing: bool
    """Makes the error for a missing file say what became of it, or give near names. It slows each miss."""
    retries: int
    """How many times a call that is safe to repeat is tried again. Default 3."""
    timeout: float
    """How many seconds one try may pass in silence. Default 60; a chat turn waits as long as a turn may take."""
    on_wait: Callable[[int], object] | None
    """Is told the seconds when a call begins to wait, as a 429's Retry-After asks. Each wait uses up one retry."""


class SearchOptions(TypedDict, total=False):
    """The fields of `POST /v1/search`."""

    directory: str | None
    glob: str | None
    exclude: str | None
    recursive: bool | None
    case_sensitive: bool | None
    literal: bool | None
    whole_word: bool | None
    context: int | None
    output: Literal["lines", "files", "count"] | None
    limit: int | None


class BaseClient(Section[Mode]):
    def __init__(self, transport: Transport, url: str | None, key: Key | None, options: ClientOptions) -> None:
        url = (os.environ.get("AFS_URL") or "http://127.0.0.1:8787") if url is None else url
        key = os.environ.get("AFS_KEY") if key is None else key
        self._use(Connection(transport, url.rstrip("/"), key, **options))

    def _use(self, connection: Connection) -> None:
        self._connection = connection
        self.files: Files[Mode] = Files(connection)
        self.tools: Tools[Mode] = Tools(connection)
        self.chat: Chat[Mode] = Chat(connection)
        self.sessions: Sessions[Mode] = Sessions(connection)
        self.history: History[Mode] = History(connection)
        self.drafts: Drafts[Mode] = Drafts(connection)
        self.links: Links[Mode] = Links(connection)
        self.tenants: Tenants[Mode] = Tenants(connection)

    @property
    def url(self) -> str:
        return self._connection.url

    def with_options(self, *, key: Key | None = None, **options: Unpack[ClientOptions]) -> Self:
        """A client like this one but for the options given. It uses this one's connections, and does not close them."""
        other = object.__new__(type(self))
        other._use(replace(self._connection, key=self._connection.key if key is None else key, **options))
        return other

    @method
    async def search(self, pattern: str, **options: Unpack[SearchOptions]) -> SearchAnswer:
        """The lines that match a regular expression. `complete` is false if some text may have been missed."""
        return await self._connection.json(
            Call("POST", "/v1/search", json=fields(pattern=pattern, **options)), SearchAnswer
        )

    @method
    async def retrieve(
        self, query: str, *, directory: str | None = None, glob: str | None = None, limit: int | None = None
    ) -> RetrieveAnswer:
        """The passages that best answer a question, best first."""
        request = fields(query=query, directory=directory, glob=glob, limit=limit)
        return await self._connection.json(Call("POST", "/v1/retrieve", json=request), RetrieveAnswer)

    @method
    async def query(self, tables: Sequence[Table], sql: str | None = None) -> QueryResult:
        """Runs read-only SQL over stored tables or, without `sql`, describes them. `rows` holds 1,000 at most, so
        compare it with `rowCount`. Each table's `notes` say what was decided in reading it.
        """
        call = Call("POST", "/v1/tools/file_access_query", json=fields(tables=encode_tables(tables), sql=sql))
        return cast(QueryResult, take_result(await self._connection.json(call, ToolAnswer)))

    @method
    async def create_document(
        self,
        file_name: str,
        markdown: str | None = None,
        *,
        sql: str | None = None,
        tables: Sequence[Table] | None = None,
        overwrite: bool | None = None,
        **options: Unpack[WriteOptions],
    ) -> DocumentAnswer:
        """Stores a DOCX, XLSX or CSV file that is made from Markdown, or from all the rows of `sql` on `tables`."""
        content = fields(markdown=markdown, sql=sql, tables=encode_tables(tables))
        arguments = fields(file_name=file_name, overwrite=overwrite, **content)
        call = tool_call("file_access_create_document", arguments, **options)
        return cast(DocumentAnswer, take_result(await self._connection.json(call, ToolAnswer)))

    @method
    async def usage(self, *, month: str | None = None) -> TenantUsageAnswer:
        """What this tenant stores, and the tokens that it has used."""
        return await self._connection.json(Call("GET", "/v1/usage", query=fields(month=month)), TenantUsageAnswer)

    @method
    async def me(self) -> MeAnswer:
        """Whose credential this is, and what it may do."""
        return await self._connection.json(Call("GET", "/v1/me"), MeAnswer)

    @method
    async def create_token(self, *, subject: str | None = None, **rights: Unpack[Rights]) -> TokenAnswer:
        """A short-lived token with at most this key's rights."""
        return await self._connection.json(
            Call("POST", "/v1/tokens", json=fields(subject=subject, **rights)), TokenAnswer
        )

    @method
    async def health(self) -> HealthAnswer:
        return await self._connection.json(Call("GET", "/health"), HealthAnswer)


class Client(BaseClient[BlockingTransport]):
    """The service's API, safe to share between threads. A failure raises an `AfsError` with the service's code.

    `url` and `key` default to `AFS_URL` and `AFS_KEY`. The key may be a function that gives a fresh one. An
    `http_client` brings your own proxy or certificates, and stays yours to close.
    """

    _own_http: httpx.Client | None = None

    def __init__(
        self,
        url: str | None = None,
        key: Key | None = None,
        *,
        http_client: httpx.Client | None = None,
        **options: Unpack[ClientOptions],
    ) -> None:
        if http_client is None:
            http_client = self._own_http = httpx.Client()
        super().__init__(BlockingTransport(http_client), url, key, options)

    def close(self) -> None:
        if self._own_http:
            self._own_http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(BaseClient[AsyncTransport]):
    """As `Client`, for asyncio: its methods are awaited, and its lists and streams take `async for`."""

    _own_http: httpx.AsyncClient | None = None

    def __init__(
        self,
        url: str | None = None,
        key: Key | None = None,
        *,
        http_client: httpx.AsyncClient | None = None,
        **options: Unpack[ClientOptions],
    ) -> None:
        if http_client is None:
            http_client = self._own_http = httpx.AsyncClient()
        super().__init__(AsyncTransport(http_client), url, key, options)

    async def aclose(self) -> None:
        if self._own_http:
            await self._own_http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
