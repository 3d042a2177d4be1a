import { searchDocument } from '../analysis/search-document.ts'
import { writeSegments } from '../analysis/segment-writer.ts'
import type { Listing, NamedSegment, Tool } from '../model/edition.ts'
import { byName } from '../model/names.ts'
import {
  ARGUMENT_INDEX,
  ARGUMENT_INDEX_VERSION,
  ArgumentIndexWriter,
  type ToolArguments,
} from '../requests/argument-index.ts'

/** What an import knows of a tool while it renders its listing. */
export interface ToolToIndex extends ToolArguments, Pick<Listing, 'description' | 'inputSchema'> {
  record: Tool
}

/** All the indexes of an edition. */
export function indexEdition(tools: readonly ToolToIndex[]): NamedSegment[] {
  const sorted = tools.toSorted((a, b) => byName(a.record, b.record))
  const writer = new ArgumentIndexWriter()
  for (const tool of sorted) writer.add(tool)
  return [
    ...writeSegments(sorted.map((tool) => searchDocument(tool.record, tool))),
    { name: ARGUMENT_INDEX, version: ARGUMENT_INDEX_VERSION, bytes: writer.finish() },
  ]
}
