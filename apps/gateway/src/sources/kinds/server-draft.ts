import {
  type Draft,
  draftContent,
  draftToolList,
  parseExact,
  type ServerLimits,
  type Source,
} from '@toolprism/catalog'
import { entriesOf } from '../../mcp-client/list-page.ts'
import type { ServerListing } from '../../mcp-client/server-target.ts'

export function draftOfListing(
  { pages, title, description, content }: ServerListing,
  limits: ServerLimits,
  existing: Source | undefined,
): Draft {
  const tools = entriesOf(pages, parseExact)
  const draft = draftToolList(tools, { kind: 'mcp', title, description }, limits)
  const [prompts, templates, resources] = [content.prompts, content.templates, content.resources].map(
    (list) => list && entriesOf(list, JSON.parse),
  )
  const earlierWarnings = content.areResourcesWithheld ? existing?.edition.warnings : undefined
  draft.contentDraft = draftContent(
    { ...content, prompts, templates, resources, earlierWarnings },
    tools,
    draft,
    limits,
  )
  return draft
}
