import type { Tool } from '../model/edition.ts'

/** What the index needs of a tool, beside its segment. */
export type ToolFacts = Pick<
  Tool,
  'name' | 'original' | 'source' | 'family' | 'group' | 'method' | 'path' | 'readOnly' | 'deprecated'
>

/** What is said of many tools at once: of a source, a family, or one group of a source. */
export interface TopicText {
  /** The name of the source or family, or `source/group`. */
  name: string
  title?: string
  description?: string
  hosts?: readonly string[]
  aliases?: readonly string[]
}

/** The words of a query after which one key successfully called a tool. */
export interface Lesson {
  tool: string
  key: string
  words: readonly string[]
}

export interface SearchRequest {
  query: string
  limit: number
  /** How many of the best to pass over. */
  offset?: number
  /** The caller's scope, unless it is everything. It is applied before the best are chosen, and to everything else in the answer. */
  allows?: ((name: string) => boolean) | undefined
  /** Who searches: the `key` whose own lessons count. Without it, only the shared ones do. */
  principalId?: string
  /** Only these families. */
  families?: readonly string[]
  /** Only these tools of those families, all of which are in scope. */
  narrowsTo?: (name: string) => boolean
}

export interface SearchHit {
  name: string
  score: number
  /** The words of the query, as typed, that this tool matched. */
  matched: string[]
}

/** A word of the query that was found only as another. */
export interface Repair {
  typed: string
  found: string
}

/** The platform in scope that a query clearly names. */
export interface NamedPlatform {
  typed: string
  hasHits: boolean
  /** Whether one of its hits does what was asked. */
  fits: boolean
}

export interface SearchAnswer {
  hits: SearchHit[]
  /** The query's words, as typed, that no hit has. Stop words and values are left out. */
  unmatched: string[]
  repairs: Repair[]
  /** The families that the query names or describes, but that no hit belongs to. The best first. */
  families: string[]
  platform: NamedPlatform | undefined
  /** Words that stand where a platform's name would, but name none in scope. */
  unknownPlatform: string | undefined
  /** Only when there are no hits. */
  suggestions?: { families: string[]; spellings: string[] }
}
