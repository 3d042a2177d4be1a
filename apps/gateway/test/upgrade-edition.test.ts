import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import { compileSource, draftDocument, draftToolList, systemClock, upgradeEdition } from '@toolprism/catalog'
import { openStore } from '@toolprism/catalog/store'
import { expect, test } from 'vitest'
import { testStore } from '../../../packages/catalog/src/store/test-database.ts'
import { api, inQuery } from './harness/documents.ts'
import { atEnd, ROOT, sandbox } from './harness/sandbox.ts'

const UPLOAD = { type: 'upload' }
const compiled = (draft) => compileSource(draft, { source: 'farm', settings: {} })

test('the editions of a database of format 1 keep their names, and a second upgrade changes nothing', async () => {
  const file = join(sandbox().folder, 'copy.db')
  copyFileSync(join(import.meta.dirname, 'formats/1.db'), file)
  const store = await openStore({ file }, join(ROOT, 'migrations'), systemClock)
  atEnd(() => store.close())
  const sources = Object.entries(
    (await store.revisions.manifest((await store.revisions.latest()).id)).sources,
  )
  expect(sources).not.toEqual([])
  for (const [name, record] of sources) {
    const edition = await upgradeEdition(store, { name, ...record })
    const [before, after] = await store.editions.read([record.edition, edition])
    expect(after.tools.map((tool) => tool.name)).toEqual(before.tools.map((tool) => tool.name))
    expect(await upgradeEdition(store, { name, ...record, edition })).toBe(edition)
  }
})

test('old marks and listings become those of a fresh import', async () => {
  const store = await testStore()
  const document = api({
    'GET /auth.revoke': { operationId: 'revoke', parameters: [inQuery('test')] },
    'GET /bank': { operationId: 'transfer_funds_bank_get' },
  })
  const draft = draftDocument(document, { supplied: [], warnings: [] })
  const fresh = compiled(draft)
  const old = compiled({
    ...draft,
    tools: draft.tools.map((tool) => ({ ...tool, annotations: { readOnlyHint: true } })),
  })
  old.details[0].listing = JSON.stringify({ ...JSON.parse(old.details[0].listing), inputSchema: {} })
  await store.editions.stage(old)

  expect(await upgradeEdition(store, { name: 'farm', edition: old.id, location: UPLOAD })).toBe(fresh.id)
  const [upgraded] = await store.editions.read([fresh.id])
  expect(upgraded.tools.map((tool) => tool.readOnly)).toEqual([false, false])
  const [listing] = await store.editions.listings([{ edition: fresh.id, name: 'farm_revoke' }])
  expect(JSON.parse(listing)).toMatchObject({
    annotations: { readOnlyHint: false },
    inputSchema: { properties: { test: {} } },
  })
})

test('a live server loses the family that it chose, and a saved list keeps it', async () => {
  const store = await testStore()
  const tools = [{ name: 'tell', family: 'billing', inputSchema: { type: 'object' } }]
  const [saved, live] = [draftToolList(tools), draftToolList(tools, { kind: 'mcp' })]
  const [list, server] = [compiled(saved), compiled({ ...saved, kind: 'mcp' })]
  for (const edition of [list, server]) await store.editions.stage(edition)

  const location = { type: 'mcp', url: 'https://farm.test/mcp' }
  expect(await upgradeEdition(store, { name: 'farm', edition: server.id, location })).toBe(compiled(live).id)
  expect(await upgradeEdition(store, { name: 'farm', edition: list.id, location: UPLOAD })).toBe(list.id)
})
