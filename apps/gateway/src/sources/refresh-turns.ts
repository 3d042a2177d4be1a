import { parseDuration, type Source } from '@toolprism/catalog'
import type { Count, Store } from '@toolprism/catalog/store'

/**
 * Takes a source's one read for this interval, on behalf of all replicas. An import takes it too, so
 * the first refresh comes an interval later. Undefined for a source with no schedule.
 */
export async function takeTurn(
  { counters }: Store,
  { name, settings }: Pick<Source, 'name' | 'settings'>,
): Promise<Count | undefined> {
  const everyMs = parseDuration(settings.refresh ?? '')
  return everyMs ? counters.take(`refresh ${name} ${everyMs}`, 1, everyMs) : undefined
}
