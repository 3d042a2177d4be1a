/** What search knows of one tool. */
export interface SearchDocument {
  name: string
  /** The operation id or the upstream tool's name; empty where there is none. */
  original: string
  family: string
  group: string
  summary: string
  /** The plain description, which starts with the summary. */
  description: string
  /** Upper case. Empty, like `path`, for a tool that is not an HTTP operation. */
  method: string
  path: string
  /** The names and descriptions of the top-level arguments, as one text. */
  parameters: string
  /** Set by the catalog's owner. */
  keywords: readonly string[]
  deprecated: boolean
}

/** How a query may name a family. */
export interface SearchFamily {
  name: string
  title: string
  aliases: readonly string[]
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
  /** The caller's scope. It is applied before the best are chosen, and to suggestions. */
  allows: (name: string) => boolean
  /** Who searches: the `key` whose own lessons count. Without it, only the shared ones do. */
  principalId?: string
  /** Only these families. */
  families?: readonly string[]
}

export interface SearchHit {
  name: string
  score: number
  /** The words of the query, as typed, that this tool matched. */
  matched: string[]
}

export interface SearchAnswer {
  hits: SearchHit[]
  /** Only when there are no hits. */
  suggestions?: { families: string[]; spellings: string[] }
}
