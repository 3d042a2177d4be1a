/** What the tests of hosting share. */
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { expect } from 'vitest'
import { openSqlite } from '../../../../packages/catalog/src/store/sqlite.ts'
import { newPostgresUrl } from '../../../../packages/catalog/src/store/test-database.ts'
import { HARBOUR, ORCHARD } from './documents.ts'
import { sandbox } from './sandbox.ts'
import { standIn } from './stand-in.ts'

/** A new PostgreSQL database under `npm run test:postgres`. Else it is empty, which chooses SQLite. */
export async function databaseEnv() {
  const url = await newPostgresUrl()
  return url ? { TOOLPRISM_DATABASE_URL: url, TOOLPRISM_MASTER_KEY: 'the master key of the tests' } : {}
}

/** A database with the sources `orchard` and `harbour`, which one stand-in answers for. */
export async function twoSources(env = {}, launch = undefined) {
  const [box, upstream] = [sandbox({ ...(await databaseEnv()), ...env }, launch), await standIn()]
  const files = [box.write('orchard.json', ORCHARD), box.write('harbour.json', HARBOUR)]
  await box.ok(['import', ...files, '--base-url', upstream.url])
  return { box, upstream }
}

export async function newKey(server, name, grants = {}) {
  const { key, error } = await server.api('POST', '/keys', { name, ...grants })
  if (error) throw new Error(error.message)
  return key
}

/** The rows of one statement on a data folder's SQLite file. */
export function sql({ data }, statement) {
  const sqlite = openSqlite(join(data, 'toolprism.db'))
  try {
    const prepared = sqlite.prepare(statement)
    return prepared.reader ? prepared.all() : void prepared.run()
  } finally {
    sqlite.close()
  }
}

/** A new data folder with copies of some files, by the names that they get there. */
export function restored(files, env = {}) {
  const box = sandbox(env)
  for (const [name, file] of Object.entries(files)) box.write(`data/${name}`, readFileSync(file))
  return box
}

/** Reads until the matcher that follows passes, also past errors. Vitest allows it in tests, not in hooks. */
export function eventually(read, interval = 20) {
  return expect.poll(read, { timeout: 30_000, interval })
}

/** For a gateway that must be told its own address before it starts. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** Runs `work` for each number below `total`, `width` at a time. */
export async function inParallel(total, width, work) {
  const results = []
  let next = 0
  const lane = async () => {
    while (next < total) results.push(await work(next++))
  }
  await Promise.all(Array.from({ length: width }, lane))
  return results
}
