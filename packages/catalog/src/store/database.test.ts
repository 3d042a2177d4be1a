import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { ToolprismError } from '../model/errors.ts'
import { openSqlite } from './sqlite.ts'
import { MIGRATIONS, newFolder, newLocation, testStore } from './test-database.ts'

/** The migrations of a later version, which has one more. */
function laterMigrations(...statements) {
  const folder = newFolder()
  cpSync(MIGRATIONS, folder, { recursive: true })
  for (const dialect of ['sqlite', 'postgres']) {
    const file = join(folder, dialect, 'meta/_journal.json')
    const journal = JSON.parse(readFileSync(file, 'utf8'))
    writeFileSync(file, JSON.stringify({ entries: [...journal.entries, { tag: 'later' }] }))
    writeFileSync(join(folder, dialect, 'later.sql'), statements.join('--> statement-breakpoint'))
  }
  return folder
}

describe('migrations', () => {
  const ADD_TABLE = 'create table later (id integer)'

  test('run once when many start at once, and all agree on a constant', async () => {
    const location = await newLocation()
    const stores = await Promise.all(Array.from({ length: 6 }, () => testStore(location)))
    const values = await Promise.all(stores.map(({ database }, n) => database.constant('name', `${n}`)))
    expect(new Set(values).size).toBe(1)
  })

  test('keep what is stored, and then the older version refuses the database', async () => {
    const location = await newLocation()
    await (await testStore(location)).database.constant('name', 'kept')
    const upgraded = await testStore(location, laterMigrations(ADD_TABLE))
    expect(await upgraded.database.constant('name', 'other')).toBe('kept')
    await expect(testStore(location)).rejects.toThrow(/written by a newer version .* Upgrade Toolprism/)
  })

  test('leave no trace when one fails halfway', async () => {
    const location = await newLocation()
    await expect(testStore(location, laterMigrations(ADD_TABLE, 'not sql'))).rejects.toThrow('syntax error')
    await testStore(location)
    await testStore(location, laterMigrations(ADD_TABLE))
  })
})

describe('filling a database from a SQLite one', () => {
  const sqliteStore = () => testStore({ file: join(newFolder(), 'from.db') })
  const addEvents = async ({ activity }, count) => {
    for (let n = 0; n < count; n++) await activity.addEvent({ actor: 'a', action: 'b', subject: `${n}` })
  }

  test('copies every row, in as many batches as it takes', async () => {
    const [from, to] = [await sqliteStore(), await testStore()]
    const result = {
      principalId: 'k',
      tool: 't',
      mediaType: '',
      size: 300_000,
      expiresAt: 2 ** 50,
    }
    const body = Buffer.alloc(result.size, Buffer.from([0, 255]))
    for (const id of 'abcde') await from.results.put({ id, ...result }, body, 1e9)
    await addEvents(from, 2600)
    await from.database.constant('name', 'copied')
    await to.database.constant('name', 'replaced')
    expect(await to.database.fillFrom(from.database)).toMatchObject({ results: 5, events: 2600, keys: 0 })
    expect(await to.results.get('e')).toMatchObject(result)
    const parts = [await to.results.part('e', 0), await to.results.part('e', 1)]
    expect(Buffer.concat(parts).equals(body)).toBe(true)
    expect(new Set((await to.activity.events(9999)).map(({ subject }) => subject)).size).toBe(2600)
    expect(await to.database.constant('name', '')).toBe('copied')
  })

  test('changes nothing in one that is not empty', async () => {
    const [from, to] = [await sqliteStore(), await testStore()]
    await from.sourceStates.set('shop', 'has_tools')
    await addEvents(to, 1)
    await to.database.constant('name', 'own')
    await expect(to.database.fillFrom(from.database)).rejects.toThrow('not empty')
    expect([(await to.sourceStates.all()).size, await to.database.constant('name', '')]).toEqual([0, 'own'])
  })
})

describe('a transaction', () => {
  test('that fails leaves nothing, and keeps what others wrote meanwhile', async () => {
    const store = await testStore()
    let outside
    const failing = store.transaction(async ({ database, secrets }) => {
      await database.set('inside', 'lost')
      await secrets.put({
        sourceId: 's',
        scheme: 'b',
        principalId: '',
        sealed: '',
        origins: [],
        updatedAt: 1,
      })
      outside = store.database.set('outside', 'kept')
      expect(await store.database.get('inside')).toBeUndefined()
      throw new ToolprismError('conflict', 'It fails.')
    })
    await expect(failing).rejects.toMatchObject({ code: 'conflict' })
    await outside
    const stored = [await store.database.get('inside'), await store.database.get('outside')]
    expect([stored, await store.secrets.find()]).toEqual([[undefined, 'kept'], []])
  })

  test('runs alone, also among several processes', async () => {
    const location = await newLocation()
    const stores = [await testStore(location), await testStore(location)]
    const increment = async ({ database }) => {
      const count = Number((await database.get('count')) ?? 0)
      await setImmediate()
      await database.set('count', String(count + 1))
    }
    await Promise.all(Array.from({ length: 20 }, (_, n) => stores[n % 2].transaction(increment)))
    expect(await stores[0].database.get('count')).toBe('20')
  })
})

test('while SQLite is locked, reads go on, and writes wait in their order', async () => {
  const file = join(newFolder(), 'locked.db')
  const { database } = await testStore({ file })
  await database.set('name', 'first')
  const other = openSqlite(file)
  other.exec('begin immediate')
  const writes = [database.set('name', 'second'), database.set('name', 'third')]
  await setImmediate()
  expect(await database.get('name')).toBe('first')
  other.close()
  await Promise.all([...writes, database.set('name', 'last')])
  expect(await database.get('name')).toBe('last')
})

test('the error of a failed query quotes none of its values', async () => {
  const { secrets } = await testStore()
  const incomplete = { sourceId: 's', scheme: 'b', principalId: '', sealed: 'hush-hush', origins: [] }
  const error = await secrets.put(incomplete).catch((thrown) => thrown)
  expect([error.code, error.message]).toEqual(['unavailable', expect.stringContaining('updated_at')])
  expect(error.message).not.toContain('hush')
})

test('a programming error keeps its stack, and is not taken for a database that is away', async () => {
  const { results, database } = await testStore()
  await expect(results.put(undefined, 100)).rejects.toMatchObject({
    name: 'TypeError',
    stack: expect.stringContaining('results.ts'),
  })
  // A refused statement names no value.
  const refusal = await database.set('a private name', null).catch((error) => error)
  expect(refusal).toMatchObject({ code: 'unavailable', message: expect.not.stringContaining('private') })
})
