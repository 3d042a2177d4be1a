// An MCP server whose tool `answer` sends the JSON text that it is given, with each `PAD` grown to `pad` characters.
// What stands between `<` and `>` is repeated `times` times.
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

/** The answer to one message, or undefined for a notification. */
export function sizedAnswer(line) {
  const { id, method, params } = JSON.parse(line)
  const { outcome = '', pad = 0, times = 1 } = params?.arguments ?? {}
  const info = '"capabilities":{"tools":{}},"serverInfo":{"name":"sized","version":"1"}'
  const tool = { name: 'answer', description: 'Long. '.repeat(50_000), inputSchema: { type: 'object' } }
  const member = {
    initialize: () => `"result":{"protocolVersion":"2025-06-18",${info}}`,
    'tools/list': () => `"result":${JSON.stringify({ tools: [tool] })}`,
    'tools/call': () =>
      outcome
        .replaceAll('PAD', 'x'.repeat(pad))
        .replace(/<(.*)>/, (_, item) => Array(times).fill(item).join()),
  }[method]?.()
  if (id === undefined) return undefined
  return `{${member ?? '"error":{"code":-32601,"message":"no"}'},"jsonrpc":"2.0","id":${JSON.stringify(id)}}`
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const answer = sizedAnswer(line)
    if (answer) process.stdout.write(`${answer}\n`)
  })
}
