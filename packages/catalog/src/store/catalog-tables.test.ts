import { describe, expect, test } from 'vitest'
import { EMPTY_MANIFEST } from '../model/manifest.ts'
import { testStore } from './test-database.ts'

const revision = (id, summary = 'change') => ({ id, at: 2 ** 42, actor: 'a', summary, sources: 1, tools: 2 })
const using = (edition) => ({ ...EMPTY_MANIFEST, sources: { shop: { edition } } })
const compiled = (id, count) => ({
  id,
  edition: { title: `${id} \0 🌳` },
  definitions: '{"Tree":{}}',
  details: Array.from({ length: count }, (_, n) => ({
    name: `tool${n}`,
    listing: `"${id} ${n}"`,
    operation: `{"n":${n}}`,
  })),
})

describe('revisions', () => {
  test('of writers who want one id, exactly one publishes', async () => {
    const { revisions } = await testStore()
    expect(await revisions.latest()).toBe(0)
    const writers = ['a', 'b', 'c', 'd']
    const won = await Promise.all(writers.map((name) => revisions.publish(revision(1, name), using(name))))
    expect(won.filter(Boolean)).toHaveLength(1)
    const winner = writers[won.indexOf(true)]
    expect(await revisions.history()).toEqual([revision(1, winner)])
    expect([await revisions.latest(), await revisions.manifest(1)]).toEqual([1, using(winner)])
  })

  test('pruning tells which editions are still in use', async () => {
    const { revisions } = await testStore()
    for (const id of [8, 9, 10]) await revisions.publish(revision(id), using(`edition ${id}`))
    expect(await revisions.prune(8)).toEqual(new Set(['edition 9', 'edition 10']))
    expect((await revisions.history()).map(({ id }) => id)).toEqual([10, 9])
    expect(await revisions.manifest(8)).toBeUndefined()
  })
})

describe('editions', () => {
  test('one that two writers stage at once is whole, and is read in the order asked', async () => {
    const { editions } = await testStore()
    const big = compiled('big', 2500)
    await Promise.all([editions.stage(big), editions.stage(big), editions.stage(compiled('small', 1))])
    expect(await editions.read(['small', 'big'])).toEqual([{ title: 'small \0 🌳' }, big.edition])
    const backwards = big.details.toReversed()
    expect(await editions.listings(backwards.map(({ name }) => ({ edition: 'big', name })))).toEqual(
      backwards.map(({ listing }) => listing),
    )
    expect(await editions.operation({ edition: 'big', name: 'tool7' })).toEqual({ n: 7 })
    expect((await editions.definitions('big')).definitions).toEqual({ Tree: {} })
    expect([await editions.read([]), await editions.listings([])]).toEqual([[], []])
  })

  test('a sweep spares those in use and those just staged', async () => {
    const { editions } = await testStore()
    const listing = (edition) => editions.listings([{ edition, name: 'tool0' }])
    for (const id of ['used', 'unused']) await editions.stage(compiled(id, 2))
    await editions.sweep(new Set(), Date.now() - 3_600_000)
    expect(await listing('unused')).toEqual(['"unused 0"'])
    await editions.sweep(new Set(['used']), Date.now() + 1)
    expect(await listing('used')).toEqual(['"used 0"'])
    await expect(listing('unused')).rejects.toThrow('has just changed')
    await editions.stage(compiled('unused', 2))
    expect(await listing('unused')).toEqual(['"unused 0"'])
  })
})

test('a source has one state, the latest', async () => {
  const { sourceStates } = await testStore()
  await sourceStates.set('shop', 'has_tools')
  await sourceStates.set('shop', 'refused', 'HTTP\0 403')
  await sourceStates.set('gone', 'unreachable')
  await sourceStates.forget('gone')
  expect([...(await sourceStates.all())]).toEqual([
    ['shop', { state: 'refused', cause: 'HTTP 403', at: expect.any(Number) }],
  ])
})
