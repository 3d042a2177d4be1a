import type { Listing, Tool } from '../model/edition.ts'
import { asString } from '../model/json.ts'
import type { SearchDocument } from './search-types.ts'

export function searchDocument(
  tool: Tool,
  listing: Listing,
  keywords: readonly string[] = [],
): SearchDocument {
  const { name, original, source, family, group, summary, method, path, readOnly, deprecated } = tool
  const parameters = Object.entries(listing.inputSchema.properties)
    .map(([argument, schema]) => `${argument} ${asString(schema.description)}`)
    .join('\n')
  const { description } = listing
  return {
    name,
    original,
    source,
    family,
    group,
    summary,
    description,
    method,
    path,
    parameters,
    keywords,
    readOnly,
    deprecated,
  }
}
