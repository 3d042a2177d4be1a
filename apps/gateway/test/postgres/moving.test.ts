import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { databaseEnv, eventually, newKey, twoSources } from '../harness/hosting.ts'
import { asChildProcess, sandbox } from '../harness/sandbox.ts'
import { postgresProgram } from './cluster.js'

test('a running SQLite gateway moves to PostgreSQL, and through pg_dump, with all that it holds', async () => {
  const { box, upstream } = await twoSources(
    { TOOLPRISM_DATABASE_URL: '', TOOLPRISM_MASTER_KEY: '' },
    asChildProcess(),
  )
  const old = await box.serve()
  const key = await newKey(old, 'member', { families: ['orchard'], rate: '2/day' })
  const revoked = await newKey(old, 'leaver')
  await old.api('DELETE', '/keys/leaver')
  await old.api('PUT', '/sources/orchard/secret', { secret: 'shared-token' })
  await old.api('PUT', '/sources/orchard/secret', { secret: 'own-token', key: 'member' })
  await old.mcp('/mcp', { key }).call('orchard_list_trees')
  await eventually(async () => (await old.api('GET', '/calls')).calls.length).toBe(1)
  const contents = (server) =>
    Promise.all(
      ['/keys', '/secrets', '/history', '/calls', '/changes', '/export'].map((path) =>
        server.api('GET', path, undefined, old.key),
      ),
    )

  const [first, second] = [await databaseEnv(), await databaseEnv()].map((env) => env.TOOLPRISM_DATABASE_URL)
  const copy = () => box.run(['copy-to-postgres', '--database-url', first])
  const { stdout, stderr } = await copy()
  expect(stdout).toContain('4 keys, 2 credentials and 1 logged call')
  expect(stderr).toContain('Set TOOLPRISM_MASTER_KEY')
  expect((await copy()).stderr).toContain('not empty')
  expect(readdirSync(box.data).filter((name) => name.startsWith('snapshot'))).toEqual([])

  expect((await box.run(['backup', 'copy.db', '--database-url', first])).stderr).toContain('pg_dump')
  const input = execFileSync(postgresProgram('pg_dump'), [first])
  execFileSync(postgresProgram('psql'), ['--set=ON_ERROR_STOP=1', second], { input })

  const TOOLPRISM_MASTER_KEY = readFileSync(join(box.data, 'master.key'), 'utf8')
  const moved = await sandbox(
    { TOOLPRISM_DATABASE_URL: second, TOOLPRISM_MASTER_KEY },
    asChildProcess(),
  ).serve()
  expect(await contents(moved)).toEqual(await contents(old))
  expect([moved.key, (await moved.get('/mcp/family', revoked)).status]).toEqual([undefined, 401])
  upstream.requests.length = 0
  for (const as of [old.key, key, key]) await moved.mcp('/mcp', { key: as }).call('orchard_list_trees')
  // The member's third call of the day is over its quota.
  expect(upstream.requests.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer shared-token',
    'Bearer own-token',
  ])
})

test('a database that cannot be reached is an error that does not show the password', async () => {
  const url = new URL((await databaseEnv()).TOOLPRISM_DATABASE_URL)
  url.password = 'mistyped-password'
  const { code, stderr } = await sandbox({ TOOLPRISM_DATABASE_URL: url.href }, asChildProcess()).run([
    'sources',
  ])
  expect([code, stderr]).toEqual([1, expect.stringContaining('password authentication failed')])
  expect(stderr).not.toContain('mistyped')
})
