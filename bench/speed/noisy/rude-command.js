// An MCP server over stdio that floods its output, or stops reading its input.
import { createInterface } from 'node:readline'
import { answerTo, FLOODS, flood } from './rude-server.js'

const input = createInterface({ input: process.stdin }).on('close', () => process.exit())
input.on('line', async (line) => {
  const message = JSON.parse(line)
  if (!message.method || message.id === undefined) return
  const { name, arguments: { kind } = {} } = message.params ?? {}
  if (name === 'flood' && kind === 'stderr') await flood(process.stderr, 'warning: tick\n')
  else if (name === 'flood') await flood(process.stdout, `${FLOODS[kind](message)}\n`)
  if (name === 'deafen') {
    input.pause()
    setTimeout(() => process.exit(), 15_000)
  }
  console.log(answerTo(message))
  if (name === 'swell') console.log(FLOODS.changes())
})
