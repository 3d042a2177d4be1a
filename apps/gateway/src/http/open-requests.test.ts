import { EventEmitter } from 'node:events'
import { setImmediate as nextTurn } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { RevokedTokenError } from '../auth/token-verifier.ts'
import { OpenRequests } from './open-requests.ts'

const caller = { principal: { id: 'key' } }
const authenticator = {
  async authenticate(token) {
    if (token === 'revoked') throw new RevokedTokenError('unauthorized', 'The key is revoked.')
    return caller
  },
}
const clock = { schedule: (_ms, work) => work() }

class OpenResponse extends EventEmitter {
  socket = new EventEmitter()
  req = { socket: this.socket }
  cuts = 0
  destroy() {
    this.cuts++
    this.emit('close')
  }
}

test('a revocation cuts the open requests of its token once, in whatever order others have ended', async () => {
  const request = fc.record({
    token: fc.constantFrom('revoked', 'valid'),
    endsAt: fc.option(fc.nat(), { freq: 2 }),
  })
  const property = fc.asyncProperty(fc.array(request), async (requests) => {
    const errors = []
    const open = new OpenRequests(
      authenticator,
      clock,
      (error) => errors.push(error),
      () => {},
    )
    const all = requests.map((each) => ({ ...each, response: new OpenResponse() }))
    for (const { response, token } of all) open.add(response, token, caller)
    const ended = all.filter(({ endsAt }) => endsAt !== null).sort((a, b) => a.endsAt - b.endsAt)
    for (const { response } of ended) response.emit('close')
    for (let check = 0; check < 2; check++) {
      open.checkAll()
      await nextTurn()
    }
    const expected = all.map(({ token, endsAt }) => (token === 'revoked' && endsAt === null ? 1 : 0))
    expect(all.map(({ response }) => response.cuts)).toEqual(expected)
    expect(errors).toEqual([])
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})

test('a pipelined request is forgotten when its connection ends before its turn', () => {
  const checked = []
  const counting = { authenticate: async (token) => checked.push(token) && caller }
  const open = new OpenRequests(counting, clock, expect.unreachable, expect.unreachable)
  const [waiting, left] = [0, 1].map(() => Object.assign(new OpenResponse(), { socket: null }))
  open.add(waiting, 'waiting', caller)
  open.add(left, 'left', caller)
  left.req.socket.emit('close')
  open.checkAll()
  expect(checked).toEqual(['waiting'])
})
