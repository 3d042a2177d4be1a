import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { SearchDocument } from '../../packages/catalog/src/analysis/search-document.ts'
import type { Draft } from '../../packages/catalog/src/importers/draft.ts'
import { draftOpenApi } from '../../packages/catalog/src/importers/openapi.ts'
import {
  Catalog,
  compileSource,
  draftToolList,
  type Source,
  searchDocument,
} from '../../packages/catalog/src/index.ts'
import { EMPTY_MANIFEST } from '../../packages/catalog/src/model/manifest.ts'
import { identifier } from '../../packages/catalog/src/model/names.ts'
import type { ToolDetails } from '../../packages/catalog/src/revisions/catalog.ts'

/** A catalog that the product's own importer made, held in memory, and what search is given of it. */
export interface BenchCatalog {
  catalog: Catalog
  documents: SearchDocument[]
}

export function standardCatalog(documentsFolder: string): BenchCatalog {
  return openApiCatalog(standardSources(), documentsFolder)
}

/** A source has its name from the standard catalog, or else from its path. */
export function largeCatalog(documentsFolder: string): BenchCatalog {
  const standardNames = new Map(standardSources().map(([name, path]) => [path, name]))
  const nameOf = (path: string): string =>
    standardNames.get(path) ?? identifier(path.replace(/^api\/|\.json$/g, ''))
  const sources = linesOf('bench/catalogs/large.txt').map((path) => [nameOf(path), path])
  return openApiCatalog(sources, documentsFolder)
}

/** A saved `tools/list` result, imported as with `--no-prefix`. */
export function toolListCatalog(file: string): BenchCatalog {
  const { tools } = JSON.parse(readFileSync(file, 'utf8'))
  return catalogOf([['tools', draftToolList(tools)]], false)
}

export function linesOf(file: string): string[] {
  return readFileSync(file, 'utf8').split('\n').filter(Boolean)
}

function standardSources(): string[][] {
  return linesOf('bench/catalogs/standard.tsv').map((line) => line.split('\t'))
}

function openApiCatalog(sources: string[][], folder: string): BenchCatalog {
  function* drafts(): Generator<[string, Draft]> {
    for (const [name = '', path = ''] of sources) {
      yield [name, draftOpenApi(JSON.parse(readFileSync(join(folder, path), 'utf8')))]
    }
  }
  return catalogOf(drafts(), true)
}

function catalogOf(drafts: Iterable<[string, Draft]>, prefix: boolean): BenchCatalog {
  const listings = new Map<string, string>()
  const operations = new Map<string, string>()
  const sources: Source[] = []
  const takenElsewhere = (name: string): boolean => listings.has(name)
  for (const [name, draft] of drafts) {
    const { id, edition, details } = compileSource(draft, {
      source: name,
      settings: { prefix },
      takenElsewhere,
    })
    for (const detail of details) {
      listings.set(detail.name, detail.listing)
      operations.set(detail.name, detail.operation)
    }
    sources.push({ id: name, name, editionId: id, edition, location: { type: 'upload' }, settings: {} })
  }
  const noDefinitions = (): Promise<never> => Promise.reject(new Error('The benchmark keeps no definitions'))
  const details: ToolDetails = {
    listings: async (addresses) => addresses.map(({ name }) => listings.get(name) ?? ''),
    operation: async ({ name }) => JSON.parse(operations.get(name) ?? ''),
    callable: noDefinitions,
    operations: noDefinitions,
  }
  const catalog = new Catalog(1, EMPTY_MANIFEST, sources, details)
  const documents = catalog.tools.map((tool) =>
    searchDocument(tool, JSON.parse(listings.get(tool.name) ?? '')),
  )
  return { catalog, documents }
}
