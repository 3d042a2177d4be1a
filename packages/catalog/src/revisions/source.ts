import type { Edition } from '../model/edition.ts'
import type { SourceLocation } from '../model/manifest.ts'
import type { SourceSettings } from '../model/manifest-schemas.ts'
import { hasPromptsOrResources } from '../model/server-content.ts'

export interface StoredEdition {
  editionId: string
  edition: Edition
}

export interface Source extends StoredEdition {
  id: string
  name: string
  location: SourceLocation
  settings: SourceSettings
  /** As in its `SourceRecord`. */
  variableOrigins?: string[] | undefined
  /** As in its `SourceRecord`. No caller sees its tools. */
  waiting?: (StoredEdition & { isRejected: boolean }) | undefined
}

/** Before its filters and the owner's overrides. */
export function hasTools(source: Source | undefined): boolean {
  return source !== undefined && source.edition.tools.length > 0
}

/** Tools, prompts or resources. A source that has none has not answered yet, or is empty. */
export function offersAnything(source: Source | undefined): boolean {
  return hasTools(source) || (source !== undefined && hasPromptsOrResources(source.edition))
}
