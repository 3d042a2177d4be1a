import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it, vi } from 'vitest'
import { searchDocument } from '../analysis/search-document.ts'
import { ANALYSIS_VERSION } from '../analysis/version.ts'
import { draftOpenApi } from '../importers/openapi.ts'
import { EMPTY_MANIFEST } from '../model/manifest.ts'
import { Catalog } from '../revisions/catalog.ts'
import { CatalogReader } from '../revisions/catalog-reader.ts'
import { compileSource } from '../revisions/compile-source.ts'
import { openSqlite } from '../store/sqlite.ts'
import { newFolder, testStore } from '../store/test-database.ts'
import { CatalogSearch } from './catalog-search.ts'
import { searchOver } from './test-catalog.ts'
import { topicTexts } from './topic-texts.ts'

const THINGS = ['issues', 'files', 'pull requests', 'invoices', 'webhooks', 'Café menus', 'YouTube videos']
const VERBS = { get: 'List', post: 'Create', delete: 'Delete' }
const QUERIES = [
  'list files',
  'make a PR',
  'forge delete webhok',
  'quokka',
  'sapling',
  'youtube 12',
  'till',
  'wabhoks',
]

/** Three tools for each path. */
function compile(source, pathCount, settings = {}) {
  const paths = Array.from({ length: pathCount }, (_, n) => {
    const thing = THINGS[(n + pathCount) % THINGS.length]
    const parameters = [{ name: 'owner', in: 'query', description: `Who has the ${thing}` }]
    const operations = Object.entries(VERBS).map(([method, verb]) => [
      method,
      {
        operationId: `${verb}${n}`,
        summary: `${verb} ${thing}`,
        parameters,
        tags: [n % 2 ? 'till' : 'other'],
      },
    ])
    return [`/things${n}`, Object.fromEntries(operations)]
  })
  const draft = draftOpenApi({ openapi: '3.1.0', info: { title: source }, paths: Object.fromEntries(paths) })
  return compileSource(draft, { source, settings })
}

const FORGE = compile('forge', 90)
/** The editions that each source may have. Without a prefix, two sources want the same names. */
const EDITIONS = [
  [FORGE, compile('forge', 3), compile('forge', 4, { familyBy: 'tag' })],
  [compile('till', 5)],
  [compile('left', 2, { prefix: false }), compile('right', 3, { prefix: false })],
]

async function setUp(location = undefined) {
  const store = await testStore(location)
  for (const compiled of EDITIONS.flat()) await store.editions.stage(compiled)
  const reader = new CatalogReader(store)
  const catalogOf = (editions, tools = {}, settings = {}) => {
    const sources = editions.map(({ id, edition }) => {
      const name = edition.title
      return { id: name, name, editionId: id, edition, location: { type: 'url', url: '' }, settings }
    })
    const manifest = {
      ...EMPTY_MANIFEST,
      sources: Object.fromEntries(sources.map((s) => [s.name, s])),
      tools,
    }
    return new Catalog(1, manifest, sources, reader)
  }
  return { store, catalogOf, listings: vi.spyOn(reader, 'listings') }
}

async function answersOf(search, catalog) {
  await search.follow(catalog)
  return Promise.all(QUERIES.map((query) => search.search(catalog, { query, limit: 8 })))
}

/** From the listings that are served, with nothing stored and nothing left from another revision. */
async function freshAnswers(catalog) {
  const listings = await catalog.listings(catalog.tools)
  const search = searchOver(
    listings.map(([tool, listing]) =>
      searchDocument(tool, listing, catalog.manifest.tools[tool.name]?.keywords),
    ),
  )
  for (const text of topicTexts(catalog)) search.describeTopic(text)
  return QUERIES.map((query) => search.search({ query, limit: 8 }))
}

describe('an index of stored segments', () => {
  it('reads no listing at the first start after an import', async () => {
    const { store, catalogOf, listings } = await setUp()
    const catalog = catalogOf([FORGE], { forge_list1: { mark: 'harmless' }, forge_list2: { disabled: true } })
    const [{ hits }] = await answersOf(new CatalogSearch(store.segments), catalog)
    expect(hits).toHaveLength(8)
    expect(listings).not.toHaveBeenCalled()
  })

  it('answers as a freshly built one, through any series of revisions', async () => {
    const { store, catalogOf } = await setUp()
    const override = fc.constantFrom(
      { keywords: ['sapling', 'list files'] },
      { description: 'Feeds a quokka. It lists nothing.' },
      { disabled: true },
      { mark: 'read-only' },
    )
    const name = fc.constantFrom('forge_create0', 'forge_list1', 'forge_list89', 'till_delete2', 'list0')
    const revision = fc.tuple(
      fc.tuple(...EDITIONS.map((editions) => fc.constantFrom(...editions, undefined))),
      fc.dictionary(name, override),
      fc.constantFrom(
        {},
        { exclude: ['DELETE *'] },
        { include: ['*_list89'] },
        { readOnlyTools: ['POST *'] },
      ),
    )
    const property = fc.asyncProperty(
      fc.array(revision, { minLength: 2, maxLength: 4 }),
      async (revisions) => {
        const search = new CatalogSearch(store.segments)
        for (const [editions, tools, settings] of revisions) {
          const catalog = catalogOf(editions.filter(Boolean), tools, settings)
          expect(await answersOf(search, catalog)).toEqual(await freshAnswers(catalog))
        }
      },
    )
    await fc.assert(property, { seed: 1, numRuns: 25 })
  })

  it('recovers from an update that failed halfway', async () => {
    const { store, catalogOf, listings } = await setUp()
    const search = new CatalogSearch(store.segments)
    await search.follow(catalogOf([FORGE]))
    listings.mockRejectedValueOnce(new Error('gone'))
    const overrides = { forge_create0: { disabled: true }, forge_list89: { keywords: ['sapling'] } }
    await expect(search.follow(catalogOf([FORGE], overrides))).rejects.toThrow('gone')
    const catalog = catalogOf([FORGE])
    expect(await answersOf(search, catalog)).toEqual(await freshAnswers(catalog))
  })
})

describe('a segment that cannot be used', () => {
  const address = { edition: FORGE.id, name: '1' }
  const [first, { bytes }] = FORGE.segments()

  it.each([
    ['of another version', 'older', first.bytes],
    ['damaged', ANALYSIS_VERSION, bytes.with(100, bytes[100] ^ 1)],
    ['empty', ANALYSIS_VERSION, new Uint8Array(0)],
  ])('is built again as the import built it, if it is %s', async (_, version, unusable) => {
    const { store, catalogOf } = await setUp()
    await store.segments.put(address, version, unusable)
    // What the owner has changed must not get into it.
    const catalog = catalogOf([FORGE], {
      forge_list89: { description: 'A quokka' },
      forge_list88: { disabled: true },
    })
    const search = new CatalogSearch(store.segments)
    expect(await answersOf(search, catalog)).toEqual(await freshAnswers(catalog))
    await search.close()
    expect(await store.segments.read([address], ANALYSIS_VERSION)).toEqual([Buffer.from(bytes)])
  })

  it('is built again if its row cannot be read', async () => {
    const file = join(newFolder(), 'test.db')
    const { store, catalogOf } = await setUp({ file })
    openSqlite(file).exec('update search_segments set bytes = 5').close()
    const catalog = catalogOf([FORGE])
    const search = new CatalogSearch(store.segments)
    expect(await answersOf(search, catalog)).toEqual(await freshAnswers(catalog))
    await search.close()
    expect(await store.segments.read([address], ANALYSIS_VERSION)).toEqual([Buffer.from(bytes)])
  })

  it.each([
    ['fails', () => Promise.reject(new Error('The disk is full'))],
    ['never ends', () => new Promise(() => {})],
  ])('holds up no search if storing it %s', async (_, put) => {
    const { catalogOf } = await setUp()
    const catalog = catalogOf([FORGE])
    const search = new CatalogSearch({ read: async () => [], put })
    expect(await answersOf(search, catalog)).toEqual(await freshAnswers(catalog))
    await search.close()
  })
})
