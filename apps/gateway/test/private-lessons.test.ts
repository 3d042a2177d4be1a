/** One caller's words stay that caller's, and go when its key does. */
import { expect, test } from 'vitest'
import { eventually, newKey, sql, twoSources } from './harness/hosting.ts'

/** The tests read the database's file. */
const ON_SQLITE = { TOOLPRISM_DATABASE_URL: '' }
const STORED_WORDS = 'select words from lessons union all select words from searches'

async function team(...names) {
  const { box } = await twoSources(ON_SQLITE)
  const server = await box.serve()
  const callers = []
  for (const name of names) {
    const client = server.mcp('/mcp/agent', { key: await newKey(server, name) })
    callers.push({
      search: (query) => client.json('search_tools', { query }),
      async teach(word) {
        await client.call('search_tools', { query: `crates ${word}` })
        await client.call('orchard_list_crates')
      },
    })
  }
  const finds = (caller, word) => async () => {
    await box.clock.advance(1000)
    return (await caller.search(word)).results.length > 0
  }
  return { box, server, callers, finds }
}

test('a word counts for others only while three keys have taught it', async () => {
  const { box, callers, finds } = await team('ann', 'bo', 'cy', 'outsider')
  const [ann, bo, cy, outsider] = callers
  const before = await outsider.search('initech')
  for (const caller of [ann, bo]) {
    await caller.teach('initech')
    await eventually(finds(caller, 'initech')).toBe(true)
  }
  expect(await outsider.search('initech')).toEqual(before)
  await cy.teach('initech')
  await eventually(finds(outsider, 'initech')).toBe(true)
  await box.ok(['key', 'revoke', 'cy'])
  await eventually(finds(outsider, 'initech')).toBe(false)
})

test.each([
  'key revoke ann',
  'learned reset --key ann',
  'learned reset --tool orchard_list_crates',
  'learned reset',
])('"%s" deletes the stored queries, and those that are not yet written', async (command) => {
  const { box, server, callers } = await team('ann', 'bo')
  const [ann, bo] = callers
  await bo.search('boats')
  await ann.teach('initech')
  await eventually(() => box.json(['learned', 'list'])).toHaveLength(1)
  await ann.teach('globex')
  await box.ok(command.split(' '))
  await server.stop()
  expect(sql(box, STORED_WORDS)).toEqual(command === 'learned reset' ? [] : [{ words: 'boats' }])
})
