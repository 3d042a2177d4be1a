import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { rotatingOAuth } from '../harness/rotating-oauth.ts'
import { sandbox } from '../harness/sandbox.ts'

test("a gateway that stops ends an import's thread only once its token is saved", async () => {
  const box = sandbox()
  const { spent, holdNext } = await rotatingOAuth(box)
  const held = holdNext()
  await box.ok(['configure', 'shop', '--refresh', '1s'])
  const server = await box.built.serve()
  const answer = await held
  const stopped = server.stop()
  // Longer than the time that imports are given.
  await sleep(3000)
  answer()
  expect(await stopped).toBe(0)
  await box.ok(['call', 'shop_list'])
  expect(spent).toEqual(['refresh-0', 'refresh-1'])
})

test('the lease of a process that was killed is taken over', async () => {
  const box = sandbox()
  const { spent, holdNext } = await rotatingOAuth(box)
  const held = holdNext()
  const killed = box.built.start(['call', 'shop_list'])
  await held
  killed.kill()
  await killed.exited
  const { stderr } = await box.clock.advanceUntil(box.run(['call', 'shop_list', '--timeout', '60s']))
  expect([stderr, spent.length]).toEqual([expect.stringContaining('invalid_grant'), 2])
})
