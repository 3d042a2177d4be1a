/** What search has learned from use, for the catalog's owner alone. */

import { ToolprismError } from '@toolprism/catalog'
import { principalNames } from '../auth/principal-names.ts'
import { logChange, type Workspace } from '../workspace.ts'

export interface LessonQuery {
  tool?: string | undefined
  key?: string | undefined
}

export interface LessonSummary {
  tool: string
  words: string
  key: string
  at: string
}

export async function listLessons(
  workspace: Workspace,
  { tool, key }: LessonQuery,
): Promise<LessonSummary[]> {
  const lessons = await workspace.store.learning.lessons({ tool })
  const names = await principalNames(
    workspace,
    lessons.map(({ principalId }) => principalId),
  )
  return lessons
    .map(({ principalId, at, ...lesson }) => ({
      ...lesson,
      key: names.get(principalId) ?? principalId,
      at: new Date(at).toISOString(),
    }))
    .filter((lesson) => key === undefined || lesson.key === key)
}

export async function forgetLessons(
  workspace: Workspace,
  { tool, key }: LessonQuery,
): Promise<{ forgotten: number }> {
  const { learning } = workspace.store
  // A name may have belonged to several keys. A principal whose name is not stored is listed by its id.
  const lessons = await learning.lessons({ tool })
  const names = await principalNames(
    workspace,
    lessons.map(({ principalId }) => principalId),
  )
  const named = [...names].filter(([, name]) => name === key).map(([id]) => id)
  let forgotten = 0
  for (const principalId of [key, ...named]) forgotten += await learning.forget({ tool, principalId })
  if (key !== undefined && named.length + forgotten === 0)
    throw new ToolprismError('not_found', `There is no key "${key}".`)
  await logChange(workspace, 'learning.reset', [tool, key].filter(Boolean).join(' by ') || 'everything')
  return { forgotten }
}
