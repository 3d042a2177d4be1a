import type { ToolAction } from '../analysis/tool-action.ts'
import { type Action, VERBS } from '../analysis/vocabulary.ts'
import { stem } from '../analysis/words.ts'

/** Indexed by the query's action, then by the tool's. 1 is the same action, and -1 a conflicting one. */
const ACTION_MATCH: Record<Action, Record<Action | 'unknown', number>> = {
  get: { get: 1, list: 0.5, search: 0.5, create: -1, update: -1, delete: -1, act: -0.2, unknown: 0.6 },
  list: { get: 0.5, list: 1, search: 0.5, create: -1, update: -1, delete: -1, act: -0.2, unknown: 0.6 },
  search: { get: 0, list: 0.5, search: 1, create: -1, update: -1, delete: -1, act: -0.2, unknown: 0.5 },
  create: { get: -0.7, list: -0.7, search: -0.7, create: 1, update: 0, delete: -0.7, act: 0.4, unknown: 0.3 },
  update: { get: -0.7, list: -0.7, search: -0.7, create: 0, update: 1, delete: -0.7, act: 0.4, unknown: 0.3 },
  delete: {
    get: -0.7,
    list: -0.7,
    search: -0.7,
    create: -0.7,
    update: -0.3,
    delete: 1,
    act: 0.4,
    unknown: 0.3,
  },
  act: { get: -0.7, list: -0.7, search: -0.7, create: 1, update: 0.5, delete: -0.7, act: 1, unknown: 0.3 },
}

const GENERIC_VERB_TERMS: ReadonlyMap<string, Action> = new Map(
  [...VERBS].filter(([, verb]) => verb.isGeneric).map(([word, verb]) => [stem(word), verb.action]),
)

export function actionMatch(asked: Action, actual: ToolAction): number {
  const matches = ACTION_MATCH[asked]
  return actual === 'upsert' ? Math.max(matches.create, matches.update) : matches[actual]
}

/** The terms of the generic verbs for this action. */
export function termsOfAction(action: Action): string[] {
  return [...GENERIC_VERB_TERMS].filter(([, termAction]) => termAction === action).map(([term]) => term)
}

export function isActionTerm(term: string): boolean {
  return GENERIC_VERB_TERMS.has(term)
}
