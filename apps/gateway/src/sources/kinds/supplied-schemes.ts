import type { Source } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { SHARED } from '../../credentials/vault.ts'
import type { PendingSource } from './source-kind.ts'

/** What is sent with every call, as schemes such as `query:api_key`. `stored` are those of the source's shared secrets. */
export function suppliedSchemes(
  { settings, secrets, droppedSchemes = [] }: PendingSource,
  stored: string[],
): string[] {
  const headers = Object.keys(settings.headers ?? {}).map((header) => `header:${header}`)
  const staying = stored.filter((scheme) => !droppedSchemes.includes(scheme))
  return [...headers, ...staying, ...Object.keys(secrets)]
}

export async function storedSchemes({ secrets }: Store, source: Source | undefined): Promise<string[]> {
  const stored = source ? await secrets.find({ sourceId: source.id, principalId: SHARED }) : []
  return stored.map(({ scheme }) => scheme)
}
