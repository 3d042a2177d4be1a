// The MCP server behind every proxy. It does as little as it can, so that the proxies set the pace.
// With a port as its argument it serves Streamable HTTP, and without one stdio.
import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { createInterface } from 'node:readline'
import { LEGACY } from './client.js'
import { replyTo } from './stand-in.js'

const inputSchema = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] }
/** A tool without `readOnlyHint` counts as a write. */
const TOOLS = ['small', 'large'].flatMap((name) => [
  { name, inputSchema, annotations: { readOnlyHint: true } },
  { name: `${name}_write`, inputSchema },
])
/** Written once. Each answer puts its own path between the two parts. */
const [BEFORE_PATH, AFTER_PATH] = JSON.stringify(replyTo('PATH')).split('PATH')

/** By method, the JSON of its result. */
const RESULTS = {
  initialize: () =>
    JSON.stringify({
      protocolVersion: LEGACY,
      capabilities: { tools: {} },
      serverInfo: { name: 'stand-in', version: '1' },
    }),
  ping: () => '{}',
  'tools/list': () => JSON.stringify({ tools: TOOLS }),
  'tools/call': ({ name, arguments: { path } }) => {
    const text = name.startsWith('large') ? BEFORE_PATH + path + AFTER_PATH : JSON.stringify(path)
    return `{"content":[{"type":"text","text":${text}}]}`
  },
}

/** Undefined for a notification. */
function answerTo({ id, method, params }) {
  if (id === undefined) return undefined
  const outcome = Object.hasOwn(RESULTS, method)
    ? `"result":${RESULTS[method](params)}`
    : '"error":{"code":-32601,"message":"Method not found"}'
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`
}

function serveStdio() {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const answer = answerTo(JSON.parse(line))
    if (answer) process.stdout.write(`${answer}\n`)
  })
}

/** It has sessions and answers with an event stream, as the official SDKs do by default. */
function serveHttp(port) {
  const respond = (message, response) => {
    const answer = answerTo(message)
    if (!answer) return response.writeHead(202).end()
    if (message.method === 'initialize') response.setHeader('mcp-session-id', randomUUID())
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(`event: message\ndata: ${answer}\n\n`)
  }
  createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    let body = ''
    request.setEncoding('utf8').on('data', (text) => {
      body += text
    })
    request.on('end', () => respond(JSON.parse(body), response))
  }).listen(port, '127.0.0.1')
}

const [port] = process.argv.slice(2)
if (port) serveHttp(Number(port))
else serveStdio()
