import { performance } from 'node:perf_hooks'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { TurnQueue } from './turn-queue.ts'

/** Time passes only when a step says what it costs. */
let now
beforeEach(() => {
  now = performance.now()
  vi.spyOn(performance, 'now').mockImplementation(() => now)
})
afterEach(() => vi.restoreAllMocks())

function stepsOf(name, count, costMs, order, { share = 1, afterEachStep = () => {} } = {}) {
  const queue = new TurnQueue(share)
  const step = async () => {
    await queue.wait()
    now += costMs
    order.push(name)
    afterEachStep()
  }
  return Promise.all(Array.from({ length: count }, step))
}

test('cheap steps that come later go ahead of a long line of costly ones', async () => {
  const order = []
  let cheap
  const afterEachStep = () => {
    if (order.length === 2) cheap = stepsOf('c', 5, 1, order)
  }
  await stepsOf('H', 6, 50, order, { afterEachStep })
  await cheap
  expect(order.join('')).toBe('HHcccccHHHH')
})

test('two busy users get the same time, not the same number of steps', async () => {
  const order = []
  await Promise.all([stepsOf('H', 3, 30, order), stepsOf('l', 9, 11, order)])
  expect(order.join('')).toBe('HlllHlllHlll')
})

test('a user with a small share gets that much of the time', async () => {
  const order = []
  await Promise.all([stepsOf('s', 2, 10, order, { share: 0.25 }), stepsOf('K', 8, 11, order)])
  expect(order.join('')).toBe('sKKKKsKKKK')
})
