import { expect, test } from 'vitest'
import { Authenticator } from './authenticator.ts'
import { RevokedTokenError } from './token-verifier.ts'

test('a key that is in constant use is refused within a second of its revocation', async () => {
  let now = 1000
  const clock = { now: () => now, monotonic: { now: () => now } }
  const stored = { id: 'k', name: 'k', admin: false, scope: {}, expiresAt: null, revokedAt: null }
  const authenticator = new Authenticator({ byHash: async () => ({ ...stored }) }, { noAuth: false }, clock)
  const isAccepted = async () => {
    // The cache reads the clock at most once in a real millisecond.
    await new Promise((resolve) => setTimeout(resolve, 2))
    return authenticator.authenticate('Bearer tp_key').then(Boolean, () => false)
  }

  expect(await isAccepted()).toBe(true)
  stored.revokedAt = now
  const answers = []
  for (let step = 0; step < 10; step++) {
    now += 100
    answers.push(await isAccepted())
  }
  expect([answers[0], answers.at(-1)]).toEqual([true, false])
  await expect(authenticator.authenticate('Bearer tp_key')).rejects.toThrow(RevokedTokenError)
})
