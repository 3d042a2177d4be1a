// What the MCP servers of the loads share, over stdio and over HTTP.
const FLOOD_MS = 1400
const object = (properties) => ({ type: 'object', properties })
const TOOLS = [
  { name: 'flood', inputSchema: object({ kind: { type: 'string' } }) },
  { name: 'dump', inputSchema: object({}) },
  { name: 'swell', inputSchema: object({}) },
  { name: 'deafen', inputSchema: object({ text: { type: 'string' } }) },
]
const notification = (method, params) => JSON.stringify({ jsonrpc: '2.0', method, params })

/** A line of each kind of flood, for the call that asked for it. */
export const FLOODS = {
  text: () => 'debug: tick',
  json: () => '{"level":30,"msg":"tick"}',
  changes: () => notification('notifications/tools/list_changed'),
  progress: ({ id }) => notification('notifications/progress', { progressToken: id, progress: 1 }),
  pings: () => '{"jsonrpc":"2.0","id":"p","method":"ping"}',
}

const repeated = (count, make) => JSON.stringify(Array.from({ length: count }, (_, n) => make(n)))
const withResult = (id, result) => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`
let rows
let longList

/** The list that it gives after a call to `swell`: 20 MB. */
function longListOf() {
  const fields = Array.from({ length: 20 }, (_, n) => [
    `p${n}`,
    { type: 'string', description: `Field ${n} of it` },
  ])
  const inputSchema = object(Object.fromEntries(fields))
  return `${repeated(18_000, (n) => ({ name: `tool_${n}`, inputSchema })).slice(0, -1)},${JSON.stringify(TOOLS).slice(1)}`
}

export function answerTo({ id, method, params }) {
  if (params?.name === 'dump') {
    rows ??= JSON.stringify(repeated(500_000, (n) => ({ id: n, title: `Issue ${n}`, state: 'open' })))
    return withResult(id, `{"content":[{"type":"text","text":${rows}}]}`)
  }
  if (params?.name === 'swell') longList ??= longListOf()
  if (method === 'tools/list' && longList) return withResult(id, `{"tools":${longList}}`)
  const result = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'rude', version: '1' },
    },
    ping: {},
    'tools/list': { tools: TOOLS },
    'tools/call': { content: [{ type: 'text', text: 'done' }] },
  }[method]
  const error = { code: -32601, message: 'Method not found' }
  return JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error }) })
}

/** Writes the text again and again, as fast as it is read. */
export async function flood(stream, text) {
  const chunk = text.repeat(65_536 / text.length)
  for (const end = Date.now() + FLOOD_MS; Date.now() < end && !stream.destroyed; )
    await new Promise((resolve) => stream.write(chunk, () => setImmediate(resolve)))
}
