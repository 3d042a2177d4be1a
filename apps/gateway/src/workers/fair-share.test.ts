import fc from 'fast-check'
import { expect, test } from 'vitest'
import { FairShare, stepFor } from './fair-share.ts'

const shareOf = (total, reservedPart, maxWaiting = 100) =>
  new FairShare({ total, reservedPart, maxWaiting, name: 'a turn (--turns)' })

function ask(share, callerId, amount = 1, signal = undefined) {
  const room = share.roomFor(callerId)
  return Object.assign(room, { outcome: room.take(amount, signal).catch((error) => error.message) })
}
const askOften = (share, callerId, count) => Array.from({ length: count }, () => ask(share, callerId))
const held = (rooms) => rooms.reduce((sum, room) => sum + room.size, 0)

test.each([
  [64, 1 / 4, 48],
  [4, 1 / 4, 3],
  [2, 1 / 2, 1],
  [3, 1 / 2, 2],
])('of %i with a reserve of %f, one caller gets %i, and the next does not wait', (total, reserve, most) => {
  const share = shareOf(total, reserve)
  const rooms = askOften(share, 'greedy', 70)
  expect([held(rooms), ask(share, 'quiet').size]).toEqual([most, 1])
  for (const room of rooms) room.close()
})

test('a single turn goes round the callers, however long the line of one is', () => {
  const share = shareOf(1, 1 / 4)
  const rooms = ['a', 'a', 'a', 'a', 'b', 'b', 'c'].map((id) => Object.assign(ask(share, id), { id }))
  const served = rooms.map(() => {
    const room = rooms.find(({ size }) => size > 0)
    room.close()
    return room.id
  })
  expect(served.join('')).toBe('abcabaa')
})

test('an overdraft holds up only its caller, and a small amount fits even when all is taken', () => {
  const share = new FairShare({ total: 100, reservedPart: 1 / 2, allowance: 2, maxWaiting: 9, name: 'bytes' })
  share.roomFor('greedy').resize(500)
  const fits = (callerId, amount) => share.roomFor(callerId).tryTake(amount)
  expect([fits('greedy', 1), fits('b', 50), fits('c', 3), fits('c', 2), fits('c', 1)]).toEqual([
    false,
    true,
    false,
    true,
    false,
  ])
})

test('a wait ends with its signal, its time or a full line, and then holds nothing', async () => {
  const share = shareOf(1, 0, 2)
  const first = ask(share, 'a')
  const leaving = new AbortController()
  const left = ask(share, 'a', 1, leaving.signal)
  const late = share.roomFor('a').take(1, undefined, 1)
  expect(await ask(share, 'a').outcome).toMatch(/2 requests \(--max-waiting\).*--turns/)
  leaving.abort()
  expect(await left.outcome).toContain('cancelled')
  await expect(late).rejects.toThrow(/--turns.*--timeout/)
  first.close()
  expect(ask(share, 'b').size).toBe(1)
})

test('no more than the total is held, and everyone is served in the end', () => {
  const asks = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 1, max: 50 })), {
    size: 'medium',
  })
  fc.assert(
    fc.property(asks, fc.infiniteStream(fc.nat()), (all, choices) => {
      const share = shareOf(100, 1 / 2, 1000)
      const rooms = all.map(([id, amount]) => ask(share, id, amount))
      for (let left = rooms.length; left > 0; left--) {
        const holders = rooms.filter(({ size }) => size > 0)
        expect(held(holders)).toBeLessThanOrEqual(100)
        holders[choices.next().value % holders.length].close()
      }
    }),
    { seed: 20_260_728, numRuns: 50 },
  )
})

const memoryOf = (total, allowance) =>
  new FairShare({ total, reservedPart: 1 / 2, allowance, maxWaiting: 1000, name: 'bytes' })

test("a small amount passes its caller's large ones that wait, and a large one does not", () => {
  const share = memoryOf(256, 4)
  const rooms = [100, 32, 5, 1, 0].map((amount) => ask(share, 'a', amount))
  expect(rooms.map((room) => room.isWaiting)).toEqual([false, true, true, false, false])
  for (const room of rooms) room.close()
})

test('a room keeps what it holds when more does not fit', () => {
  const share = memoryOf(100, 0)
  const [room] = [ask(share, 'a', 10), ask(share, 'a', 30)]
  expect([room.tryTake(30), room.size, room.tryTake(20), room.size]).toEqual([false, 10, true, 20])
})

test.each([
  [0, 64],
  [4, 64 + 32 + 20 * 4],
])('with an allowance of %i, rooms that all grow all finish, and hold %i at most', (allowance, most) => {
  const bodies = fc.array(fc.tuple(fc.nat(19), fc.integer({ min: 1, max: 32 })), { size: 'medium' })
  fc.assert(
    fc.property(bodies, fc.infiniteStream(fc.nat()), (all, choices) => {
      const share = memoryOf(64, allowance)
      let open = all.map(([id, length]) => Object.assign(share.roomFor(`key${id}`), { length }))
      while (open.length > 0) {
        const running = open.filter((room) => !room.isWaiting)
        const room = running[choices.next().value % running.length]
        if (room.size < room.length) void room.take(stepFor(room.size + 1, 32))
        else {
          room.close()
          open = open.filter((other) => other !== room)
        }
        if (held(open) > most) return false
      }
      return true
    }),
    { seed: 20_260_728, numRuns: 30 },
  )
})
