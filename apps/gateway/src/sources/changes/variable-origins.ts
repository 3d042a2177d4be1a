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
  const tokensOf = ({ settings }: Source): string[] => tokenVariables(settings).map(({ value }) => value)
  if (!before || tokensOf(before).length === 0 || tokensOf(after).length === 0) return undefined
  const hasNewTokens = !tokensOf(after).some((token) => tokensOf(before).includes(token))
  // Whoever types new tokens, or gives them with another document, means them for the source as it is now.
  if (hasNewTokens && (isTyped || !isDeepStrictEqual(before.location, after.location))) return undefined
  // A file vouches for where its own settings send its new tokens, and not for what the document has named since.
  const known = hasNewTokens ? { ...before, settings: after.settings } : before
  const bound = before.variableOrigins ?? originsOf(known)
  return bound.length === 0 || isDeepStrictEqual(bound, originsOf(after)) ? undefined : bound
}
