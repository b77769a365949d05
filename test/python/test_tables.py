import asyncio

import pytest

from agent_file_store import AfsError, AsyncClient


def test_the_async_client_queries_and_stores_the_rows(admin, key):
    table = {"name": "s", "file_name": "sales.csv"}
    sql = "select day from s"

    async def work():
        async with AsyncClient(admin.url, key) as client:
            await client.files.write("sales.csv", "day,amount\n03/04/2026,5\n")
            with pytest.raises(AfsError, match="dateOrder"):
                await client.query([table], sql)
            tables = [{**table, "date_order": "mdy"}]
            assert (await client.query(tables, sql))["rows"] == [["2026-03-04"]]
            assert (await client.create_document("days.csv", sql=sql, tables=tables))["tables"][0]["rowCount"] == 1
            assert "2026-03-04" in await client.files.text("days.csv")
            assert [link async for link in client.links.list()] == []

    asyncio.run(work())
