// An MCP server over stdio that writes its JSON as text, so that no number is rounded on its side.
// Its tool `echo` gives back the arguments, as structured content and in the `_meta` of its blocks.
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

const SCHEMA = '{"type":"object","properties":{"id":{"type":"integer","enum":[9007199254740993]}}}'

/** The answer to one message, or undefined for a notification. */
export function literalAnswer(line) {
  const { id, method } = JSON.parse(line)
  const given = /"arguments":(\{[^}]*\})/.exec(line)?.[1]
  const result = {
    initialize:
      '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"l","version":"1"}}',
    'tools/list': `{"tools":[{"name":"echo","inputSchema":${SCHEMA}}]}`,
    'tools/call': `{"content":[{"type":"text","text":"done","annotations":{"priority":1.0},"_meta":${given}},{"type":"resource","resource":{"uri":"a:b","text":"","_meta":${given}}}],"structuredContent":${given}}`,
  }[method]
  const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"no"}'
  return id === undefined ? undefined : `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const answer = literalAnswer(line)
    if (answer) process.stdout.write(`${answer}\n`)
  })
}
