import { connect } from 'node:net'
import { expect, test } from 'vitest'
import { eventually, twoSources } from './harness/hosting.ts'

test('when a client leaves, each of its pipelined calls is cancelled and logged once', async () => {
  const { box, upstream } = await twoSources()
  upstream.handle = () => {}
  const server = await box.built.serve(['--timeout', '5m'])
  const params = { name: 'orchard_list_trees' }
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })
  const { host, hostname, port } = new URL(server.url)
  const request = [
    'POST /mcp HTTP/1.1',
    `host: ${host}`,
    `authorization: Bearer ${server.key}`,
    'accept: application/json, text/event-stream',
    'content-type: application/json',
    `content-length: ${body.length}`,
    '',
    body,
  ].join('\r\n')
  const socket = connect(Number(port), hostname)
  socket.write(request.repeat(3))
  await eventually(() => upstream.requests.length).toBe(3)
  socket.destroy()

  await eventually(() => upstream.requests.map(({ closed }) => closed)).toEqual([true, true, true])
  expect(await server.stop()).toBe(0)
  expect(server.output.stderr.match(/"status":499/g)).toHaveLength(3)
})
