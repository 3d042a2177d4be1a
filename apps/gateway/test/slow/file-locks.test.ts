/** A process that closes a file of its own database loses SQLite's locks on it, so nothing may open one. */
import { linkSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { api, ORCHARD } from '../harness/documents.ts'
import { sandbox } from '../harness/sandbox.ts'

const box = sandbox()
const DATABASE = 'data/toolprism.db'

beforeAll(async () => {
  await box.ok(['import', box.write('orchard.json', ORCHARD)])
  box.write('links/a.json', api({}, { paths: { '/a': { $ref: 'hard.json' } } }))
  linkSync(join(box.folder, DATABASE), join(box.folder, 'links/hard.json'))
  symlinkSync(join(box.folder, `${DATABASE}-shm`), join(box.folder, 'soft.json'))
  box.write('data/beside.json', api({}, { paths: { '/a': { $ref: 'toolprism.db-shm' } } }))
  box.write('servers.json', { mcpServers: { local: { command: 'node', envFile: DATABASE } } })
})

test.each([
  ['import', DATABASE],
  ['import', `${DATABASE}-wal`],
  ['import', 'soft.json'],
  ['import', 'links'],
  ['import', 'data'],
  ['import', 'servers.json'],
  ['apply', DATABASE],
  ['export', DATABASE],
  ['backup', `${DATABASE}-journal`],
  ['doctor', '--queries', `${DATABASE}-shm`],
  ['serve', '--port', '0', '--client-profiles', DATABASE],
])('%s %s does not open it', async (...args) => {
  const { code, stdout, stderr } = await box.run(args)
  expect([code, stdout + stderr]).toEqual([
    1,
    expect.stringContaining("a file of the gateway's own database"),
  ])
})

test("after an import in a thread, other processes still find the gateway's lock", async () => {
  await box.ok(['backup', 'copy.db'])
  const server = await box.built.serve()
  expect(await server.api('POST', '/sources', { name: 'more', document: ORCHARD })).toMatchObject({
    revision: 2,
  })
  expect((await box.run(['restore', 'copy.db'])).stderr).toContain('The database is in use')
})
