import type { Draft, Source, SourceLocation, SourceSettings } from '@toolprism/catalog'
import type { CallServices, CheckedCall, PreparedCall } from '../../calls/call.ts'
import type { Workspace } from '../../workspace.ts'
import type { DocumentInput, DocumentReader } from './read-document.ts'

/** A source as it is to be, before its tools are known. */
export interface PendingSource<Location extends SourceLocation = SourceLocation> extends DocumentInput {
  name: string
  location: Location
  settings: SourceSettings
  /** Credentials that will be stored with it, by scheme. */
  secrets: Record<string, string>
  /** Set if a catalog file declares it. */
  isFromFile?: true
  /** The schemes that were given as secrets. The others were detected among its headers, variables and addresses. */
  declaredSchemes?: string[]
  /** What a catalog file gives as it did before. The stored secrets stay. */
  unchangedSecrets?: Record<string, string>
}

export interface DiscoveryContext {
  workspace: Workspace
  documents: DocumentReader
  /** The source of the same name that the catalog has now. */
  existing: Source | undefined
}

/** All that differs between the kinds of source. There is one for each type of location. */
export interface SourceKind<Location extends SourceLocation = SourceLocation> {
  /** Whether it reads a file or runs a program on the host. Adding or changing one then needs host access. */
  touchesHost: boolean
  /** Whether a call may send progress, or answer with content that only the SDK can convert. */
  needsStream: boolean
  /** The location as one text. It may hold a secret. */
  locationText(location: Location): string
  /** Reads the source's tools. */
  discover(source: PendingSource<Location>, context: DiscoveryContext): Promise<Draft>
  /**
   * Like `discover`, for a source that may be out of reach for a time: it uses the stored credentials, and
   * fails with a `SourceError`. A kind without this is updated only by another import.
   */
  refresh?(source: PendingSource<Location>, context: DiscoveryContext): Promise<Draft>
  /** What a source has while it has never answered. */
  emptyDraft(): Draft
  /** Where its calls go, and so what its credentials are bound to. */
  origins(source: Source & { location: Location }): string[]
  /** What a relative OAuth token URL is resolved against. */
  baseUrl(source: Source & { location: Location }): URL | undefined
  prepare(call: CheckedCall, services: CallServices): PreparedCall
}

export type LocationOfType<Type extends SourceLocation['type']> = Extract<SourceLocation, { type: Type }>

/** Enough of a source to tell where its calls go and which credentials it takes. */
export function sourceWithoutTools({ name, location, settings }: PendingSource, draft: Draft): Source {
  return {
    name,
    location,
    settings,
    editionId: '',
    edition: { ...draft, tools: [], families: {}, retired: [] },
  }
}
