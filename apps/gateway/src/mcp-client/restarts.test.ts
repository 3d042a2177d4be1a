import { expect, test } from 'vitest'
import { Restarts } from './restarts.ts'

test('old generations are forgotten, and one that is still stored never is', async () => {
  const stored = new Map([['quiet', 'only']])
  const restarted = { quiet: 0, busy: 0 }
  const restarts = new Restarts({ generations: async () => stored }, { restart: (name) => restarted[name]++ })
  const follow = () => restarts.follow({ sources: new Map([['quiet', { location: { type: 'mcp' } }]]) })
  for (let generation = 0; generation < 20_000; generation++) {
    stored.set('busy', String(generation))
    await follow()
  }
  expect(restarted).toEqual({ quiet: 1, busy: 20_000 })
  stored.set('busy', '0')
  await follow()
  expect(restarted).toEqual({ quiet: 1, busy: 20_001 })
})
