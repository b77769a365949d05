"""A Microsoft Agent Framework agent on the service's tools, over MCP."""

import asyncio
import os
import sys

from agent_framework import Agent, MCPStreamableHTTPTool
from agent_framework.openai import OpenAIChatCompletionClient


async def main() -> None:
    files = MCPStreamableHTTPTool(
        name="files",
        url=f"{os.environ['AFS_URL']}/mcp",
        static_headers={"Authorization": f"Bearer {os.environ['AFS_KEY']}"},
    )
    async with files:
        agent = Agent(client=OpenAIChatCompletionClient(), tools=files)
        print((await agent.run(sys.argv[1])).text)


asyncio.run(main())
