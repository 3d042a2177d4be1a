"""FastMCP's proxy in front of an MCP server. Arguments: PORT URL, or PORT COMMAND ARGUMENT..."""

import asyncio
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy


async def main(port, target, *arguments):
    transport = StdioTransport(target, list(arguments)) if arguments else target
    # With a client that is connected already, all calls share one session. By default each call opens its own.
    async with Client(transport) as client:
        await create_proxy(client).run_http_async(
            host="127.0.0.1", port=int(port), json_response=True, show_banner=False, log_level="error"
        )


asyncio.run(main(*sys.argv[1:]))
