import { MAX_LESSON_WORDS } from './lesson-words.ts'
import type { Lesson } from './search-types.ts'
import { LEARNED } from './weights.ts'
import { stem } from './words.ts'

/** However often one key repeats a word for a tool, it counts as this many lessons. */
const MAX_REPEATS = 2
/** The words of a longer lesson count for less each, since most of them were not what found the tool. */
const FOCUSED_LESSON = 12
/** Past this many words for one tool, a key's words share the same total weight. */
const WORD_BUDGET = 60
const NO_TOOLS: ReadonlyMap<string, number> = new Map()

interface Taught {
  lessons: readonly Lesson[]
  terms: string[]
}

/** The words that callers used to find each tool, apart from the catalog's own so that none is ever suggested. */
export class LearnedWords {
  private readonly byTool = new Map<string, Taught>()
  private readonly byTerm = new Map<string, Map<string, number>>()

  /** The tools that were found with a term, each with a weight below 1. */
  toolsFor(term: string): ReadonlyMap<string, number> {
    return this.byTerm.get(term) ?? NO_TOOLS
  }

  /** Works only on the tools whose lessons differ from last time. */
  replace(lessons: readonly Lesson[]): void {
    const grouped = groupBy(lessons, (lesson) => lesson.tool)
    for (const [tool, taught] of this.byTool) {
      if (sameLessons(taught.lessons, grouped.get(tool) ?? [])) grouped.delete(tool)
      else this.forget(tool, taught)
    }
    const stems = new Map<string, string>()
    const termOf = (word: string): string => stems.get(word) ?? stems.set(word, stem(word)).get(word) ?? word
    for (const [tool, own] of grouped) this.learn(tool, own, termOf)
  }

  private learn(tool: string, lessons: readonly Lesson[], termOf: (word: string) => string): void {
    const evidence = new Map<string, number>()
    const byKey = groupBy(lessons, (lesson) => lesson.key)
    for (const key of [...byKey.keys()].sort()) {
      const counts = new Map<string, number>()
      for (const lesson of byKey.get(key) ?? []) {
        const each = Math.min(1, FOCUSED_LESSON / lesson.words.length)
        for (const term of new Set(lesson.words.slice(0, MAX_LESSON_WORDS).map(termOf))) {
          counts.set(term, Math.min((counts.get(term) ?? 0) + each, MAX_REPEATS))
        }
      }
      const total = [...counts.values()].reduce((sum, count) => sum + count, 0)
      const share = Math.min(1, WORD_BUDGET / total)
      for (const [term, count] of counts) evidence.set(term, (evidence.get(term) ?? 0) + count * share)
    }
    for (const [term, amount] of evidence) {
      const tools = this.byTerm.get(term) ?? new Map<string, number>()
      this.byTerm.set(term, tools.set(tool, amount / (amount + LEARNED.half)))
    }
    this.byTool.set(tool, { lessons, terms: [...evidence.keys()] })
  }

  private forget(tool: string, taught: Taught): void {
    for (const term of taught.terms) {
      const tools = this.byTerm.get(term)
      tools?.delete(tool)
      if (tools?.size === 0) this.byTerm.delete(term)
    }
    this.byTool.delete(tool)
  }
}

function groupBy(lessons: readonly Lesson[], keyOf: (lesson: Lesson) => string): Map<string, Lesson[]> {
  const groups = new Map<string, Lesson[]>()
  for (const lesson of lessons) {
    const group = groups.get(keyOf(lesson))
    if (group) group.push(lesson)
    else groups.set(keyOf(lesson), [lesson])
  }
  return groups
}

function sameLessons(before: readonly Lesson[], after: readonly Lesson[]): boolean {
  return (
    before.length === after.length &&
    before.every(({ key, words }, at) => {
      const other = after[at]
      return (
        key === other?.key &&
        words.length === other.words.length &&
        words.every((w, i) => w === other.words[i])
      )
    })
  )
}
