import type { Listing, Tool } from '../model/edition.ts'
import { asString } from '../model/json.ts'

/** What search knows of one tool. */
export interface SearchDocument {
  name: string
  /** The operation id or the upstream tool's name; empty where there is none. */
  original: string
  source: string
  family: string
  group: string
  summary: string
  /** The plain description, which starts with the summary. */
  description: string
  /** Upper case. Empty, like `path`, for a tool that is not an HTTP operation. */
  method: string
  path: string
  /** The names and descriptions of the top-level arguments, as one text. */
  parameters: string
  argumentNames: readonly string[]
  /** Its body is one text, whose parts the schema does not name. */
  hasTextBody: boolean
  /** Set by the catalog's owner. */
  keywords: readonly string[]
  readOnly: boolean
  deprecated: boolean
}

export function searchDocument(
  tool: Tool,
  listing: Pick<Listing, 'description' | 'inputSchema'>,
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
