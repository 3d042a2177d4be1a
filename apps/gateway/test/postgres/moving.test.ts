import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import { openSqlite } from '../../../../packages/catalog/src/store/sqlite.ts'
import { databaseEnv, eventually, newKey, twoSources } from '../harness/hosting.ts'
import { rotatingOAuth } from '../harness/rotating-oauth.ts'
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

const ON_SQLITE = { TOOLPRISM_DATABASE_URL: '', TOOLPRISM_MASTER_KEY: 'the master key of the tests' }
const copyTo = (env) => ['copy-to-postgres', '--database-url', env.TOOLPRISM_DATABASE_URL]

test('the old folder refuses every change, also through its running gateway, until the move is undone', async () => {
  const [{ box }, target] = [await twoSources(ON_SQLITE), await databaseEnv()]
  const old = await box.serve()
  await box.ok(['backup', 'copy.db'])
  box.write('data/snapshot-a1B2c3/toolprism.db', 'left by an earlier version')
  await box.ok(copyTo(target))
  expect(readdirSync(box.data)).not.toContain('snapshot-a1B2c3')
  expect((await old.api('POST', '/keys', { name: 'late' })).error.message).toContain('copied to PostgreSQL')
  await box.clock.advance(5000)
  await eventually(() => old.output.stderr).toContain('copied to PostgreSQL')
  await old.stop()

  const changes = [
    'key revoke default',
    'secret set orchard',
    'remove harbour',
    'view set a',
    'learned reset',
  ]
  for (const words of [...changes, 'restore copy.db', 'serve --port 0', 'stdio']) {
    const { code, stderr } = await box.run(words.split(' '), { input: 'token' })
    expect([words, code, stderr]).toEqual([words, 1, expect.stringContaining('takes no changes')])
  }
  expect(await box.run(['sources'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('out of date'),
  })
  await box.ok(['key', 'revoke', 'default'], { env: target })
  await box.ok(['copy-to-postgres', '--undo'])
  await box.ok(['key', 'revoke', 'default'])
})

/** Keeps a copy from getting past the table of tools, until `resume`. */
async function stalledTarget(box) {
  const target = await databaseEnv()
  await box.ok(['sources'], { env: target })
  const client = new pg.Client(target.TOOLPRISM_DATABASE_URL)
  await client.connect()
  onTestFinished(() => client.end())
  await client.query('begin; lock table tools in share mode')
  const waiting = async () => (await client.query('select 1 from pg_locks where not granted')).rowCount
  return { target, reached: () => eventually(waiting).toBe(1), resume: () => client.query('rollback') }
}

test('a change that arrives during the copy is refused, not left behind', async () => {
  const { box } = await twoSources(ON_SQLITE)
  const { target, reached, resume } = await stalledTarget(box)
  const server = await box.serve()
  const copying = box.built.ok(copyTo(target))
  await reached()
  const revoking = server.api('DELETE', '/keys/default')
  await resume()
  await copying
  expect((await revoking).error.message).toContain('copied to PostgreSQL')
})

test('a copy that is killed leaves both sides as they were', async () => {
  const { box } = await twoSources(ON_SQLITE)
  const { target, reached, resume } = await stalledTarget(box)
  const copying = box.built.start(copyTo(target))
  await reached()
  copying.kill()
  await Promise.all([copying.exited, resume()])
  await box.ok(['key', 'create', 'late'])
  expect(readdirSync(box.data)).toEqual(['toolprism.db'])
  expect(await box.ok(copyTo(target))).toContain('1 key')
})

test("after a fault at PostgreSQL's commit, the copy can be repeated, but only once", async () => {
  const [{ box }, target] = [await twoSources(ON_SQLITE), await databaseEnv()]
  await box.ok(['key', 'create', 'first'])
  await box.ok(['sources'], { env: target })
  const client = new pg.Client(target.TOOLPRISM_DATABASE_URL)
  await client.connect()
  onTestFinished(() => client.end())
  await client.query(`create function fault() returns trigger language plpgsql as $$ begin raise 'a fault'; end $$;
    create constraint trigger fault after insert on keys initially deferred for each row execute function fault()`)
  expect((await box.run(copyTo(target))).stderr).toMatch(/did not confirm.*a fault.*Run this command again/)
  await client.query('drop trigger fault on keys')
  expect(await box.ok(copyTo(target))).toContain('1 key')
  expect((await box.run(copyTo(await databaseEnv()))).stderr).toContain('takes no changes')
})

test('a copy waits for the folder for longer than PostgreSQL lets a transaction be idle', async () => {
  const [{ box }, target] = [await twoSources(ON_SQLITE), await databaseEnv()]
  const sqlite = openSqlite(join(box.data, 'toolprism.db')).exec('begin immediate')
  const [copied] = await Promise.all([box.ok(copyTo(target)), sleep(6500).then(() => sqlite.close())])
  expect(copied).toContain('1 revision')
})

test('a refresh token is never rotated on the old side of a move', async () => {
  const [box, target] = [sandbox(ON_SQLITE), await databaseEnv()]
  const { spent, holdNext } = await rotatingOAuth(box)
  const held = holdNext()
  const call = box.ok(['call', 'shop_list'])
  const answer = await held
  expect((await box.run(copyTo(target))).stderr).toContain('is being renewed')
  answer()
  await call
  await box.ok(copyTo(target))
  expect((await box.run(['call', 'shop_list'])).code).toBe(1)
  await box.ok(['call', 'shop_list'], { env: target })
  expect(spent).toEqual(['refresh-0', 'refresh-1'])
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
