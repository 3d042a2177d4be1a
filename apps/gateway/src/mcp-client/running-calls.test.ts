import { expect, test } from 'vitest'
import { RunningCalls } from './running-calls.ts'

test('a stream belongs to its caller only while the call runs', async () => {
  const calls = new RunningCalls()
  const callOf = await calls.run({ callerId: 'key' }, async (headers) => {
    const ofCall = calls.callOf(new Headers(headers))
    expect([ofCall().callerId, calls.callOf(new Headers())]).toEqual(['key', undefined])
    return ofCall
  })
  expect(callOf()).toBeUndefined()
})
