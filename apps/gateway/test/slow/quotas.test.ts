import { expect, test } from 'vitest'
import { inParallel, newKey, twoSources } from '../harness/hosting.ts'
import { asChildProcess } from '../harness/sandbox.ts'

const call = (gateway, key) => gateway.mcp('/mcp', { key }).call('orchard_list_trees')
const admitted = (results) => results.filter((result) => !result.isError).length

test('hourly and daily quotas outlive a crash', async () => {
  const { box } = await twoSources({}, asChildProcess())
  const first = await box.serve()
  const keys = [
    await newKey(first, 'hourly', { rate: '3/hour' }),
    await newKey(first, 'daily', { rate: '3/day' }),
  ]
  for (const key of keys) await inParallel(2, 2, () => call(first, key))
  first.child.kill('SIGKILL')
  const second = await box.serve()
  for (const key of keys) expect(admitted(await inParallel(5, 5, () => call(second, key)))).toBe(1)
})
