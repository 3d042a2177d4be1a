import type { SearchDocument } from '../analysis/search-document.ts'
import { decodeSegment, TOOLS_PER_SEGMENT } from '../analysis/segment.ts'
import { writeSegments } from '../analysis/segment-writer.ts'
import { inBatches } from '../model/pace.ts'
import type { ToolSearch } from './tool-search.ts'

/** For tests and benchmarks, which have no catalog. Of two documents with one name, the later counts. */
export function addDocuments(search: ToolSearch, documents: readonly SearchDocument[]): void {
  const distinct = new Map(documents.map((document) => [document.name, document]))
  for (const batch of inBatches([...distinct.values()], TOOLS_PER_SEGMENT)) {
    const [segment] = writeSegments(batch).map(({ bytes }) => decodeSegment(bytes))
    if (segment) search.add(segment, batch)
  }
}
