import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test, vi } from 'vitest'
import { eventually, newKey, restored, sql, twoSources } from './harness/hosting.ts'
import { sandbox } from './harness/sandbox.ts'

let box
let upstream
let key
let backup

beforeAll(async () => {
  ;({ box, upstream } = await twoSources())
  const server = await box.serve()
  key = await newKey(server, 'member', { families: ['orchard'], rate: '1000000/day' })
  await server.api('PUT', '/sources/orchard/secret', { secret: 'kept-token' })
  await server.mcp('/mcp', { key }).call('orchard_list_trees')
  await expect(server.api('PUT', '/views/v0', {})).resolves.toMatchObject({ httpStatus: 200 })

  await vi.waitUntil(async () => (await server.api('GET', '/calls')).calls.length === 1, 30_000)

  // The gateway writes revisions and counts calls all the while. Only another process can copy at the same time.
  let isCopying = true
  const copying = box.built.run(['backup', 'copy.db']).finally(() => {
    isCopying = false
  })
  for (let n = 1; isCopying; n++) {
    await server.api('PUT', `/views/v${n}`, {})
    await server.mcp('/mcp', { key }).call('orchard_list_trees')
  }
  backup = { ...(await copying), file: join(box.folder, 'copy.db') }
})

test('a backup of a busy gateway is private, and says what else to keep', () => {
  expect([backup.code, statSync(backup.file).mode & 0o077]).toEqual([0, 0])
  expect(backup.stderr).toContain(join(box.data, 'master.key'))
})

test('restored, it is one moment of the catalog, with its keys, credentials and log', async () => {
  const copy = restored({ 'toolprism.db': backup.file, 'master.key': join(box.data, 'master.key') })
  expect(sql(copy, 'pragma integrity_check')).toEqual([{ integrity_check: 'ok' }])
  const [[latest], views] = [await copy.json(['history']), await copy.json(['view', 'list'])]
  expect(views).toHaveLength(latest.revision - 1)

  const server = await copy.serve()
  const client = server.mcp('/mcp', { key })
  expect([server.key, (await client.names()).length]).toEqual([undefined, 4])
  upstream.requests.length = 0
  await client.call('orchard_list_trees')
  expect(upstream.requests[0].headers.authorization).toBe('Bearer kept-token')
  await eventually(async () => (await copy.json(['usage']))[0]?.calls).toBeGreaterThan(1)
})

test('restored without the master key, a call names what is missing', async () => {
  const { stdout, stderr } = await restored({ 'toolprism.db': backup.file }).run([
    'call',
    'orchard_list_trees',
  ])
  expect(stdout + stderr).toContain('Restore TOOLPRISM_MASTER_KEY or master.key')
})

test.each([
  [['copy.db'], 'exists already'],
  [['absent/copy.db'], 'No backup was written'],
  [['other.db', '--data', 'mistyped'], 'There is no toolprism.db'],
])('backup %j is refused', async (args, message) => {
  const { code, stderr } = await box.run(['backup', ...args])
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)])
  expect(['other.db', 'mistyped'].filter((name) => existsSync(join(box.folder, name)))).toEqual([])
})

test('a file that is no database is refused', async () => {
  const other = sandbox()
  other.write('data/toolprism.db', 'Not a database, but long enough to have a header.'.repeat(50))
  expect((await other.run(['sources'])).stderr).toContain('not a database')
})
