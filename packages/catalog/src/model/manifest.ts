/** What a revision holds. */
import type { FamilyOverride, SavedView, SourceSettings, ToolOverride } from './manifest-schemas.ts'
import type { GivenName } from './names.ts'
import type { Rule } from './rule.ts'

/** The settings that shape the tools themselves. They can only be given with the document. */
export const SET_AT_IMPORT = ['title', 'familyBy', 'prefix', 'names', 'overlay'] as const

/** Where a source's tools were read from. `written` is shown for a URL that a catalog file fills with a secret. */
export type SourceLocation =
  | { type: 'file'; path: string }
  | { type: 'url'; url: string; written?: string }
  | { type: 'upload' }
  | { type: 'starter' }
  | { type: 'mcp'; url: string; written?: string }
  | {
      type: 'command'
      command: string
      args: string[]
      cwd: string
      env?: Record<string, string>
      /** The variables that the owner has said are no secret. */
      plainEnv?: string[]
    }

/** The location of an MCP server. */
export type ServerLocation = Extract<SourceLocation, { type: 'mcp' | 'command' }>

/** What a source gives now, while that is not published. */
export interface WaitingRecord {
  edition: string
  /** It is kept, so that the same change is not offered again. */
  isRejected?: boolean | undefined
}

export interface SourceRecord {
  /** What its secrets belong to. A later source of the same name has another id. */
  id: string
  /** The id of the source's stored tools, a hash of their content. */
  edition: string
  location: SourceLocation
  settings: SourceSettings
  /** Where the tokens in its server variables and fixed arguments may go. Set only while its calls go elsewhere. */
  variableOrigins?: string[] | undefined
  waiting?: WaitingRecord | undefined
  /** As stored: the values that may be secret, encrypted. In memory, only while they cannot be decrypted. */
  sealed?: string
}

/** The ids of the editions that must be stored for as long as the record is. */
export function editionsOf({ edition, waiting }: SourceRecord): string[] {
  return waiting ? [edition, waiting.edition] : [edition]
}

/** What its owner says about a source. */
export type SourceParts = Pick<SourceRecord, 'location' | 'settings'>

/** The id of the source that a revision adds. */
export function newSourceId(name: string, revision: number): string {
  return `${name}@${revision}`
}

export function sourceNameOf(id: string): string {
  return id.replace(/@.*/, '')
}

export interface Manifest {
  sources: Record<string, SourceRecord>
  tools: Record<string, ToolOverride>
  families: Record<string, FamilyOverride>
  views: Record<string, SavedView>
  /** Left out while there are none. */
  rules?: Rule[] | undefined
  /** For each removed source, the names of its tools that a view, a rule or an override still used. */
  reservedNames?: Record<string, { prefix: boolean; names: GivenName[] }>
}

export const EMPTY_MANIFEST: Manifest = { sources: {}, tools: {}, families: {}, views: {} }
