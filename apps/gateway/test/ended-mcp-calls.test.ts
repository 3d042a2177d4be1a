/** A call to an MCP source whose stream is open ends upstream too, when its client has gone or lost its key. */
import { expect, test, vi } from 'vitest'
import { follow } from './harness/rpc.ts'
import { sandbox } from './harness/sandbox.ts'
import { untidyGateway } from './harness/untidy-server.ts'

const REVISIONS = ['2026-07-28', '2025-11-25']
const PATIENTLY = { timeout: 10_000 }

/** Its server reports progress once, and never answers. */
async function stalledPond() {
  const open = new Set()
  const gate = (response, { method, params }) => {
    if (method !== 'tools/call') return false
    open.add(response.once('close', () => open.delete(response)))
    const progress = { progressToken: params._meta.progressToken, progress: 1 }
    const message = { jsonrpc: '2.0', method: 'notifications/progress', params: progress }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.write(`data: ${JSON.stringify(message)}\n\n`)
    return true
  }
  const pond = await untidyGateway({ gate })
  const expectCancelled = async () => {
    await vi.waitFor(() => expect(open.size).toBe(0), PATIENTLY)
    expect(pond.server.received('notifications/cancelled')).toHaveLength(1)
    expect(pond.server.received('tools/call')).toHaveLength(1)
  }
  return { ...pond, expectCancelled }
}

async function untilProgress(mcp, name, signal = undefined) {
  const seen = follow(await mcp.post('tools/call', { name, _meta: { progressToken: 1 } }, signal))
  await vi.waitFor(() => expect(seen.text).toContain('notifications/progress'), PATIENTLY)
  return seen
}

test.each(REVISIONS)('a %s client leaves', async (revision) => {
  const { gateway, expectCancelled } = await stalledPond()
  const leaving = new AbortController()
  await untilProgress(gateway.mcp('/mcp', { revision }), 'pond_write', leaving.signal)
  leaving.abort()
  await expectCancelled()
})

test.each(REVISIONS)("a %s client's key is revoked", async (revision) => {
  const { box, gateway, expectCancelled } = await stalledPond()
  const key = (await box.run(['key', 'create', 'bo'])).stdout.trim()
  const seen = await untilProgress(gateway.mcp('/mcp', { revision, key }), 'pond_write')
  await box.ok(['key', 'revoke', 'bo'])
  await expectCancelled()
  await vi.waitFor(() => expect(seen.ended).toBe(true), PATIENTLY)
  expect(seen.text).not.toContain('"result"')
})

test('a 2026 server, here another gateway, is told by the end of its stream', async () => {
  const { gateway: inner, expectCancelled } = await stalledPond()
  const box = sandbox()
  const source = ['--mcp', `${inner.url}/mcp`, '--header', `Authorization: Bearer ${inner.key}`]
  await box.ok(['import', '--name', 'inner', ...source])
  const leaving = new AbortController()
  await untilProgress((await box.serve()).mcp(), 'inner_pond_write', leaving.signal)
  leaving.abort()
  await expectCancelled()
})
