# FastMCP's OpenAPI server. Usage: python fastmcp-openapi.py PORT UPSTREAM_URL DOCUMENT
import json
import sys

import httpx2
from fastmcp import FastMCP

port, upstream, document = sys.argv[1:]
with open(document, encoding="utf-8") as file:
    spec = json.load(file)

client = httpx2.AsyncClient(base_url=upstream, trust_env=False)
# The stand-in's reply does not fit GitHub's schema, and no other server checks replies.
server = FastMCP.from_openapi(spec, client=client, validate_output=False)
server.run("http", host="127.0.0.1", port=int(port), json_response=True, show_banner=False, log_level="warning")
