// A bare proxy in front of a command. It parses each message, changes its id and writes it again. It checks nothing.
// Usage: node stdio-floor.js PORT COMMAND...
import { spawn } from 'node:child_process'
import { createServer } from 'node:http'
import { createInterface } from 'node:readline'

const [port, command, ...args] = process.argv.slice(2)
const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] })
/** By the id that the command sees. */
const waiting = new Map()
let lastId = 0

createInterface({ input: child.stdout }).on('line', (line) => {
  const answer = JSON.parse(line)
  const { id, response } = waiting.get(answer.id)
  waiting.delete(answer.id)
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ ...answer, id }))
})

function forward(message, response) {
  if (message.id === undefined) return response.writeHead(202).end()
  waiting.set(++lastId, { id: message.id, response })
  // As in the gateway, the requests of one turn of the event loop go out together.
  if (!child.stdin.writableCorked) {
    child.stdin.cork()
    setImmediate(() => child.stdin.uncork())
  }
  child.stdin.write(`${JSON.stringify({ ...message, id: lastId })}\n`)
}

createServer((request, response) => {
  let body = ''
  request.setEncoding('utf8').on('data', (text) => {
    body += text
  })
  request.on('end', () => forward(JSON.parse(body), response))
}).listen(Number(port), '127.0.0.1')
