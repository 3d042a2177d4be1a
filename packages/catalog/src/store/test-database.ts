/** New databases for tests: on PostgreSQL under `npm run test:postgres`, and else on SQLite. */
import { randomBytes } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import pg from 'pg'
import { onTestFinished } from 'vitest'
import { systemClock } from '../model/clock.ts'
import { openStore, type Store, type StoreLocation } from './store.ts'

export const MIGRATIONS = fileURLToPath(new URL('../../../../migrations', import.meta.url))

/** Undefined if the tests have no PostgreSQL. */
export async function newPostgresUrl(): Promise<string | undefined> {
  const cluster = process.env.TOOLPRISM_TEST_POSTGRES
  if (!cluster) return undefined
  const name = `test_${randomBytes(6).toString('hex')}`
  const client = new pg.Client(cluster)
  await client.connect()
  await client.query(`create database ${name}`).finally(() => client.end())
  return new URL(name, cluster).href
}

export function newFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'toolprism-store-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

export async function newLocation(): Promise<StoreLocation> {
  const url = await newPostgresUrl()
  return url ? { url } : { file: join(newFolder(), 'test.db') }
}

/** It is closed when the test ends. */
export async function testStore(location?: StoreLocation, migrations = MIGRATIONS): Promise<Store> {
  const store = await openStore(location ?? (await newLocation()), migrations, systemClock)

  onTestFinished(store.close)
  return store
}
