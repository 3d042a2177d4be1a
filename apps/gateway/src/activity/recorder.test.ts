import { CatalogSearch, systemClock } from '@toolprism/catalog'
import { expect, test, vi } from 'vitest'
import { testStore } from '../../../../packages/catalog/src/store/test-database.ts'
import { localCaller } from '../auth/principal.ts'
import { Learner } from './learner.ts'
import { Recorder } from './recorder.ts'

const CONTEXT = {
  caller: localCaller('ada'),
  client: { name: 'test' },
  address: { path: '/mcp' },
  requestId: 'r',
}

/** The same operations, of which one fails the first time. */
function failingOnce(operations, failing) {
  const flaky = vi.fn(operations[failing]).mockRejectedValueOnce(new Error('The database is away.'))
  return new Proxy(operations, { get: (target, name) => (name === failing ? flaky : target[name]) })
}

test.each(['addPageReads', 'addSearches', 'openSearches', 'learnFrom', 'closeSearches'])(
  'nothing is lost or counted twice when %s fails',
  async (failing) => {
    const { activity, learning } = await testStore()
    const [flakyActivity, flakyLearning] = [activity, learning].map((part) => failingOnce(part, failing))
    const learner = new Learner(flakyLearning, new CatalogSearch(), systemClock)
    const recorder = new Recorder(flakyActivity, learner, { logArguments: false }, systemClock, () => {})
    recorder.listed(CONTEXT, false)
    learner.searched('ada', 'plant fig', ['plant'])
    learner.searched('ada', 'launch rocket', [])
    learner.succeeded({ principalId: 'ada', tool: 'plant', at: Date.now() })

    await expect(recorder.flush(true)).rejects.toThrow('away')
    recorder.listed(CONTEXT, true)
    await recorder.flush(true)
    await recorder.flush(true)
    expect(await activity.pageReads()).toMatchObject([{ firstPages: 1, laterPages: 1 }])
    expect(await learning.lessons()).toMatchObject([{ tool: 'plant', words: 'plant fig' }])
    expect(await learning.openSearches(0, 9)).toMatchObject([{ words: 'launch rocket' }])
  },
)

test('of long arguments, only the start is looked at and logged', async () => {
  const { activity } = await testStore()
  const recorder = new Recorder(activity, undefined, { logArguments: true }, systemClock, () => {})
  let reads = 0
  const items = new Proxy(Array(1_000_000).fill(7), {
    get(target, key) {
      reads++
      return target[key]
    },
  })
  recorder.start(CONTEXT, { name: 't', family: 'f', given: { token: 'hush', items } }).end('ok')
  await recorder.flush()
  const [call] = await activity.calls({}, 1)
  expect(call.arguments).toBe(`{"token":"[redacted]","items":[${'7,'.repeat(2000)}`.slice(0, 4000))
  expect(reads).toBeLessThan(10_000)
})
