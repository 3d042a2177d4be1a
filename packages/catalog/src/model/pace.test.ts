import { expect, test } from 'vitest'
import { pace } from './pace.ts'

test('long work ends at the step after its caller has left', async () => {
  const caller = new AbortController()
  const yieldNow = pace(caller.signal)
  await yieldNow()
  caller.abort()
  await expect(yieldNow()).rejects.toThrow('cancelled')
})
