/** `1-to-upgrade.db` was written by the release of format 1, with what that release stored unsafely. */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { encrypt } from '../src/credentials/encryption.ts'
import { masterKey as keyOf } from '../src/credentials/master-key.ts'
import { api, HARBOUR } from './harness/documents.ts'
import { restored, sql } from './harness/hosting.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const FIXTURE = join(import.meta.dirname, 'formats', '1-to-upgrade')
const { masterKey, reader } = JSON.parse(readFileSync(`${FIXTURE}.json`, 'utf8'))
const PLAIN_SECRETS = /madeup-\w+|Zx81kQp0Lm93TtYw27AbCdEf/g
const withKey = { env: { TOOLPRISM_MASTER_KEY: masterKey } }
const upgraded = (env = withKey.env) => restored({ 'toolprism.db': `${FIXTURE}.db` }, env)

/** Adds a shared header to the source `shop`, as format 1 stored it: just after a revision. */
async function addOldSecret(box, name, value) {
  const sealed = await encrypt({ how: { kind: 'header', name }, value }, keyOf({ data: box.data, masterKey }))
  sql(
    box,
    `insert into secrets select 'shop', 'header:${name}', '', '${sealed}', '["https://shop.example"]', max(at) from revisions returning 1`,
  )
}

/** Points `shop` at an API that answers with the headers that it got. */
async function echoingShop(box) {
  const upstream = await standIn(({ headers }, response) => sendJson(response, headers))
  await box.ok(['configure', 'shop', '--base-url', upstream.url])
  await box.ok(['secret', 'confirm', 'shop'])
  return { echoed: JSON.parse(await box.ok(['call', 'shop_list_items'])), sent: upstream.requests[0].headers }
}

async function secretsInBackup(box, options = {}) {
  const { file } = await box.json(['backup', `${crypto.randomUUID()}.db`], options)
  return readFileSync(file, 'latin1').match(PLAIN_SECRETS) ?? []
}

test('no view, source or key gains a tool, also after a rollback, and a write by GET is no longer a read', async () => {
  const box = upgraded()
  const server = await box.serve()
  const namesAt = (path) => server.mcp(path, { key: reader }).names()
  expect(await namesAt('/mcp')).toEqual(['shop_list_items', 'spare_list_items'])
  const expected = [
    { name: 'typo', include: ['name:DELETE *', 'shop_list_*'], tools: 1 },
    { name: 'named', include: ['shop_list_*'], tools: 1 },
    { name: 'safe', exclude: ['DELETE *'], tools: 2 },
  ]
  expect(await box.json(['view', 'list'])).toMatchObject(expected)
  await box.ok(['rollback', '5'])
  expect(await box.json(['view', 'list'])).toMatchObject(expected)
  expect(await box.json(['tools', '--family', 'spare'])).toHaveLength(1)
})

test('an ended session stays ended, and a running one keeps its tools', async () => {
  const box = upgraded()
  const inADay = Date.now() + 86_400_000
  const rows = `('ended', 'k', '[]', -1, 0, ${inADay}), ('running', 'k', '["a"]', 1, 1, ${inADay})`
  sql(box, `insert into sessions values ${rows} returning id`)
  await box.ok(['sources'])
  expect(sql(box, 'select id from ended_sessions')).toEqual([{ id: 'ended' }])
  expect(sql(box, 'select id, tools from sessions')).toEqual([{ id: 'running', tools: '["a"]' }])
})

test('a catalog file from before the upgrade does not widen the patterns again, and a command does', async () => {
  const box = upgraded()
  const file = box.write('catalog.json', { views: { typo: { include: ['DELETE *', 'shop_list_*'] } } })
  expect((await box.run(['apply', file])).stderr).toContain('"DELETE *" stays "name:DELETE *"')
  expect((await box.json(['view', 'list']))[0]).toMatchObject({ name: 'typo', tools: 1 })
  await box.ok(['view', 'set', 'typo', '--include', 'DELETE *', '--include', 'shop_list_*'])
  expect((await box.run(['apply', file])).stderr).not.toContain('stays')
  expect((await box.json(['view', 'list']))[0].tools).toBeGreaterThan(1)
})

/** Makes the next command treat what is stored as format 1 did. */
function upgradeAgain(box) {
  sql(box, "insert into memos (name, value) values ('upgrade the catalog to format 2', '99') returning name")
}

test('no key or view gains a tool that the upgrade moves to its own source, also if the upgrade runs twice', async () => {
  const inputSchema = { type: 'object' }
  const tools = [
    { name: 'own', inputSchema },
    { name: 'moved', family: 'harbour', inputSchema },
  ]
  const [box, site] = [sandbox(), await standIn((_, response) => sendJson(response, { tools }))]
  await box.ok(['import', `${site.url}/far.json`, box.write('harbour.json', HARBOUR)])
  const key = await box.ok(['key', 'create', 'far', '--family', 'far'])
  await box.ok(['view', 'set', 'family', '--family', 'far'])
  await box.ok(['view', 'set', 'others', '--exclude', 'harbour/*'])
  for (let time = 0; time < 2; time++) {
    upgradeAgain(box)
    expect(await box.json(['view', 'list'])).toMatchObject([
      { exclude: ['name:far_moved'], tools: 1 },
      { exclude: ['harbour/*', 'name:far_moved'], tools: 1 },
    ])
  }
  expect(await (await box.serve()).mcp('/mcp', { key }).names()).toEqual(['far_own'])
})

test.each([
  ['exclude', ['search_suggest']],
  ['include', ['search']],
])(
  'a source whose %s pattern is also its name serves what it did, also after its file is applied',
  async (list, names) => {
    const box = sandbox()
    box.write(
      'search.json',
      api({ 'GET /a': { operationId: 'search' }, 'GET /b': { operationId: 'suggest' } }),
    )
    const file = box.write('catalog.json', {
      sources: { search: { file: 'search.json', [list]: ['search'] } },
    })
    await box.ok(['apply', file])
    upgradeAgain(box)
    for (const command of [['sources'], ['apply', file]]) {
      await box.ok(command)
      expect((await box.json(['tools'])).map(({ name }) => name)).toEqual(names)
    }
  },
)

test('a revision that format 1 left unreadable does not keep a rollback from the others', async () => {
  const box = upgraded()
  const newest = '(select max(id) from revisions)'
  sql(
    box,
    `update revisions set manifest = json_set(manifest, '$.sources.shop.edition', 'gone') where id = ${newest}`,
  )
  expect((await box.run(['tools'])).stderr).toContain('cannot be read')
  await box.ok(['rollback'])
  expect(await box.ok(['call', 'db_lengths'])).toBe('10,12,13 [redacted]')
})

test('an edition that has lost tools does not keep the rest from being upgraded', async () => {
  const box = upgraded()
  sql(box, "delete from tools where id like '%/spare_list_items'")
  expect(await box.ok(['call', 'db_lengths'])).toBe('10,12,13 [redacted]')
  expect(sql(box, "select name from memos where name like 'upgrade %'")).toEqual([])
})

test('a log and a history that are longer than the defaults stay so', async () => {
  const box = upgraded()
  const DAY = 86_400_000
  const columns = 'at, request_id, key_id, key, client, view, family, tool, outcome, duration_ms, bytes'
  for (const at of [Date.now() - 100 * DAY, Date.now()])
    sql(box, `insert into calls (${columns}) values (${at}, '', '', '', '', '', '', 'old', 'ok', 0, 0)`)
  for (let n = 0; n < 25; n++)
    sql(
      box,
      'insert into revisions select id + 1, at, actor, summary, sources, tools, manifest from revisions order by id desc limit 1',
    )
  const { length } = await box.json(['history'])
  await box.ok(['view', 'set', 'more', '--read-only'])
  const server = await box.serve()
  await box.clock.advance(60_000)
  await server.stop()
  expect(await box.json(['history'])).toHaveLength(length)
  expect(await box.json(['log', 'calls', '--since', '200d', '--tool', 'old'])).toHaveLength(2)
})

test('what was in plain is in no export or backup, and the command still gets all of it', async () => {
  expect(readFileSync(`${FIXTURE}.db`, 'latin1').match(PLAIN_SECRETS)).toContain('madeup-one')
  const box = upgraded()
  const [exported] = await Promise.all([box.ok(['export']), box.ok(['sources']), box.ok(['history'])])
  expect([exported.match(PLAIN_SECRETS), await secretsInBackup(box)]).toEqual([null, []])
  expect(exported).toContain("PORT: '5432'")
  expect(await box.ok(['call', 'db_lengths'])).toBe('10,12,13 [redacted]')
  expect(sql(box, "select name from memos where name like 'upgrade %'")).toEqual([])
})

test('a header that was taken for a secret is no longer redacted, and one from "secret set" still is', async () => {
  const box = upgraded()
  const upstream = await standIn(({ headers }, response) =>
    sendJson(response, [headers['x-author'], headers['x-key']]),
  )
  await box.ok(['configure', 'shop', '--base-url', upstream.url])
  await box.ok(['secret', 'confirm', 'shop'])
  expect(await box.ok(['call', 'shop_list_items'])).toBe('["Jane Doe","[redacted]"]')
})

test('a secret that the release would not have taken by itself stays redacted', async () => {
  const box = upgraded()
  await addOldSecret(box, 'X-Shop', 'made-up-1')
  await addOldSecret(box, 'X-Sort-Key', 'created_at')
  expect((await echoingShop(box)).echoed).toMatchObject({
    'x-shop': '[redacted]',
    'x-sort-key': 'created_at',
  })
})

test('a header that "secret set" may have given is unset only by its name', async () => {
  const box = upgraded()
  await addOldSecret(box, 'X-Api-Key', 'made-up-1')
  await box.ok(['configure', 'shop', '--header', 'X-Plot: north'])
  await box.ok(['configure', 'shop', '--unset', 'header'])
  expect(await box.ok(['secret', 'list'])).toContain('X-Api-Key')
  await box.ok(['configure', 'shop', '--unset', 'header:X-Api-Key'])
  expect(await box.ok(['secret', 'list'])).not.toContain('X-Api-Key')
})

test("a token that a document's address gave to its server leaves the stored tools", async () => {
  const box = upgraded()
  const host = await standIn()
  const folder = `${host.url}/t/Zx81kQp0Lm93TtYw27AbCdEf`
  const origin = JSON.stringify({ type: 'url', url: `${folder}/shop.json` })
  const editions = `(select json_extract(manifest, '$.sources.shop.edition') from revisions)`
  const servers = JSON.stringify([{ url: `${folder}/v1` }])
  sql(
    box,
    `update editions set facts = json_set(facts, '$.servers', json('${servers}')) where id in ${editions}`,
  )
  sql(
    box,
    `update tools set operation = json_set(operation, '$.server', json_extract('${servers}', '$[0]')) where edition in ${editions}`,
  )
  sql(
    box,
    `update revisions set manifest = json_remove(json_set(manifest, '$.sources.shop.origin', json('${origin}')), '$.sources.shop.settings.baseUrl')
     where manifest like '%"shop":{%'`,
  )
  await box.ok(['call', 'shop_list_items'])
  expect(host.url + host.requests[0].path).toBe(`${folder}/v1/items`)
  expect(await secretsInBackup(box)).toEqual([])
})

test('a plain header that is a credential becomes a secret, and no file keeps a plain copy', async () => {
  const box = upgraded()
  // It is long, so that the old rows have pages of their own, which become free.
  const headers = JSON.stringify({ 'X-Pass': 'madeup-pass '.repeat(600).trim(), 'X-Plot': 'north' })
  sql(
    box,
    `update revisions set manifest = json_set(manifest, '$.sources.shop.settings.headers', json('${headers}'))
     where manifest like '%"shop":{%' returning 1`,
  )
  await box.ok(['sources'])
  const files = readdirSync(box.data).map((file) => readFileSync(join(box.data, file), 'latin1'))
  expect(files.join().match(PLAIN_SECRETS)).toBeNull()
  const { echoed, sent } = await echoingShop(box)
  expect(echoed).toMatchObject({ 'x-pass': '[redacted]', 'x-plot': 'north' })
  expect(sent['x-pass']).toContain('madeup-pass')
})

test("a client's file from before the upgrade can be imported again, and then undoes no rotation", async () => {
  const box = upgraded()
  const [{ manifest }] = sql(box, 'select manifest from revisions order by id desc limit 1')
  const { command, args, cwd, env } = JSON.parse(manifest).sources.db.origin
  const db = { command, args, cwd, env: { ...env, DB_TOKEN: '0lder' } }
  const file = box.write('mcp.json', { mcpServers: { db } })
  expect(await box.ok(['import', file])).toContain('env:DB_TOKEN was replaced')
  expect(await box.ok(['call', 'db_lengths'])).toBe('10,5,13 [redacted]')
  await box.ok(['secret', 'set', 'db', '--scheme', 'env:DB_TOKEN'], { input: 'rotated' })
  expect(await box.ok(['import', file])).not.toContain('DB_TOKEN')
  expect(await box.ok(['call', 'db_lengths'])).toBe('10,7,13 [redacted]')
})

test('an admin key that was a shared credential is now only its own', async () => {
  const secrets = await upgraded().json(['secret', 'list'])
  expect(secrets.filter(({ source }) => source === 'spare')).toMatchObject([{ scheme: 'bearer', key: 'ops' }])
})

test('a catalog file replaces a secret from before the upgrade, once', async () => {
  const box = upgraded()
  const apply = (value) =>
    box.ok([
      'apply',
      box.write('shop.json', {
        sources: { spare: { include: ['listItems'] }, shop: { secrets: { 'header:X-Key': value } } },
      }),
    ])
  expect(await apply('newer-value')).toContain('header:X-Key was replaced')
  await box.ok(['secret', 'set', 'shop', '--scheme', 'header:X-Key'], { input: 'rotated-value' })
  expect(await apply('newer-value')).not.toContain('X-Key')
})

test('without its master key the catalog opens, and the secrets are upgraded once the key is back', async () => {
  const box = upgraded({})
  expect(await box.json(['tools'])).toHaveLength(5)
  expect((await box.ok(['export'])).match(PLAIN_SECRETS)).toBeNull()
  expect(await secretsInBackup(box, withKey)).toEqual([])
  expect(await box.ok(['call', 'db_lengths'], withKey)).toBe('10,12,13 [redacted]')
})
