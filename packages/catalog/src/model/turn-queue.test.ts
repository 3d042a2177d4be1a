import { performance } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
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

test("when the loop turns slowly, all of a light user's steps run in one turn, between another user's", async () => {
  const order = []
  const markTurn = () => {
    order.push('|')
    timer = setImmediate(markTurn)
  }
  let timer = setImmediate(markTurn)
  await Promise.all([stepsOf('H', 2, 1, order), stepsOf('l', 10, 0.25, order)])
  clearImmediate(timer)
  expect(order.join('').split('|')).toContainEqual(expect.stringMatching(/^Hl+Hl+$/))
  expect(
    order
      .join('')
      .split('|')
      .filter(Boolean)
      .map((turn) => turn.length),
  ).toEqual([12])
})

test('a light user that was alone does not wait for the burst of a newcomer', async () => {
  const light = new TurnQueue()
  for (let step = 0; step < 100; step++) {
    await light.wait()
    now += 1
    await sleep(0)
    now += 19
  }
  const order = []
  await Promise.all([stepsOf('H', 10, 5, order), light.wait().then(() => order.push('l'))])
  expect(order.indexOf('l')).toBeLessThan(2)
})
