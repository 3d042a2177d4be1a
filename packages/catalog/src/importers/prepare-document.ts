/** The steps before a document is drafted. Few documents need them, so their libraries are loaded on demand. */

import type { Skipped } from '../model/edition.ts'
import { isPostmanCollection } from './formats.ts'
import type { SecretDetector } from './postman/samples.ts'
import { readOverlay } from './read-overlay.ts'

export interface PreparedDocument {
  document: unknown
  warnings: string[]
  skipped: Skipped[]
}

export interface PrepareOptions {
  /** The text of an OpenAPI Overlay. */
  overlay?: string | undefined
  /** For the sample values of a Postman collection. */
  detect: SecretDetector
}

/** Turns a Postman collection into OpenAPI, and applies the overlay. It may change the given document. */
export async function prepareDocument(given: unknown, options: PrepareOptions): Promise<PreparedDocument> {
  const prepared = isPostmanCollection(given)
    ? (await import('./postman/collection.ts')).convertCollection(given, options.detect)
    : { document: given, warnings: [], skipped: [] }
  if (!options.overlay) return prepared
  const unused = (await readOverlay(options.overlay)).apply(prepared.document)
  return { ...prepared, warnings: [...unused, ...prepared.warnings] }
}
