import { stem } from '../analysis/words.ts'
import { MAX_LESSON_WORDS } from './lesson-words.ts'
import type { Lesson } from './search-types.ts'
import { LEARNED } from './weights.ts'

/** However often one key repeats a word for a tool, it counts as this many lessons. */
const MAX_REPEATS = 2
/** The words of a longer lesson count for less each, since most of them were not what found the tool. */
const MAX_FULL_WEIGHT_WORDS = 12
/** Past this many words for one tool, a key's words share the same total weight. */
const MAX_WEIGHT_PER_KEY = 60
/** A word counts for everyone once this many keys have taught it for the same tool. */
const KEYS_TO_SHARE = 3

/** What one caller may know of the lessons: the tools that were found with a term, each with a weight below 1. */
export type LearnedTools = (term: string) => ReadonlyMap<string, number>

/** For one term and one tool: how much each key has taught. */
type Evidence = Map<string, number>

interface ToolLessons {
  lessons: readonly Lesson[]
  terms: string[]
}

/** The words that callers used to find each tool, apart from the catalog's own so that none is ever suggested. */
export class LearnedWords {
  private readonly byTool = new Map<string, ToolLessons>()
  private readonly byTerm = new Map<string, Map<string, Evidence>>()

  /** The key's own words and the shared ones. Ranking sees nothing else, so no score can reveal another's word. */
  visibleTo(key: string | undefined): LearnedTools {
    const cache = new Map<string, Map<string, number>>()
    return (term) => {
      const weights = cache.get(term) ?? this.weightsOf(term, key)
      cache.set(term, weights)
      return weights
    }
  }

  /** Works only on the tools whose lessons differ from last time. */
  replace(lessons: readonly Lesson[]): void {
    const grouped = groupLessons(lessons, 'tool')
    for (const [tool, known] of this.byTool) {
      if (sameLessons(known.lessons, grouped.get(tool) ?? [])) grouped.delete(tool)
      else this.forget(tool, known)
    }
    for (const [tool, toolLessons] of grouped) this.learn(tool, toolLessons)
  }

  private weightsOf(term: string, key: string | undefined): Map<string, number> {
    const weights = new Map<string, number>()
    for (const [tool, evidence] of this.byTerm.get(term) ?? []) {
      const amount = visibleAmount(evidence, key)
      if (amount > 0) weights.set(tool, amount / (amount + LEARNED.lessonsForHalfWeight))
    }
    return weights
  }

  private learn(tool: string, lessons: readonly Lesson[]): void {
    const evidenceByTerm = new Map<string, Evidence>()
    const byKey = groupLessons(lessons, 'key')
    for (const key of [...byKey.keys()].sort()) {
      const counts = countTerms(byKey.get(key) ?? [])
      const share = Math.min(1, MAX_WEIGHT_PER_KEY / sum(counts.values()))
      for (const [term, count] of counts) {
        evidenceByTerm.set(term, (evidenceByTerm.get(term) ?? new Map()).set(key, count * share))
      }
    }
    for (const [term, evidence] of evidenceByTerm) {
      this.byTerm.set(term, (this.byTerm.get(term) ?? new Map()).set(tool, evidence))
    }
    this.byTool.set(tool, { lessons, terms: [...evidenceByTerm.keys()] })
  }

  private forget(tool: string, known: ToolLessons): void {
    for (const term of known.terms) {
      const tools = this.byTerm.get(term)
      tools?.delete(tool)
      if (tools?.size === 0) this.byTerm.delete(term)
    }
    this.byTool.delete(tool)
  }
}

function visibleAmount(evidence: Evidence, key: string | undefined): number {
  if (evidence.size >= KEYS_TO_SHARE) return sum(evidence.values())
  return key === undefined ? 0 : (evidence.get(key) ?? 0)
}

function sum(amounts: Iterable<number>): number {
  return [...amounts].reduce((total, amount) => total + amount, 0)
}

/** How often each term occurs in the lessons of one key for one tool. */
function countTerms(lessons: readonly Lesson[]): Map<string, number> {
  const counts = new Map<string, number>()
  for (const { words } of lessons) {
    const weightPerWord = Math.min(1, MAX_FULL_WEIGHT_WORDS / words.length)
    for (const term of new Set(words.slice(0, MAX_LESSON_WORDS).map(stem))) {
      counts.set(term, Math.min((counts.get(term) ?? 0) + weightPerWord, MAX_REPEATS))
    }
  }
  return counts
}

function groupLessons(lessons: readonly Lesson[], field: 'tool' | 'key'): Map<string, Lesson[]> {
  const groups = new Map<string, Lesson[]>()
  for (const lesson of lessons) {
    const group = groups.get(lesson[field])
    if (group) group.push(lesson)
    else groups.set(lesson[field], [lesson])
  }
  return groups
}

function sameLessons(before: readonly Lesson[], after: readonly Lesson[]): boolean {
  return before.length === after.length && before.every((lesson, index) => sameLesson(lesson, after[index]))
}

function sameLesson(a: Lesson, b: Lesson | undefined): boolean {
  if (a.key !== b?.key || a.words.length !== b.words.length) return false
  return a.words.every((word, index) => word === b.words[index])
}
