import type { Tool } from './edition.ts'
import { labelsOf, matchesPattern, withoutLabelPrefix } from './pattern.ts'

/** Up to this many patterns, trying each costs less than the index. */
const FEW_PATTERNS = 8
const BUCKETS = 4096
/** Stands before and after a text, so that its first and last characters make trigrams of their own. */
const EDGE = '\n'

interface Entry {
  pattern: string
  /** The pattern as it is matched against one label. */
  text: string
}

/**
 * Many patterns, of which only a few are tried on each tool. A pattern is filed under one of its trigrams, a run of
 * three plain characters, and can match only a label that has this trigram too.
 */
export class PatternList {
  private readonly alwaysTried: string[] = []
  private readonly buckets: (Entry[] | undefined)[] | undefined

  constructor(given: readonly string[] = []) {
    const patterns = [...new Set(given)]
    if (patterns.length <= FEW_PATTERNS) this.alwaysTried = patterns
    else this.buckets = this.file(patterns.flatMap(entriesOf))
  }

  /** Whether `matches` holds for some pattern. It may not be asked about one that matches no label of the tool. */
  some(tool: Tool, matches: (pattern: string, tool: Tool) => boolean): boolean {
    for (const pattern of this.alwaysTried) if (matches(pattern, tool)) return true
    const { buckets } = this
    if (!buckets) return false
    for (const label of labelsOf(tool)) {
      let trigram = withCharacter(0, EDGE.charCodeAt(0))
      for (let at = 0; at <= label.length; at++) {
        trigram = withCharacter(trigram, at < label.length ? label.charCodeAt(at) : EDGE.charCodeAt(0))
        const entries = buckets[trigram]
        if (!entries) continue
        for (const { text, pattern } of entries)
          if (matchesPattern(text, label) && matches(pattern, tool)) return true
      }
    }
    return false
  }

  /** Each entry goes under the trigram that the fewest others share, so that no bucket grows long. */
  private file(entries: readonly Entry[]): (Entry[] | undefined)[] {
    const uses = new Uint32Array(BUCKETS)
    const usesOf = (trigram: number): number => uses[trigram] ?? 0
    for (const { text } of entries)
      for (const trigram of trigramsOf(text)) uses[trigram] = usesOf(trigram) + 1

    const buckets = new Array<Entry[] | undefined>(BUCKETS)
    for (const entry of entries) {
      const [rarest] = trigramsOf(entry.text).sort((a, b) => usesOf(a) - usesOf(b))
      if (rarest === undefined) this.alwaysTried.push(entry.pattern)
      else buckets[rarest] = [...(buckets[rarest] ?? []), entry]
    }
    return buckets
  }
}

/** An upstream's id may itself start with `name:` or `id:`, so such a pattern is filed both ways. */
function entriesOf(pattern: string): Entry[] {
  const texts = new Set([pattern, withoutLabelPrefix(pattern)])
  return [...texts].map((text) => ({ pattern, text }))
}

function trigramsOf(text: string): number[] {
  const trigrams: number[] = []
  for (const piece of `${EDGE}${text}${EDGE}`.split('*')) {
    let trigram = 0
    for (let at = 0; at < piece.length; at++) {
      trigram = withCharacter(trigram, piece.charCodeAt(at))
      if (at >= 2) trigrams.push(trigram)
    }
  }
  return trigrams
}

/** A rolling hash of 12 bits. Each character shifts it by 4, so it depends on the last three only. */
function withCharacter(trigram: number, code: number): number {
  return ((trigram << 4) ^ code) & (BUCKETS - 1)
}
