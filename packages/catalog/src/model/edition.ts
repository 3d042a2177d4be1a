/** An edition is one source's tools as one import left them. It never changes, and its id is its hash. */

import type { JsonObject } from './json.ts'
import type { GivenName } from './names.ts'
import type { Scheme, Server } from './operation.ts'
import type { Resource, ServerContent } from './server-content.ts'

/** How many warnings an edition keeps. */
export const MAX_WARNINGS = 50

export type EditionKind = 'openapi' | 'tool-list' | 'mcp'

export interface Annotations {
  title?: string
  readOnlyHint?: boolean
  destructiveHint?: boolean
  idempotentHint?: boolean
  openWorldHint?: boolean
}

export interface Skipped {
  operation: string
  reason: string
}

/** What a source says of itself, beside its tools. */
export interface SourceFacts {
  kind: EditionKind
  title: string
  description: string
  /** The path of its document, if that was found from another address. */
  foundAt?: string
  servers: Server[]
  /** For a document that names no server: how many steps of its own path its calls are, or may have to be, under. */
  basePath?: { steps: number; isCertain: boolean }
  /** The one that a credential is most likely for comes first. */
  schemes: Record<string, Scheme>
  /** Whether some operation cannot be called without a credential. */
  secured: boolean
  skipped: Skipped[]
  warnings: string[]
  /** Only an MCP server that has more than tools has this. */
  content?: ServerContent | undefined
}

export interface PortableSchema extends JsonObject {
  type: 'object'
  properties: Record<string, JsonObject>
  required?: string[]
}

/** A tool as `tools/list` shows it. */
export interface Listing {
  name: string
  title?: string | undefined
  description: string
  inputSchema: PortableSchema
  annotations: Annotations
  icons?: JsonObject[] | undefined
  _meta?: JsonObject | undefined
}

/** The part of a tool that stays in memory. */
export interface Tool extends GivenName {
  source: string
  family: string
  group: string
  summary: string
  readOnly: boolean
  /** A write that only adds. Any other write is destructive. */
  harmless?: boolean
  deprecated: boolean
  /** The size of its listing. */
  bytes: number
  hash: string
}

/** A tool that has gone. Its name is kept for its return. */
export interface RetiredTool extends GivenName {
  /** What views and rules knew it by. Missing if only its name was known. */
  was?: Pick<Tool, 'family' | 'group' | 'readOnly' | 'harmless'> | undefined
}

export interface Edition extends SourceFacts {
  /** Sorted by name. */
  tools: Tool[]
  /** The families that are not the source itself. */
  families: Record<string, { title: string; description: string }>
  /** By group: what the document says of the tag that it was named after. */
  groupDescriptions: Record<string, string>
  /** The optional arguments that most of its tools have. Signatures leave them out. */
  sharedArguments: string[]
  retired: RetiredTool[]
}

/** A part of an edition's indexes, as it is stored. */
export interface NamedSegment {
  name: string
  version: string
  bytes: Uint8Array
}

/** An edition with the parts that are read on demand, as JSON text. */
export interface CompiledSource {
  id: string
  edition: Edition
  definitions: string
  details: { name: string; listing: string; operation: string }[]
  /** Builds its indexes, which are no part of the id. Only an edition that is about to be stored needs them. */
  segments(): NamedSegment[]
  /** No part of the id. Undefined leaves the stored list as it is. */
  resources?: Resource[] | undefined
}

export interface ToolAddress {
  edition: string
  name: string
}

export const MARKS = ['read-only', 'harmless', 'destructive'] as const
export type Mark = (typeof MARKS)[number]

export function markOf({ readOnly, harmless }: Pick<Tool, 'readOnly' | 'harmless'>): Mark {
  if (readOnly) return 'read-only'
  return harmless ? 'harmless' : 'destructive'
}
