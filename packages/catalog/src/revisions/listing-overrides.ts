/** How the owner's overrides change a tool's record and its listing. */

import type { Listing, Tool } from '../model/edition.ts'
import { parseExact, stringifyExact } from '../model/exact-json.ts'
import { digest } from '../model/json.ts'
import type { ToolOverride } from '../model/manifest-schemas.ts'
import { firstSentence } from '../model/prose.ts'

/** Its listing changes, so its hash does too. */
export function asReadOnly(tool: Tool): Tool {
  return {
    ...tool,
    readOnly: true,
    harmless: false,
    hash: digest(`${tool.hash} read-only`, tool.hash.length),
  }
}

export function withOverride(tool: Tool, override: ToolOverride, bytes = tool.bytes): Tool {
  if (!listingOverride(override)) return tool
  const { description, mark } = override
  const summary = description ? firstSentence(description) : tool.summary
  const marks = mark && { readOnly: mark === 'read-only', harmless: mark === 'harmless' }
  return { ...tool, ...marks, summary, bytes }
}

/** The part of an override that changes a tool's listing, as one text. Empty if there is none. */
export function listingOverride({ description, mark, arguments: fixed }: ToolOverride = {}): string {
  return description || mark || fixed
    ? JSON.stringify([description, mark, Object.keys(fixed ?? {}).sort()])
    : ''
}

export function overrideListing(text: string, { description, mark }: ToolOverride): string {
  const listing = parseExact<Listing>(text)
  const marks = mark && { readOnlyHint: mark === 'read-only', destructiveHint: mark === 'destructive' }
  return stringifyExact({
    ...listing,
    description: description ?? listing.description,
    annotations: { ...listing.annotations, ...marks },
  })
}
