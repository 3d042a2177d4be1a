import { afterEach, describe, expect, test, vi } from 'vitest'
import { newLocation, testStore } from './test-database.ts'

afterEach(() => vi.restoreAllMocks())

const HOUR = 3_600_000
const later = (ms) => vi.spyOn(Date, 'now').mockReturnValue(Date.now() + ms)
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, n) => work(n)))

test("a key's name is taken until it is revoked", async () => {
  const { keys } = await testStore()
  const key = (id, createdAt) => ({
    ...{ id, name: 'Zoë', admin: false, scope: { families: ['shop'] }, rate: '1/s' },
    ...{ createdAt, expiresAt: Date.UTC(9999, 0), revokedAt: null },
  })
  expect([await keys.add(key('a', 1), 'hash a'), await keys.add(key('b', 2), 'hash b')]).toEqual([
    true,
    false,
  ])
  expect([await keys.byHash('hash a'), await keys.byHash('hash b')]).toEqual([key('a', 1), undefined])
  await keys.revoke('a')
  expect(await keys.add(key('b', 2), 'hash b')).toBe(true)
  expect(await keys.all()).toEqual([{ ...key('a', 1), revokedAt: expect.any(Number) }, key('b', 2)])
})

test("shared secrets and a key's own are apart, and a late renewal cannot undo a new one", async () => {
  const { secrets } = await testStore()
  const secret = (principalId, sealed) => ({
    sourceId: 's',
    scheme: 'b',
    principalId,
    sealed,
    origins: [],
    updatedAt: 1,
  })
  for (const given of [secret('', 'old'), secret('k', 'own'), secret('', 'new')]) await secrets.put(given)
  await secrets.reseal(secret('', ''), 'old', 'renewed')
  await secrets.reseal(secret('k', ''), 'own', 'renewed')
  expect(await secrets.find({ principalId: '' })).toEqual([secret('', 'new')])
  expect(await secrets.find({ principalId: 'k' })).toEqual([secret('k', 'renewed')])
  expect([
    await secrets.rebind({ sourceId: 's' }, ['https://a.test']),
    await secrets.remove({ principalId: 'k' }),
  ]).toEqual([2, 1])
  expect(await secrets.find()).toEqual([{ ...secret('', 'new'), origins: ['https://a.test'] }])
})

describe('counters', () => {
  test('admit exactly their limit over several connections', async () => {
    const location = await newLocation()
    const stores = [await testStore(location), await testStore(location), await testStore(location)]
    const counts = await times(450, (n) => stores[n % 3].counters.take('quota', 300, HOUR))
    expect(counts.filter(({ admitted }) => admitted)).toHaveLength(300)
    expect(new Set(counts.map(({ expiresAt }) => expiresAt)).size).toBe(1)
  })

  test('keep their window when a use that started earlier is counted later', async () => {
    const { counters } = await testStore()
    const first = await counters.take('quota', 2, HOUR)
    for (const admitted of [true, false]) {
      vi.spyOn(Date, 'now').mockReturnValueOnce(first.expiresAt - HOUR - 50)
      expect(await counters.take('quota', 2, HOUR)).toEqual({ admitted, expiresAt: first.expiresAt })
    }
  })

  test('start again with a new window, into which nothing old is given back', async () => {
    const { counters } = await testStore()
    const take = () => counters.take('lease', 1, HOUR)
    await counters.giveBack('lease', await take())
    const held = await take()
    await counters.prune()
    expect([held.admitted, (await take()).admitted]).toEqual([true, false])
    later(HOUR)
    expect(await take()).toEqual({ admitted: true, expiresAt: Date.now() + HOUR })
    await counters.giveBack('lease', held)
    expect((await take()).admitted).toBe(false)
  })
})

describe('sessions', () => {
  test('lose no tool when searches run at once, and stay ended', async () => {
    const { sessions } = await testStore()
    const versions = await times(8, (n) => sessions.add('s', 'k', [`tool${n}`]))
    expect(versions.sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8])
    expect(await sessions.add('s', 'k', ['tool3'])).toBeUndefined()
    for (const version of [8, 2]) await sessions.markListed('s', version)
    expect(await sessions.found('s')).toMatchObject({ tools: { length: 8 }, version: 8, listed: 8 })
    const session = { id: 's', principalId: 'k', startedAt: 1000 }
    await sessions.end(session)
    expect([await sessions.hasEnded(session), (await sessions.found('s')).tools]).toEqual([true, []])
  })

  test('stay ended when their marks are merged, which ends no newer session and none of another key', async () => {
    const { sessions } = await testStore()
    const session = (startedAt, principalId = 'k') => ({
      id: `${principalId}${startedAt}`,
      principalId,
      startedAt,
    })
    for (const startedAt of [10, 40, 20, 30]) await sessions.end(session(startedAt), 2)
    await sessions.prune()
    const asked = [session(10), session(20), session(30), session(25), session(10, 'other')]
    expect(await Promise.all(asked.map((each) => sessions.hasEnded(each)))).toEqual([
      true,
      true,
      true,
      false,
      false,
    ])
  })

  test('start empty again after a day without use', async () => {
    const { sessions } = await testStore()
    await sessions.add('s', 'k', ['old'])
    later(25 * HOUR)
    await sessions.add('s', 'k', ['new'])
    expect(await sessions.found('s')).toEqual({ tools: ['new'], version: 1, listed: 0 })
  })
})

describe('results', () => {
  const body = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))
  const result = (id, principalId, life) => ({
    id,
    principalId,
    tool: 't',
    mediaType: '',
    size: body.length,
    expiresAt: Date.now() + life,
  })

  test('keep every byte until they expire or their key ends', async () => {
    const { results } = await testStore()
    for (const id of ['a', 'b']) await results.put(result(id, id, HOUR), body, 1000)
    await results.prune()
    await results.forget('b')
    expect([await results.part('a', 0), await results.get('b')]).toEqual([body, undefined])
    later(HOUR)
    expect(await results.get('a')).toBeUndefined()
  })

  test('past the budget, the key that holds the most gives up its oldest', async () => {
    const { results } = await testStore()
    const ids = ['modest', 'greedy 1', 'greedy 2', 'greedy 3']
    for (const [n, id] of ids.entries())
      await results.put(result(id, id.slice(0, 6), HOUR + n), body, 3 * 256)
    const kept = await Promise.all(ids.map(async (id) => (await results.get(id))?.id))
    expect(kept).toEqual(['modest', undefined, 'greedy 2', 'greedy 3'])
  })

  test("one key's many small results do not push out another's", async () => {
    const { results } = await testStore()
    // Room for 2,000 results that count as 1,000 bytes each, of which the large one takes 900.
    const put = (id, key, life, size) =>
      results.put({ ...result(id, key, life), size }, body, 2_000_000, async () => {})
    await put('large', 'modest', HOUR, 900_000)
    await put('first', 'greedy', HOUR, 1)
    for (let n = 1; n <= 1100; n++) await put(`small ${n}`, 'greedy', HOUR + n, 1)
    expect([(await results.get('large'))?.id, await results.get('first')]).toEqual(['large', undefined])
  })

  test('a long one is written a part in each turn, and its parts go with it', async () => {
    const { results } = await testStore()
    const long = Buffer.alloc(600_000, 'abcdefg')
    let turns = 0
    await results.put({ ...result('a', 'a', HOUR), size: long.length }, long, 1e9, async () => void turns++)
    const parts = () => Promise.all([0, 1, 2].map((position) => results.part('a', position)))
    expect([turns, Buffer.concat(await parts()).equals(long)]).toEqual([3, true])
    later(HOUR)
    await results.prune()
    expect(await parts()).toEqual([undefined, undefined, undefined])
  })
})
