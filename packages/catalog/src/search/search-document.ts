import type { Listing, Tool } from '../model/edition.ts'
import { asString } from '../model/json.ts'
import type { SearchDocument } from './search-types.ts'

export function searchDocument(
  tool: Tool,
  listing: Listing,
  keywords: readonly string[] = [],
): SearchDocument {
  const { name, original, family, group, summary, method, path, deprecated } = tool
  const parameters = Object.entries(listing.inputSchema.properties)
    .map(([argument, schema]) => `${argument} ${asString(schema.description)}`)
    .join('\n')
  const { description } = listing
  return {
    name,
    original,
    family,
    group,
    summary,
    description,
    method,
    path,
    parameters,
    keywords,
    deprecated,
  }
}
