import { type Draft, draftDocument } from '@toolprism/catalog'
import type { ReadDocument } from './kinds/read-document.ts'

export function draftOf({ document, location, warnings }: ReadDocument, supplied: string[]): Draft {
  return draftDocument(document, { documentUrl: location, supplied, warnings })
}
