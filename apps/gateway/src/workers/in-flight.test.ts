import fc from 'fast-check'
import { expect, test } from 'vitest'
import { InFlight } from './in-flight.ts'

test('it has the same entries as a Map, in the same order, across many copies', () => {
  const change = fc.oneof({ arbitrary: fc.constantFrom('set', 'delete'), weight: 100 }, fc.constant('clear'))
  const step = fc.tuple(change, fc.nat(20))
  const property = fc.property(fc.array(step, { minLength: 600, maxLength: 900 }), (steps) => {
    const [inFlight, map] = [new InFlight(), new Map()]
    for (const [value, [change, key]] of steps.entries()) {
      inFlight[change](key, value)
      map[change](key, value)
      expect([inFlight.get(key), inFlight.values()]).toEqual([map.get(key), [...map.values()]])
    }
  })
  fc.assert(property, { seed: 1, numRuns: 5 })
})

test('it replaces its table regularly, also in a loop that deletes each entry', () => {
  const inFlight = new InFlight()
  const keys = Array.from({ length: 1000 }, (_, key) => key)
  for (const key of keys) inFlight.set(key, key)
  const tables = new Set()
  const seen = []
  for (const key of inFlight.values()) {
    inFlight.delete(key)
    seen.push(key)
    tables.add(inFlight.map)
  }
  expect([seen, inFlight.values()]).toEqual([keys, []])
  expect(tables.size).toBeGreaterThan(2)
  expect(tables.size).toBeLessThan(10)
})
