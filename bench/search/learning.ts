import { lessonWords } from '../../packages/catalog/src/search/lesson-words.ts'
import type { Lesson } from '../../packages/catalog/src/search/search-types.ts'
import { mrr, printTable, run } from './measures.ts'
import { BENCH_KEY, indexed, toolprism } from './rankers.ts'
import type { LabelledQuery, QuerySet } from './sets.ts'

/** As many as the store keeps for one tool and key. */
const LESSONS_KEPT = 20
/** How far down the results a caller looks for the right tool. With no bound, every query teaches. */
const READING_DEPTHS = [5, 25, Number.POSITIVE_INFINITY]

/** One key learns from every second query of a set, and the other queries are scored. */
export function reportLearning(sets: readonly QuerySet[]): void {
  const rows = sets.map((set) => {
    const engine = indexed(set.catalog)
    const ranker = toolprism(engine)
    const taught = set.queries.filter((_, at) => at % 2 === 0)
    const unseen = set.queries.filter((_, at) => at % 2 === 1)
    const calledTool = ({ query, relevant }: LabelledQuery, depth: number): string | undefined =>
      (Number.isFinite(depth) ? ranker(query, depth) : [...relevant]).find((name) => relevant.has(name))

    const lessonsByDepth = READING_DEPTHS.map((depth) =>
      taught.flatMap((query): Lesson[] => {
        const tool = calledTool(query, depth)
        return tool ? [{ tool, key: BENCH_KEY, words: lessonWords(query.query) }] : []
      }),
    )
    const scores = [[], ...lessonsByDepth].map((lessons) => {
      engine.setLessons(newest(lessons))
      return mrr(run(ranker, unseen)).toFixed(3)
    })
    return [set.name, ...scores]
  })
  printTable('Learning: MRR@10 on one half of the queries, after lessons from the other', [
    ['Set', 'No lessons', 'Tool was in the first 5', 'In the first 25', 'Every query teaches'],
    ...rows,
  ])
}

function newest(lessons: readonly Lesson[]): Lesson[] {
  return lessons.filter(
    ({ tool }, at) => lessons.slice(at).filter((later) => later.tool === tool).length <= LESSONS_KEPT,
  )
}
