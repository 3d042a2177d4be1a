import { setImmediate } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { EMPTY_MANIFEST } from '../model/manifest.ts'
import { testStore } from './test-database.ts'

const revision = (id, summary = 'change') => ({ id, at: 2 ** 42, actor: 'a', summary, sources: 1, tools: 2 })
const using = (edition, id = 'shop@1') => ({ ...EMPTY_MANIFEST, sources: { shop: { id, edition } } })
const publish = async ({ revisions }, id, manifest, summary = undefined) =>
  revisions.publish(revision(id, summary), await revisions.encode(manifest), 2)
const compiled = (id, count) => ({
  id,
  edition: { title: `${id} \0 🌳` },
  definitions: '{"Tree":{}}',
  details: Array.from({ length: count }, (_, n) => ({
    name: `tool${n}`,
    listing: `"${id} ${n}"`,
    operation: `{"n":${n}}`,
  })),
  segments: () => [{ name: '1', version: 'one', bytes: new Uint8Array([0, 255]) }],
})

describe('revisions', () => {
  test('of writers who want one id, exactly one publishes', async () => {
    const store = await testStore()
    const { revisions } = store
    expect(await revisions.latest()).toEqual({ id: 0, at: 0 })
    const writers = ['a', 'b', 'c', 'd']
    const tries = await Promise.allSettled(writers.map((name) => publish(store, 1, using(name), name)))
    const winners = writers.filter((_, index) => tries[index].status === 'fulfilled')
    expect(await revisions.history()).toEqual(winners.map((winner) => revision(1, winner)))
    expect([await revisions.latest(), await revisions.manifest(1)]).toEqual([
      { id: 1, at: 2 ** 42 },
      using(winners[0]),
    ])
  })

  test("a source's secrets stay as long as a revision that has it, and only the newest's are listed", async () => {
    const store = await testStore()
    const { revisions, secrets } = store
    const held = async () => [(await secrets.find()).length, await secrets.sourceIds()]
    await publish(store, 1, using('e'))
    await secrets.put({
      sourceId: 'shop@1',
      scheme: 'b',
      principalId: '',
      sealed: '',
      origins: [],
      updatedAt: 1,
    })
    await publish(store, 2, EMPTY_MANIFEST)
    expect(await held()).toEqual([0, ['shop@1']])
    await publish(store, 3, using('e'))
    expect(await held()).toEqual([1, ['shop@1']])
    for (const id of [4, 5]) await publish(store, id, using('e', 'shop@4'))
    expect(await held()).toEqual([0, []])
    expect((await revisions.history()).map(({ id }) => id)).toEqual([5, 4])
    expect(await revisions.manifest(3)).toBeUndefined()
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

  test('a sweep spares those that a kept revision names, and those just staged', async () => {
    const store = await testStore()
    const { editions } = store
    const ids = ['unused', 'earlier', 'newest']
    const kept = async () => (await editions.read(ids)).map(Boolean)
    for (const [index, id] of ids.entries()) {
      await editions.stage(compiled(id, 1200))
      await publish(store, index + 1, using(id))
    }
    await editions.sweep(Date.now() - 3_600_000)
    expect(await kept()).toEqual([true, true, true])
    await editions.sweep(Date.now() + 1)
    expect(await kept()).toEqual([false, true, true])
    await expect(editions.listings([{ edition: 'unused', name: 'tool1199' }])).rejects.toThrow(
      'has just changed',
    )
    expect([await editions.areComplete(ids), await editions.areComplete(ids.slice(1))]).toEqual([false, true])
  })

  test('its segments are read only in their version, and go when it goes', async () => {
    const store = await testStore()
    const { editions, segments } = store
    const ids = ['swept', 'discarded', 'kept']
    const addresses = [...ids, 'never staged'].map((edition) => ({ edition, name: '1' }))
    const kept = async () => (await segments.read(addresses, 'one')).map(Boolean)
    for (const id of ids) await editions.stage(compiled(id, 1))
    await segments.put(addresses[3], 'one', new Uint8Array(1))
    expect(await kept()).toEqual([true, true, true, true])
    expect(await segments.read([addresses[0]], 'two')).toEqual([undefined])
    for (const id of [1, 2, 3]) await publish(store, id, using('kept'))
    await editions.discard('discarded')
    expect(await kept()).toEqual([true, false, true, false])
    await editions.sweep(Date.now() + 1)
    expect(await segments.read(addresses, 'one')).toEqual([
      undefined,
      undefined,
      Buffer.from([0, 255]),
      undefined,
    ])
  })

  test.each([0, 1, 2, 3, 5])('one that is staged again %i turns into its sweep is whole', async (turns) => {
    const store = await testStore()
    const { editions } = store
    const big = compiled('big', 2500)
    await editions.stage(big)
    for (const id of [1, 2, 3]) await publish(store, id, EMPTY_MANIFEST)
    const sweeping = editions.sweep(Date.now() + 60_000)
    for (let turn = 0; turn < turns; turn++) await setImmediate()
    await Promise.all([editions.stage(big), sweeping])
    const listings = await editions.listings(big.details.map(({ name }) => ({ edition: 'big', name })))
    expect([listings.length, await editions.areComplete(['big'])]).toEqual([2500, true])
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
