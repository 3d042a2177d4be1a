/** What search has learned from use, for the catalog's owner alone. */

import { ToolprismError } from '@toolprism/catalog'
import { PERSON_PREFIX } from '../auth/principal.ts'
import { principalNamed, principalNames } from '../auth/principal-names.ts'
import type { Storage } from '../storage.ts'
import { logChange } from '../workspace.ts'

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

export async function listLessons(storage: Storage, { tool, key }: LessonQuery): Promise<LessonSummary[]> {
  const lessons = await storage.store.learning.lessons({ tool })
  const names = await principalNames(
    storage,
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

/** Deletes the stored searches too, and those that a running gateway has not written yet. */
export async function forgetLessons(
  storage: Storage,
  { tool, key }: LessonQuery,
): Promise<{ forgotten: number }> {
  await storage.store.database.refuseIfMoved()
  const principalIds = key === undefined ? [undefined] : await principalIdsNamed(storage, key)
  let forgotten = 0
  for (const principalId of principalIds)
    forgotten += await storage.store.learning.forget({ tool, principalId })
  await logChange(storage, 'learning.reset', [tool, key].filter(Boolean).join(' by ') || 'everything')
  return { forgotten }
}

/** A name may have belonged to several keys. A principal whose name is not stored is listed by its id. */
async function principalIdsNamed(storage: Storage, key: string): Promise<string[]> {
  const names = await principalNames(storage, await storage.store.learning.principals())
  const ids = [...names].filter(([id, name]) => key === name || key === id).map(([id]) => id)
  if (ids.length > 0) return ids
  if (key.startsWith(PERSON_PREFIX) && storage.settings.oidcIssuer)
    return [(await principalNamed(storage, key)).id]
  throw new ToolprismError('not_found', `There is no key "${key}".`)
}
