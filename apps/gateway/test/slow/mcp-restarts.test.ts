/** Commands as sources, where the gateway must wait in real time: for backoff, a ping or a process to end. */
import { expect, test } from 'vitest'
import { eventually } from '../harness/hosting.ts'
import { commandGateway, faultyServer, isRunning } from '../harness/mcp-servers.ts'
import { sandbox } from '../harness/sandbox.ts'

const builtGateway = (settings = {}) => commandGateway({ isBuilt: true, settings })

test('a server that dies soon after each start is restarted ever more slowly', async () => {
  const { server, mcp } = await builtGateway()
  server.set('fault', 'brief')
  await mcp.call('mine_crash')
  await eventually(() => server.starts().length).toBeGreaterThanOrEqual(7)
  const [fifth, sixth] = server.starts().slice(5)
  expect(sixth.at - fifth.at).toBeGreaterThanOrEqual(4000)
})

test('a server that hangs times out and is replaced', async () => {
  const { server, mcp, pid } = await builtGateway({ timeout: '3s' })
  await eventually(pid).toBeGreaterThan(0)
  const first = await pid()
  expect((await mcp.call('mine_freeze')).text).toContain('timed out')
  await eventually(() => isRunning(first)).toBe(false)
  await eventually(pid).toBeGreaterThan(0)
  expect([await pid()]).toEqual(server.running())
})

test('shutdown leaves no process, not even one that ignores signals or one that it started', async () => {
  const box = sandbox()
  const plain = faultyServer(box, 'plain')
  await box.ok(['import', '--name', 'plain', ...plain.commandLine])
  const { server, gateway, mcp, pid } = await commandGateway({ box, isBuilt: true })
  server.set('fault', 'stubborn')
  await Promise.all([pid(), mcp.call('plain_pid')])
  const running = () => [...server.running(), ...plain.running()]
  expect(running()).toHaveLength(3)
  expect(await gateway.stop()).toBe(0)
  await eventually(running).toEqual([])
})
