import type { SearchDocument } from './search-document.ts'
import { type Action, VERBS, type Verb } from './vocabulary.ts'
import { contentWords, isPlural, splitWords } from './words.ts'

/** `upsert` creates or updates. */
export type ToolAction = Action | 'upsert' | 'unknown'

const SUMMARY_PREAMBLE =
  /^(?:use )?(?:this|the) (?:api )?(?:endpoint|method|operation|call|api|tool)(?: allows| lets)?/i
const ENDS_IN_PARAMETER = /\}(?:\.\w+)?\/?$/

/** What a tool does, by its method, the verb that starts its summary and the verbs in its name. */
export function toolAction(document: SearchDocument, nameWords: readonly string[]): ToolAction {
  const { method, path } = document
  if (method === 'DELETE') return 'delete'
  const summaryWords = contentWords(
    document.summary.slice(0, 100).replace(method, '').replace(SUMMARY_PREAMBLE, ''),
  )
  const candidates = [verbFromAnyForm(summaryWords[0] ?? ''), ...nameWords.map((word) => VERBS.get(word))]
  const verbs = candidates.filter((verb) => verb !== undefined)
  const genericAction = verbs.find((verb) => verb.isGeneric)?.action
  const statedAction = genericAction ?? verbs[0]?.action

  if (method === 'GET' || method === 'HEAD' || isReadAction(statedAction)) {
    // Some APIs change things through GET.
    if (verbs[0]?.isGeneric && !isReadAction(statedAction)) return verbs[0].action
    return readActionOf(verbs, nameWords, summaryWords, path)
  }
  const leadingActions = summaryWords
    .slice(0, 2)
    .map((word) => verbFromAnyForm(word))
    .filter((verb) => verb?.isGeneric)
    .map((verb) => verb?.action)
  if (leadingActions.includes('create') && leadingActions.includes('update')) return 'upsert'
  if (genericAction) return genericAction
  if (method === '') return 'unknown'
  const postsToOneItem = method === 'POST' && ENDS_IN_PARAMETER.test(path)
  if (method === 'PATCH' || (postsToOneItem && statedAction !== 'act')) return 'update'
  return statedAction ?? (method === 'PUT' ? 'update' : 'act')
}

/** Whether a tool that only reads searches, lists or gets one item. */
function readActionOf(
  verbs: readonly Verb[],
  nameWords: readonly string[],
  summaryWords: readonly string[],
  path: string,
): Action {
  if (verbs.some((verb) => verb.action === 'search') && !nameWords.includes('id')) return 'search'
  if (verbs.some((verb) => verb.action === 'list') || summaryWords.slice(0, 3).includes('list')) return 'list'
  const lastWord = (path ? splitWords(path) : nameWords).at(-1) ?? ''
  return isPlural(lastWord) && !ENDS_IN_PARAMETER.test(path) ? 'list' : 'get'
}

function isReadAction(action: Action | undefined): boolean {
  return action === 'get' || action === 'list' || action === 'search'
}

/** Summaries say "Create", "Creates", "Searches" or "Modifies". */
function verbFromAnyForm(word: string): Verb | undefined {
  if (!word.endsWith('s')) return VERBS.get(word)
  const forms = [word, word.replace(/s$/, ''), word.replace(/es$/, ''), word.replace(/ies$/, 'y')]
  return forms.map((form) => VERBS.get(form)).find((verb) => verb !== undefined)
}
