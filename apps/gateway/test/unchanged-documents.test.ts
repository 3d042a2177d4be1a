import { mkdirSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { CatalogEditor } from '@toolprism/catalog'
import fc from 'fast-check'
import { afterEach, describe, expect, test, vi } from 'vitest'
import * as packageFiles from '../src/config/package-files.ts'
import { UnchangedDocuments } from '../src/sources/catalog-file/unchanged-documents.ts'
import { api, HARBOUR, inQuery } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'

afterEach(() => vi.restoreAllMocks())

const shop = (summary = 'List carts') =>
  api({ 'GET /carts': { operationId: 'listCarts', summary, parameters: [{ $ref: 'parts/size.json' }] } })
const overlay = (summary) =>
  `overlay: 1.0.0\nactions:\n  - target: $.paths.*.get\n    update: { summary: ${summary} }\n`

/** A catalog file that has been applied once. `apply` gives the sources whose documents it imported. */
async function applied(entry = {}) {
  const box = sandbox()
  const declare = (more = {}) =>
    box.write('toolprism.json', {
      sources: {
        shop: { file: 'shop/api.json', baseUrl: 'https://shop.example', ...entry, ...more },
        harbour: { file: 'harbour.json' },
      },
    })
  box.write('shop/api.json', shop())
  box.write('shop/parts/size.json', { name: 'size', in: 'query', schema: { $ref: 'type.json' } })
  box.write('shop/parts/type.json', { type: 'integer' })
  box.write('overlay.yaml', overlay('Corrected'))
  box.write('harbour.json', HARBOUR)
  const config = declare()
  const importedIn = async (work) => {
    const putSource = vi.spyOn(CatalogEditor.prototype, 'putSource')
    putSource.mockClear()
    await work()
    return putSource.mock.calls.map(([name]) => name)
  }
  const apply = (flags = [], env = {}) => importedIn(() => box.ok(['apply', config, ...flags], { env }))
  expect(await apply()).toEqual(['shop', 'harbour'])
  return { box, config, declare, apply, importedIn, tool: () => box.ok(['show', 'shop_list_carts']) }
}

test('a start, an apply and a dry run import no unchanged document, whatever its time', async () => {
  const { box, config, apply, importedIn } = await applied({
    overlay: 'overlay.yaml',
    headers: { 'X-Api-Key': 'k3y-of-the-shop-1234', 'X-Version': '2' },
    secrets: { 'query:token': 'token-of-the-shop' },
  })
  box.write('shop/api.json', shop())
  expect(await importedIn(async () => (await box.serve(['--config', config])).stop())).toEqual([])
  expect(await apply()).toEqual([])
  expect(await apply(['--dry-run'])).toEqual([])
  expect(await box.json(['apply', config])).toMatchObject({
    published: false,
    sources: [
      { name: 'shop', status: 'unchanged', tools: 1 },
      { name: 'harbour', status: 'unchanged', tools: 2 },
    ],
  })
})

describe('a document is imported again, once, after a change of', () => {
  test('its content, with the same size and time', async () => {
    const { box, apply, tool } = await applied()
    const file = join(box.folder, 'shop/api.json')
    const { atime, mtime } = statSync(file)
    utimesSync(box.write('shop/api.json', shop('Show carts')), atime, mtime)
    expect(await apply(['--dry-run'])).toEqual(['shop'])
    expect(await apply()).toEqual(['shop'])
    expect(await tool()).toContain('Show carts')
    expect(await apply()).toEqual([])
  })

  test.each([
    [
      'a file that a referenced file refers to',
      ({ box }) => box.write('shop/parts/type.json', { type: 'boolean' }),
      'boolean',
    ],
    ['its overlay', ({ box }) => box.write('overlay.yaml', overlay('Amended')), 'Amended'],
    ['a setting', ({ declare }) => declare({ overlay: undefined }), 'List carts'],
    [
      'its stored credentials',
      ({ box }) =>
        box.ok(['secret', 'set', 'shop', '--scheme', 'query:token'], { input: 'token-of-the-shop' }),
      'Corrected',
    ],
    [
      'its settings, by a command',
      ({ box }) => box.ok(['configure', 'shop', '--exclude', 'shop_list_carts']),
      'Corrected',
    ],
    [
      'its tools, by an import',
      async ({ box }) => {
        await box.ok([
          'import',
          box.write('shop/api.json', api({ 'GET /carts': { operationId: 'listCarts' } })),
          '--name',
          'shop',
        ])
        box.write('shop/api.json', shop())
      },
      'size',
    ],
    ['the catalog, which lost it', ({ box }) => box.ok(['remove', 'shop']), 'Corrected'],
  ])('%s', async (_, change, shown) => {
    const farm = await applied({ overlay: 'overlay.yaml' })
    await change(farm)
    expect(await farm.apply()).toEqual(['shop'])
    expect(await farm.tool()).toContain(shown)
    expect(await farm.apply()).toEqual([])
  })

  test('a variable', async () => {
    const { box, apply } = await applied({ title: `\${TITLE:-Shop}` })
    expect(await apply([], { TITLE: 'Store' })).toEqual(['shop'])
    expect(await box.ok(['families'])).toContain('Store')
    expect(await apply([], { TITLE: 'Store' })).toEqual([])
  })

  test('the build', async () => {
    const { apply } = await applied()
    vi.spyOn(packageFiles, 'buildId').mockReturnValue('another')
    expect(await apply()).toEqual(['shop', 'harbour'])
    expect(await apply()).toEqual([])
  })

  test('a missing file, which has appeared', async () => {
    const { box, apply, tool } = await applied()
    box.write('shop/parts/size.json', { name: 'size', in: 'query', schema: { $ref: 'later.json' } })
    await box.ok(['remove', 'shop'])
    expect(await apply()).toEqual(['shop'])
    expect(await apply()).toEqual([])
    box.write('shop/parts/later.json', { type: 'boolean' })
    expect(await apply()).toEqual(['shop'])
    expect(await tool()).toContain('boolean')
  })
})

test.each([
  ['it is gone', (folder) => rmSync(join(folder, 'shop/api.json')), [], 'does not exist'],
  ['a file of it is gone', (folder) => rmSync(join(folder, 'shop/parts/type.json')), [], 'is incomplete'],
  ['the limit is lower', () => {}, ['--max-document', '100'], '--max-document'],
  [
    'the same file is now outside its folder',
    (folder, box) => {
      rmSync(join(folder, 'shop/parts/type.json'))
      mkdirSync(join(folder, 'outside'))
      symlinkSync(box.write('outside/type.json', { type: 'integer' }), join(folder, 'shop/parts/type.json'))
    },
    [],
    "outside the document's folder",
  ],
])('a document is still refused if %s', async (_, change, flags, problem) => {
  const { box, config } = await applied()
  change(box.folder, box)
  expect(await box.run(['apply', config, ...flags])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(problem),
  })
})

test('a new value of a credential is checked, though the document is not imported', async () => {
  const { box, config } = await applied({ secrets: { 'query:token': `\${TOKEN:-token-of-the-shop}` } })
  expect(await box.run(['apply', config], { env: { TOKEN: `token-of-\${caller}` } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is filled only in'),
  })
})

test('a change that waits for review is withdrawn when the document is as before', async () => {
  const { box, apply } = await applied({ review: true })
  box.write('shop/api.json', shop('Show carts'))
  await apply()
  expect(await box.ok(['review', 'shop'])).toContain('Show carts')
  box.write('shop/api.json', shop())
  expect(await apply()).toEqual(['shop'])
  expect((await box.run(['review', 'shop'])).stdout).not.toContain('Show carts')
})

test('a source that another writer changes meanwhile is imported after all', async () => {
  const { box, apply, tool } = await applied()
  const { publish } = CatalogEditor.prototype
  vi.spyOn(CatalogEditor.prototype, 'publish').mockImplementationOnce(async function (...args) {
    await box.ok(['import', box.write('shop/api.json', shop('Show carts')), '--name', 'shop'])
    box.write('shop/api.json', shop())
    return publish.apply(this, args)
  })
  await apply()
  expect(await tool()).toContain('List carts')
})

test('random changes give the same catalog as importing every document each time', async () => {
  const operation = fc.record({
    endpoint: fc.constantFrom('GET /a', 'GET /b/{id}', 'GET /b/{key}', 'POST /a', 'GET /v2/a'),
    operationId: fc.constantFrom('one', 'two', undefined),
  })
  const name = fc.constantFrom('left', 'right')
  const entry = fc.record(
    {
      prefix: fc.boolean(),
      review: fc.boolean(),
      names: fc.constantFrom({ 'GET /a': 'one' }, { 'POST /a': 'first' }),
    },
    { requiredKeys: [] },
  )
  const step = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({ name, operations: fc.array(operation, { minLength: 1, maxLength: 4 }) }),
    },
    { weight: 2, arbitrary: fc.record({ name, entry }) },
    fc.record({
      name,
      command: fc.constantFrom(
        'rollback',
        'remove NAME',
        'import NAME.json --name NAME',
        'configure NAME --timeout 5s',
      ),
    }),
  )
  const outcomesOf = async (steps) => {
    const box = sandbox()
    const sources = { left: { file: 'left.json' }, right: { file: 'right.json' } }
    const write = (name, operations) => {
      const entries = operations.map(({ endpoint, operationId }) => [
        endpoint,
        { operationId, parameters: [inQuery('q')] },
      ])
      box.write(`${name}.json`, api(Object.fromEntries(entries)))
    }
    for (const name of Object.keys(sources)) write(name, [{ endpoint: 'GET /a', operationId: 'one' }])
    const outcomes = []
    for (const { name, operations, entry, command } of steps) {
      if (operations) write(name, operations)
      if (entry) sources[name] = { file: `${name}.json`, ...entry }
      if (command) await box.run(command.replaceAll('NAME', name).split(' '))
      const { code, stdout } = await box.run(['apply', box.write('toolprism.json', { sources }), '--json'])
      outcomes.push({ code, report: stdout.replaceAll(box.folder, ''), tools: await box.json(['tools']) })
    }
    return outcomes
  }

  const keepSource = vi.spyOn(CatalogEditor.prototype, 'keepSource')
  const isUnchanged = vi.spyOn(UnchangedDocuments.prototype, 'isUnchanged')
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 10 }), async (steps) => {
      isUnchanged.mockResolvedValue(false)
      const expected = await outcomesOf(steps)
      isUnchanged.mockReset()
      expect(await outcomesOf(steps)).toEqual(expected)
    }),
    { seed: 1, numRuns: 3 },
  )
  expect(keepSource.mock.calls.length).toBeGreaterThan(10)
})
