/** Changes to a catalog that are cut short: by a shutdown, and by kill -9. */
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { manyOperations, ORCHARD } from '../harness/documents.ts'
import { eventually } from '../harness/hosting.ts'
import { faultyServer } from '../harness/mcp-servers.ts'
import { asChildProcess, sandbox } from '../harness/sandbox.ts'
import { sendJson, standIn } from '../harness/stand-in.ts'

test('a download that hangs holds up neither the refresh of a server nor the shutdown', async () => {
  const box = sandbox({}, asChildProcess())
  const [host, server] = [
    await standIn((_, response) => sendJson(response, ORCHARD)),
    faultyServer(box, 'server'),
  ]
  await box.ok(['import', '--name', 'mine', ...server.commandLine])
  await box.ok(['import', `${host.url}/orchard.json`, '--refresh', '1s'])
  host.handle = () => {}
  // Left to itself, the download would outlast this test.
  const gateway = await box.serve(['--timeout', '10min'])
  await eventually(() => host.requests).toHaveLength(2)
  server.set('more', 'fresh')
  expect(await gateway.api('POST', '/sources/mine/refresh')).toMatchObject({ added: 1 })
  expect([await gateway.stop(), server.running()]).toEqual([0, []])
})

test('kill -9 at any moment of an import leaves a whole revision', async () => {
  const box = sandbox({}, asChildProcess())
  const sources = ['a', 'b', 'c']
  // Each round has tools of its own, so that none of its writes was done by an earlier one.
  const filesOf = (round) => sources.map((name) => box.write(`${name}.json`, manyOperations(300, round * 10)))
  const began = Date.now()
  await box.ok(['import', ...filesOf(0)])
  let span = Date.now() - began
  const gateway = await box.serve()
  const whole = (round) =>
    sources.flatMap((name) =>
      Array.from({ length: 300 }, (_, n) => `${name}_get_item_${String(round * 10 + n).padStart(4, '0')}`),
    )
  let [landed, lost] = [0, 0]
  // The kill closes in on the moment of publishing, from both sides.
  for (let round = 1, step = span / 3; round <= 10; round++, step *= 0.75) {
    const { child, exited } = box.start(['import', ...filesOf(round)])
    await Promise.race([sleep(span * 0.7), exited])
    child.kill('SIGKILL')
    await exited
    const { revisions } = await gateway.api('GET', '/history')
    const hasLanded = revisions.length > round - lost
    if (hasLanded) landed = round
    else lost++
    span += hasLanded ? -step : step
    await eventually(() => gateway.mcp().names()).toEqual(whole(landed))
  }
  expect(lost).toBeGreaterThan(0)
  expect(await box.json(['import', ...filesOf(10)])).toMatchObject({ failures: [] })
  await eventually(() => gateway.mcp().names()).toEqual(whole(10))
}, 180_000)
