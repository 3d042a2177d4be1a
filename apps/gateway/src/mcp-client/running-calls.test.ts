import { expect, test } from 'vitest'
import { RunningCalls } from './running-calls.ts'

test('a stream belongs to its caller only while the call runs', async () => {
  const calls = new RunningCalls()
  const callerOf = await calls.run('key', async (headers) => {
    const ofCall = calls.takeCaller(new Headers(headers))
    expect([ofCall(), calls.takeCaller(new Headers())()]).toEqual(['key', undefined])
    return ofCall
  })
  expect(callerOf()).toBeUndefined()
})
