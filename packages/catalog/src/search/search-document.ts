import type { Listing, Tool } from '../model/edition.ts'
import { asString } from '../model/json.ts'
import type { SearchDocument } from './search-types.ts'

export function searchDocument(
  tool: Tool,
  listing: Listing,
  keywords: readonly string[] = [],
): SearchDocument {
  const { name, original, source, family, group, summary, method, path, readOnly, deprecated } = tool
  const { properties } = listing.inputSchema
  const parameters = Object.entries(properties)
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
    argumentNames: Object.keys(properties),
    hasTextBody: properties.body?.type === 'string',
    keywords,
    readOnly,
    deprecated,
  }
}
