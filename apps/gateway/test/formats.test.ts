/** A database of every format must always open, and one of a later format must be left alone. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { restored, sql } from './harness/hosting.ts'
import { ROOT, sandbox } from './harness/sandbox.ts'
import { standIn } from './harness/stand-in.ts'

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'))
const migrationsOf = (dialect) => readJson(join(ROOT, 'migrations', dialect, 'meta/_journal.json')).entries
const FORMATS = migrationsOf('sqlite').map((_, index) => index + 1)
const SCHEMA = 'select sql from sqlite_master order by name'

test('both dialects have the same migrations', () => {
  const tags = (dialect) => migrationsOf(dialect).map(({ tag }) => tag)
  expect(tags('postgres')).toEqual(tags('sqlite'))
})

test.each(FORMATS)(
  'a database of format %i opens, with its catalog, keys, secrets and log',
  async (format) => {
    const fixture = join(import.meta.dirname, 'formats', `${format}`)
    expect(
      existsSync(`${fixture}.db`),
      `Format ${format} has no fixture. Run "npm run format-fixture".`,
    ).toBe(true)
    const { masterKey, admin, reader, revoked } = readJson(`${fixture}.json`)
    const box = restored({ 'toolprism.db': `${fixture}.db` }, { TOOLPRISM_MASTER_KEY: masterKey })
    expect(await box.built.json(['usage'])).toMatchObject([{ name: 'admin', calls: 1 }])

    const [fresh, upstream] = [sandbox(), await standIn()]
    await fresh.ok(['sources'])
    const advice =
      'A migration was edited. Add a new one, or if it was never released, run "npm run format-fixture".'
    expect(sql(box, SCHEMA), advice).toEqual(sql(fresh, SCHEMA))

    const server = await box.serve()
    // The harness checks each response against the OpenAPI document.
    for (const list of ['sources', 'keys', 'secrets', 'views', 'history', 'calls', 'changes', 'usage'])
      expect((await server.api('GET', `/${list}`, undefined, admin)).httpStatus, list).toBe(200)
    await server.api('PATCH', '/sources/orchard', { baseUrl: upstream.url }, admin)
    await server.api('POST', '/sources/orchard/secret/confirm', {}, admin)
    const [asAdmin, asReader] = [admin, reader].map((key) => server.mcp('/mcp', { key }))
    expect(await asReader.names()).toEqual(['orchard_list_trees'])
    expect((await server.get('/mcp/family', revoked)).status).toBe(401)
    const { results } = await asAdmin.json('search_tools', { query: 'sapling' })
    await asAdmin.call(results[0].name, { kind: 'fig' })
    await asReader.call('orchard_list_trees')
    expect(upstream.requests.map(({ headers, body }) => [headers.authorization, `${body}`])).toEqual([
      ['Bearer shared-token', '{"kind":"fig"}'],
      ['Bearer own-token', ''],
    ])
  },
)

test('a database of a later format is refused, and not changed', async () => {
  const box = sandbox()
  await box.ok(['sources'])
  sql(box, `insert into migrations values (${FORMATS.length + 1}) returning *`)
  const bytes = () => readFileSync(join(box.data, 'toolprism.db'))
  const before = bytes()
  await expect(box.serve()).rejects.toThrow('written by a newer version of Toolprism')
  expect((await box.run(['key', 'create', 'late'])).stderr).toContain('Upgrade Toolprism')
  expect(bytes().equals(before)).toBe(true)
})
