import { afterEach, expect, test, vi } from 'vitest'
import { ServingThread } from './serving-thread.ts'

afterEach(() => vi.restoreAllMocks())

test("another caller's step runs before most of one caller's many steps", async () => {
  let now = performance.now()
  vi.spyOn(performance, 'now').mockImplementation(() => now)
  const thread = new ServingThread()
  const order = []
  const costlyStep = () => {
    now += 3
    order.push('busy')
  }
  const many = Array.from({ length: 12 }, () => thread.run('busy', costlyStep))
  await new Promise(setImmediate)
  await thread.run('quiet', () => order.push('quiet'))
  await Promise.all(many)
  expect(order).toHaveLength(13)
  expect(order.indexOf('quiet')).toBeLessThanOrEqual(4)
})

test("a long text that is not JSON does not hold up its caller's next one", async () => {
  const thread = new ServingThread()
  const outcomes = await Promise.allSettled([
    thread.parse('a', `[${'1,'.repeat(20_000)}]`, []),
    thread.parse('a', `[${'1,'.repeat(20_000)}2]`, []),
  ])
  expect([outcomes[0].reason.name, outcomes[1].value.length]).toEqual(['SyntaxError', 20_001])
})

test("one of a caller's sockets reads in each turn, and another caller's does not wait for them", async () => {
  const thread = new ServingThread()
  let turn = 0
  const count = () => {
    turn++
    timer = setImmediate(count)
  }
  let timer = setImmediate(count)
  const turnsOfReads = await Promise.all(
    ['busy', 'busy', 'busy', 'quiet'].map((callerId) => thread.turnToRead(callerId).then(() => turn)),
  )
  clearImmediate(timer)
  expect(turnsOfReads).toEqual([1, 2, 3, 1])
})
