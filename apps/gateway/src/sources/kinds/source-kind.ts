import { type Draft, getOwn, type Source, type SourceLocation, type SourceSettings } from '@toolprism/catalog'
import type { CallServices, CheckedCall, PreparedCall } from '../../calls/call.ts'
import type { SecretRole } from '../../credentials/vault.ts'
import type { Workspace } from '../../workspace.ts'
import type { DocumentInput, DocumentReader } from '../documents/read-document.ts'

/** A catalog file, or a client's list of servers, as far as it concerns the secrets of one source. */
export interface GivingFile {
  kind: 'catalog' | 'client'
  /** Empty for one that came in a request. */
  path: string
  /** Every scheme that the source's entry names, also with an empty value. */
  namedSchemes: string[]
  /** False where the entry only stands for the stored address or command, and so says nothing of the secrets in it. */
  hasLocation: boolean
}

/** A source as it is to be, before its tools are known. */
export interface PendingSource<Location extends SourceLocation = SourceLocation> extends DocumentInput {
  name: string
  location: Location
  settings: SourceSettings
  /** Credentials that will be stored with it, by scheme. */
  secrets: Record<string, string>
  /** By scheme. A secret that has none here was detected. */
  roles?: Record<string, SecretRole>
  /** The file that gives it, if one does. */
  file?: GivingFile | undefined
  /** What that file gives as it did before. The stored secrets stay. */
  unchangedSecrets?: Record<string, string>
  /** The stored secrets that go, because that file no longer gives them. */
  droppedSchemes?: string[]
}

export function roleOf({ roles }: Pick<PendingSource, 'roles'>, scheme: string): SecretRole {
  return getOwn(roles, scheme) ?? 'detected'
}

export interface DiscoveryContext {
  workspace: Workspace
  documents: DocumentReader
  /** The source of the same name that the catalog has now. */
  existing: Source | undefined
  /** Told when a server has started, and only waits for late tools. The next source need not wait for that. */
  onStarted?(): void
}

/** All that differs between the kinds of source. There is one for each type of location. */
export interface SourceKind<Location extends SourceLocation = SourceLocation> {
  /** Whether it reads a file or runs a program on the host. Adding or changing one then needs host access. */
  touchesHost: boolean
  /** Whether a call may send progress or ask its user, and takes the request's `_meta`. */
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
export function sourceWithoutTools(
  { name, location, settings }: PendingSource,
  draft: Draft,
  existing?: Source,
): Source {
  return {
    // A source has no id, and so no secrets, before it is published.
    id: existing?.id ?? '',
    name,
    location,
    settings,
    editionId: '',
    edition: { ...draft, tools: [], families: {}, groupDescriptions: {}, sharedArguments: [], retired: [] },
  }
}
