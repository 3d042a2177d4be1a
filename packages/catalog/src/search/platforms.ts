import type { SearchFamily } from './search-types.ts'
import type { IndexedTool, TermIndex, ToolFilter } from './term-index.ts'
import { PLATFORM_NAMES } from './vocabulary.ts'
import { contentWords, isStopWord, splitWords, stem } from './words.ts'

/** Where a query names a family, with a confidence from 0 to 1. */
export interface Mention {
  confidence: number
  positions: number[]
}

/** An `alias` is set by the owner, so it is never doubted. A `part` is one word of a longer name. */
type NameKind = 'alias' | 'whole' | 'part'

const MAX_NAME_WORDS = 5
const PART_CONFIDENCE = 0.5
/** A stray "gh-pages" in another family's text must not stop "gh" from naming GitHub. */
const SHORT_NAME_CONFIDENCE = 0.8
/** Tools outside the family that are assumed to use any word, so that one tool alone proves little. */
const ASSUMED_OUTSIDE_USES = 2
const TITLE_FILLER = /^(?:api|apis|rest|public|documentation|specification|client|service|v|\d+)$/

/** Finds the platforms that a query names: by name, title, alias or a usual short name, with or without spaces. */
export class Platforms {
  /** Tool ids by family. */
  private readonly toolIds = new Map<string, Set<number>>()
  private readonly names = new NameTable()
  private titles = new NameTable()

  constructor(private readonly index: TermIndex) {}

  add(tool: IndexedTool): void {
    const toolIds = this.toolIds.get(tool.family) ?? new Set()
    if (toolIds.size === 0) {
      for (const [key, kind] of namesOf(tool.family)) this.names.set(key, tool.family, kind)
    }
    toolIds.add(tool.id)
    this.toolIds.set(tool.family, toolIds)
  }

  remove(tool: IndexedTool): void {
    const toolIds = this.toolIds.get(tool.family)
    toolIds?.delete(tool.id)
    if (toolIds?.size !== 0) return
    this.toolIds.delete(tool.family)
    for (const [key] of namesOf(tool.family)) this.names.delete(key, tool.family)
  }

  setTitles(families: readonly SearchFamily[]): void {
    this.titles = new NameTable()
    for (const { name, title, aliases } of families) {
      const words = splitWords(title).filter((word) => !TITLE_FILLER.test(word))
      this.titles.set(words.join(''), name, 'whole')
      for (const alias of aliases) this.titles.set(splitWords(alias).join(''), name, 'alias')
    }
  }

  /** Every family that has a tool, the largest first. */
  families(): string[] {
    return [...this.toolIds]
      .sort(([a, aTools], [b, bTools]) => bTools.size - aTools.size || (a < b ? -1 : 1))
      .map(([family]) => family)
  }

  idsIn(family: string): Iterable<number> {
    return this.toolIds.get(family) ?? []
  }

  hasToolIn(family: string, inScope: ToolFilter): boolean {
    for (const id of this.idsIn(family)) if (inScope(id)) return true
    return false
  }

  isName(word: string, inScope: ToolFilter): boolean {
    return this.familiesNamed(word, inScope).size > 0
  }

  /** By family, with the most confident mention of each. */
  mentionsIn(words: readonly string[], inScope: ToolFilter): Map<string, Mention> {
    const mentions = new Map<string, Mention>()
    const seen = new Set<string>()
    for (let start = 0; start < words.length; start++) {
      for (let end = start + 1; end <= Math.min(start + MAX_NAME_WORDS, words.length); end++) {
        const span = words.slice(start, end)
        const key = span.join('')
        const named = this.familiesNamed(key, inScope)
        if (named.size === 0 || seen.has(key)) continue
        seen.add(key)
        const minConfidence = PLATFORM_NAMES.has(key) ? SHORT_NAME_CONFIDENCE : 0
        const whole = Math.max(this.nameConfidence(span, named), minConfidence)
        const confidenceByKind = { alias: 1, whole, part: whole * PART_CONFIDENCE }
        const positions = span.map((_, at) => start + at)
        for (const [family, kind] of named) {
          const confidence = confidenceByKind[kind]
          if (confidence > (mentions.get(family)?.confidence ?? 0))
            mentions.set(family, { confidence, positions })
        }
      }
    }
    return mentions
  }

  /** A family with no tool in scope has no names, or a search would give its aliases away. */
  private familiesNamed(key: string, inScope: ToolFilter): Map<string, NameKind> {
    const named = new Map<string, NameKind>()
    const usual = PLATFORM_NAMES.get(key) ?? key
    for (const families of [this.names.get(usual), this.names.get(key), this.titles.get(key)]) {
      for (const [family, kind] of families ?? [])
        if (this.hasToolIn(family, inScope)) named.set(family, kind)
    }
    return named
  }

  /**
   * The confidence that words name these families: the share of the tools with those words that are in them.
   * That tells a brand from a family that happens to be called "weather" or "files".
   */
  private nameConfidence(span: readonly string[], named: ReadonlyMap<string, NameKind>): number {
    if (span.every(isStopWord)) return 0
    const isMember = new Uint8Array(this.index.tools.length)
    for (const family of named.keys()) for (const id of this.idsIn(family)) isMember[id] = 1
    let doubt = 1
    for (const word of span.filter((text) => !isStopWord(text))) {
      const list = this.index.postings(stem(word))
      if (!list) return 1
      let inside = 0
      for (let position = 0; position < list.size; position++) inside += isMember[list.idAt(position)] ?? 0
      doubt *= 1 - inside / (list.size + ASSUMED_OUTSIDE_USES)
    }
    return 1 - doubt / span.length
  }
}

function namesOf(family: string): [string, NameKind][] {
  const parts = contentWords(family).map((word): [string, NameKind] => [word, 'part'])
  return [...parts, [splitWords(family).join(''), 'whole']]
}

/** From a name without its spaces to families. A final s is ignored: "acme sheet" names acme_sheets. */
class NameTable {
  private readonly entries = new Map<string, Map<string, NameKind>>()

  get(key: string): ReadonlyMap<string, NameKind> | undefined {
    return this.entries.get(singular(key))
  }

  set(key: string, family: string, kind: NameKind): void {
    const families = this.entries.get(singular(key)) ?? new Map<string, NameKind>()
    families.set(family, kind)
    this.entries.set(singular(key), families)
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
