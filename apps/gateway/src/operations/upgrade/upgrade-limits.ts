/** Format 1 stored no retention or history limit. Where it holds more than the default, that much must have been given. */
import { defaultOf } from '../../config/settings.ts'
import { storeSetting } from '../../config/stored-settings.ts'
import type { Workspace } from '../../workspace.ts'

const DAY_MS = 86_400_000

export async function upgradeLimits({ store }: Workspace, revisions: number[]): Promise<boolean> {
  if (revisions.length > defaultOf('history')) await storeSetting(store, 'history', revisions.length)
  const spanMs = await store.activity.loggedSpanMs()
  if (spanMs > defaultOf('retention') + DAY_MS)
    await storeSetting(store, 'retention', Math.ceil(spanMs / DAY_MS + 1) * DAY_MS)
  return true
}
