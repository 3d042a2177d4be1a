import fc from 'fast-check'
import { expect, test } from 'vitest'
import { InFlight } from './in-flight.ts'

test('it has the same entries as a Map, in the same order, across many copies', () => {
  const step = fc.tuple(fc.constantFrom('set', 'delete'), fc.nat(20))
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
