/** A token in a server variable is bound to origins, as a secret is. Otherwise a changed document could send it anywhere. */

import { isDeepStrictEqual } from 'node:util'
import type { Source } from '@toolprism/catalog'
import { tokenVariables } from '../../credentials/address-tokens.ts'
import { originsOf } from '../kinds/source-kinds.ts'

/** The `variableOrigins` of a source after a change. `isTyped` is false where a catalog file makes the change. */
export function variableOriginsAfter(
  before: Source | undefined,
  after: Source,
  isTyped: boolean,
): string[] | undefined {
  const tokensOf = ({ settings }: Source): string[] => tokenVariables(settings).map(([, token]) => token)
  if (!before || tokensOf(before).length === 0 || tokensOf(after).length === 0) return undefined
  // Whoever types new tokens means them for the source as it is now.
  if (isTyped && !tokensOf(after).some((token) => tokensOf(before).includes(token))) return undefined
  const bound = before.variableOrigins ?? originsOf(before)
  return bound.length === 0 || isDeepStrictEqual(bound, originsOf(after)) ? undefined : bound
}
