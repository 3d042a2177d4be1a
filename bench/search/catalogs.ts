import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Draft } from '../../packages/catalog/src/importers/draft.ts'
import { draftOpenApi } from '../../packages/catalog/src/importers/openapi.ts'
import { compileSource, draftToolList, searchDocument } from '../../packages/catalog/src/index.ts'
import { identifier } from '../../packages/catalog/src/model/names.ts'
import type { SearchDocument, SearchFamily } from '../../packages/catalog/src/search/search-types.ts'

/** What search is given of a catalog, made by the product's own importer. */
export interface Catalog {
  documents: SearchDocument[]
  families: SearchFamily[]
}

export function standardCatalog(documentsFolder: string): Catalog {
  const sources = linesOf('bench/catalogs/standard.tsv').map((line) => line.split('\t'))
  return openApiCatalog(sources, documentsFolder)
}

export function largeCatalog(documentsFolder: string): Catalog {
  const sourceName = (path: string): string =>
    identifier(path.replace(/^api\/|\.(?:com|io|net|org|json)\b/g, ''))
  const sources = linesOf('bench/catalogs/large.txt').map((path) => [sourceName(path), path])
  return openApiCatalog(sources, documentsFolder)
}

/** A saved `tools/list` result, imported as with `--no-prefix`. */
export function toolListCatalog(file: string): Catalog {
  const { tools } = JSON.parse(readFileSync(file, 'utf8'))
  return catalogOf([['tools', draftToolList(tools)]], false)
}

export function linesOf(file: string): string[] {
  return readFileSync(file, 'utf8').split('\n').filter(Boolean)
}

function openApiCatalog(sources: string[][], folder: string): Catalog {
  function* drafts(): Generator<[string, Draft]> {
    for (const [name = '', path = ''] of sources) {
      yield [name, draftOpenApi(JSON.parse(readFileSync(join(folder, path), 'utf8')))]
    }
  }
  return catalogOf(drafts(), true)
}

function catalogOf(drafts: Iterable<[string, Draft]>, prefix: boolean): Catalog {
  const documents = new Map<string, SearchDocument>()
  const families: SearchFamily[] = []
  const takenElsewhere = (name: string): boolean => documents.has(name)
  for (const [source, draft] of drafts) {
    const { edition, details } = compileSource(draft, { source, settings: { prefix }, takenElsewhere })
    const listings = new Map(details.map(({ name, listing }) => [name, listing]))
    for (const tool of edition.tools) {
      documents.set(tool.name, searchDocument(tool, JSON.parse(listings.get(tool.name) ?? '')))
    }
    families.push({ name: source, title: edition.title, aliases: [] })
    for (const [name, { title }] of Object.entries(edition.families))
      families.push({ name, title, aliases: [] })
  }
  return { documents: [...documents.values()], families }
}
