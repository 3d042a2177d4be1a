import { readFileSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import { draftOpenApi } from '../src/importers/openapi.ts'
import { digest } from '../src/model/json.ts'
import { EMPTY_MANIFEST } from '../src/model/manifest.ts'
import { ARGUMENT_INDEX, ARGUMENT_INDEX_VERSION } from '../src/requests/argument-index.ts'
import { Catalog } from '../src/revisions/catalog.ts'
import { CatalogReader } from '../src/revisions/catalog-reader.ts'
import { compileSource } from '../src/revisions/compile-source.ts'
import { hasArgument } from '../src/rules/argument-places.ts'
import { knownArgument, readArguments } from '../src/rules/known-arguments.ts'
import { testStore } from '../src/store/test-database.ts'

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest })
const body = (schema) => ({ requestBody: { content: { 'application/json': { schema } } } })
const parameters = (...list) => ({ parameters: list.map((each) => ({ in: 'query', ...each })) })
const OWNER = object({ owner: object({ id: {} }) })

const OPERATIONS = [
  {},
  parameters({ name: 'owner' }),
  parameters({ name: 'owner' }, { name: 'owner', in: 'header' }),
  parameters({ name: 'X-Tenant', in: 'header' }, { name: 'filter[state]' }, { name: 'page.size' }),
  parameters({ name: 'filter', schema: OWNER }),
  parameters({ name: 'filter', schema: OWNER, style: 'deepObject' }),
  parameters({ name: 'labels', schema: { type: 'object' } }),
  body(OWNER),
  body(object({}, { required: ['owner'] })),
  body({ type: 'array', items: OWNER }),
  body({ anyOf: [OWNER, { type: 'array', items: object({ state: {}, 'body.id': {} }) }] }),
  body({ allOf: [OWNER, object({ state: {} })] }),
  { ...parameters({ name: 'state' }), ...body(object({ state: {}, owner: {} })) },
]
const HUGE = body({
  type: 'array',
  items: object(Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`f${n}`, {}]))),
})
const PLAIN_NAMES =
  'owner Owner id state query_owner x_tenant X-TENANT filter filter[state] filter_state body page f7'.split(
    ' ',
  )
const DOTTED_NAMES =
  'owner.id owner.name filter.owner.id labels.any page.size body.id body.owner body.state'.split(' ')

function compile(operations) {
  const paths = Object.fromEntries(operations.map((post, n) => [`/things${n}`, { post }]))
  return compileSource(draftOpenApi({ openapi: '3.1.0', paths }), { source: 'forge', settings: {} })
}

const indexOf = (compiled) => compiled.segments().find(({ name }) => name === ARGUMENT_INDEX).bytes

async function imported(operations) {
  const store = await testStore()
  const compiled = compile(operations)
  await store.editions.stage(compiled)
  const reader = new CatalogReader(store)
  const { id, edition } = compiled
  const source = { id, name: 'forge', editionId: id, edition, location: { type: 'upload' }, settings: {} }
  const catalog = new Catalog(1, EMPTY_MANIFEST, [source], reader)
  return { store, compiled, catalog, address: { edition: id, name: ARGUMENT_INDEX } }
}

/** Returns how many times operations were read to find out. */
async function expectTrueAnswers(catalog, names) {
  const callables = vi.spyOn(catalog, 'callables')
  await readArguments(catalog, catalog.tools, () => names)
  const reads = callables.mock.calls.flatMap(([tools]) => tools).length
  for await (const [tool, callable] of catalog.callables(catalog.tools)) {
    const known = names.map((name) => [tool.name, name, knownArgument(catalog, tool, name)])
    expect(known).toEqual(names.map((name) => [tool.name, name, hasArgument(callable, name)]))
  }
  return reads
}

test('a name without a dot is answered as the operations would, and none is read', async () => {
  expect(await expectTrueAnswers((await imported(OPERATIONS)).catalog, PLAIN_NAMES)).toBe(0)
})

test('for a dotted name, only the tools that have its start are read', async () => {
  await expectTrueAnswers((await imported(OPERATIONS)).catalog, DOTTED_NAMES)
  expect(await expectTrueAnswers((await imported(OPERATIONS)).catalog, ['filter.owner'])).toBe(2)
})

test('a tool with too many fields for the index is read', async () => {
  expect(await expectTrueAnswers((await imported([...OPERATIONS, HUGE])).catalog, PLAIN_NAMES)).toBe(1)
})

describe('an index that cannot be used', () => {
  test.each([
    ['of another version', '0', () => indexOf(compile([{}]))],
    [
      'damaged',
      ARGUMENT_INDEX_VERSION,
      (bytes) => Buffer.from(bytes.toString('latin1').replace('[1,', '[0,'), 'latin1'),
    ],
  ])('is built again and stored, if it is %s', async (_, version, spoil) => {
    const { store, compiled, catalog, address } = await imported(OPERATIONS)
    await store.segments.put(address, version, spoil(indexOf(compiled)))
    expect(await expectTrueAnswers(catalog, PLAIN_NAMES)).toBe(OPERATIONS.length)
    await expect
      .poll(() => store.segments.read([address], ARGUMENT_INDEX_VERSION))
      .toEqual([indexOf(compiled)])
  })

  test('fails no request if it cannot be stored', async () => {
    const { store, catalog, address } = await imported(OPERATIONS)
    await store.segments.put(address, '0', new Uint8Array(1))
    const put = () => Promise.reject(new Error('The disk is full'))
    vi.spyOn(catalog, 'segments', 'get').mockReturnValue({ read: store.segments.read, put })
    expect(await expectTrueAnswers(catalog, PLAIN_NAMES)).toBe(OPERATIONS.length)
  })
})

/** What decides which names an operation's arguments have. Sample operations alone would miss most changes in it. */
const NAMING_CODE = [
  'requests/argument-format.ts',
  'requests/argument-index.ts',
  'requests/arguments.ts',
  'requests/body-members.ts',
  'requests/presets.ts',
  'requests/smuggling.ts',
  'schemas/portable-names.ts',
  'schemas/portable.ts',
  'schemas/schema-set.ts',
]
const NOT_LOGIC = /^\s*(\/\/|\/\*|\*( |\/|$)|$|export const ARGUMENT_INDEX_VERSION)/

test('the index has a new version whenever it may have changed', () => {
  const code = NAMING_CODE.flatMap((file) =>
    readFileSync(new URL(`../src/${file}`, import.meta.url), 'utf8').split(/\r?\n/),
  ).filter((line) => !NOT_LOGIC.test(line))
  const sample = indexOf(compile([...OPERATIONS, HUGE])).toString('hex')
  const advice = 'Stored indexes would be out of date. Set ARGUMENT_INDEX_VERSION to the expected value'
  expect(ARGUMENT_INDEX_VERSION, advice).toBe(digest(JSON.stringify([code, sample]), 12))
})
