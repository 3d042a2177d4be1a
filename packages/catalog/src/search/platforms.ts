import type { SearchFamily } from './search-types.ts'
import type { IndexedTool, Scope, TermIndex } from './term-index.ts'
import { PLATFORM_NAMES } from './vocabulary.ts'
import { contentWords, isStopWord, splitWords, stem } from './words.ts'

/** Where a query names a family, and how surely, from 0 to 1. */
export interface Mention {
  confidence: number
  positions: number[]
}

/** An `alias` is set by the owner, so it is never doubted. A `part` is one word of a longer name. */
type Naming = 'alias' | 'whole' | 'part'

const MAX_NAME_LENGTH = 5
const PART_CONFIDENCE = 0.5
/** A stray "gh-pages" in another family's text must not unmake "gh". */
const SHORT_NAME_CONFIDENCE = 0.8
/** Tools outside the family that are assumed to use any word, so that one tool alone proves little. */
const ASSUMED_OUTSIDERS = 2
const TITLE_FILLER = /^(?:api|apis|rest|public|documentation|specification|client|service|v|\d+)$/

/** Finds the platforms that a query names: by name, title, alias or a usual short name, with or without spaces. */
export class Platforms {
  /** Tool ids by family. */
  private readonly members = new Map<string, Set<number>>()
  private readonly names = new NameTable()
  private titles = new NameTable()

  constructor(private readonly index: TermIndex) {}

  add(tool: IndexedTool): void {
    const members = this.members.get(tool.family) ?? new Set()
    if (members.size === 0) {
      for (const [key, naming] of namings(tool.family)) this.names.set(key, tool.family, naming)
    }
    this.members.set(tool.family, members.add(tool.id))
  }

  remove(tool: IndexedTool): void {
    const members = this.members.get(tool.family)
    members?.delete(tool.id)
    if (members?.size !== 0) return
    this.members.delete(tool.family)
    for (const [key] of namings(tool.family)) this.names.delete(key, tool.family)
  }

  describe(families: readonly SearchFamily[]): void {
    this.titles = new NameTable()
    for (const { name, title, aliases } of families) {
      const words = splitWords(title).filter((word) => !TITLE_FILLER.test(word))
      this.titles.set(words.join(''), name, 'whole')
      for (const alias of aliases) this.titles.set(splitWords(alias).join(''), name, 'alias')
    }
  }

  /** Every family that has a tool, the largest first. */
  families(): string[] {
    return [...this.members]
      .sort(([a, aTools], [b, bTools]) => bTools.size - aTools.size || (a < b ? -1 : 1))
      .map(([family]) => family)
  }

  idsIn(family: string): Iterable<number> {
    return this.members.get(family) ?? []
  }

  hasToolIn(family: string, scope: Scope): boolean {
    for (const id of this.idsIn(family)) if (scope(id)) return true
    return false
  }

  isName(word: string, scope: Scope): boolean {
    return this.lookUp(word, scope).size > 0
  }

  /** By family, with the surest mention of each. */
  mentionsIn(words: readonly string[], scope: Scope): Map<string, Mention> {
    const mentions = new Map<string, Mention>()
    const seen = new Set<string>()
    for (let start = 0; start < words.length; start++) {
      for (let end = start + 1; end <= Math.min(start + MAX_NAME_LENGTH, words.length); end++) {
        const span = words.slice(start, end)
        const key = span.join('')
        const named = this.lookUp(key, scope)
        if (named.size === 0 || seen.has(key)) continue
        seen.add(key)
        const sureness = Math.max(
          this.sureness(span, named),
          PLATFORM_NAMES.has(key) ? SHORT_NAME_CONFIDENCE : 0,
        )
        const positions = span.map((_, at) => start + at)
        for (const [family, naming] of named) {
          const confidence = { alias: 1, whole: sureness, part: sureness * PART_CONFIDENCE }[naming]
          if (confidence > (mentions.get(family)?.confidence ?? 0))
            mentions.set(family, { confidence, positions })
        }
      }
    }
    return mentions
  }

  /** A family with no tool in scope has no names, or a search would give its aliases away. */
  private lookUp(key: string, scope: Scope): Map<string, Naming> {
    const named = new Map<string, Naming>()
    const usual = PLATFORM_NAMES.get(key) ?? key
    for (const families of [this.names.get(usual), this.names.get(key), this.titles.get(key)]) {
      for (const [family, naming] of families ?? [])
        if (this.hasToolIn(family, scope)) named.set(family, naming)
    }
    return named
  }

  /**
   * How surely words name families, by the share of the tools that use them which are in those families.
   * That tells a brand from a family that happens to be called "weather" or "files".
   */
  private sureness(span: readonly string[], named: ReadonlyMap<string, Naming>): number {
    if (span.every(isStopWord)) return 0
    const isMember = new Uint8Array(this.index.tools.length)
    for (const family of named.keys()) for (const id of this.idsIn(family)) isMember[id] = 1
    let doubt = 1
    for (const word of span.filter((text) => !isStopWord(text))) {
      const list = this.index.postings(stem(word))
      if (!list) return 1
      let inside = 0
      for (let position = 0; position < list.size; position++) inside += isMember[list.idAt(position)] ?? 0
      doubt *= 1 - inside / (list.size + ASSUMED_OUTSIDERS)
    }
    return 1 - doubt / span.length
  }
}

function namings(family: string): [string, Naming][] {
  const parts = contentWords(family).map((word): [string, Naming] => [word, 'part'])
  return [...parts, [splitWords(family).join(''), 'whole']]
}

/** From a name without its spaces to families. A final s is ignored: "acme sheet" names acme_sheets. */
class NameTable {
  private readonly entries = new Map<string, Map<string, Naming>>()

  get(key: string): ReadonlyMap<string, Naming> | undefined {
    return this.entries.get(singular(key))
  }

  set(key: string, family: string, naming: Naming): void {
    const families = this.entries.get(singular(key)) ?? new Map<string, Naming>()
    this.entries.set(singular(key), families.set(family, naming))
  }

  delete(key: string, family: string): void {
    const families = this.entries.get(singular(key))
    families?.delete(family)
    if (families?.size === 0) this.entries.delete(singular(key))
  }
}

function singular(key: string): string {
  return key.length > 4 && key.endsWith('s') ? key.slice(0, -1) : key
}
