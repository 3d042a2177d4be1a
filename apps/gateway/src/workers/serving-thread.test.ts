import { expect, test } from 'vitest'
import { ServingThread } from './serving-thread.ts'

test("another caller's step runs before most of one caller's many steps", async () => {
  const thread = new ServingThread()
  const order = []
  const many = Array.from({ length: 12 }, () => thread.turnFor('busy', 5).then(() => order.push('busy')))
  await new Promise(setImmediate)
  await thread.run('quiet', () => order.push('quiet'))
  await Promise.all(many)
  expect(order).toHaveLength(13)
  expect(order.indexOf('quiet')).toBeLessThanOrEqual(4)
})

test('a step that fails while its caller rests does not hold up the next', async () => {
  const thread = new ServingThread()
  await thread.turnFor('a', 10)
  const outcomes = await Promise.allSettled([
    thread.parse('a', `[${'1,'.repeat(20_000)}]`, []),
    thread.parse('a', `[${'1,'.repeat(20_000)}2]`, []),
  ])
  expect([outcomes[0].reason.name, outcomes[1].value.length]).toEqual(['SyntaxError', 20_001])
})
