/** A catalog file can fill a step of a document's URL from a secret variable. Nothing in the step itself may show that. */

import { unescape as unescapeUrl } from 'node:querystring'
import type { SourceLocation } from '@toolprism/catalog'

/** The path with `…` for each step that the source's URL has from a variable. */
export function withoutVariableSteps(path: string, location: SourceLocation): string {
  if (!('written' in location) || !location.written) return path
  const written = location.written.split(/[/?#]/).map((step) => unescapeUrl(step))
  const filled = new URL(location.url).pathname.split('/').map((step) => unescapeUrl(step))
  const isFromVariable = (step: string): boolean => filled.includes(step) && !written.includes(step)
  return path.replace(/[^/]+/g, (step) => (isFromVariable(unescapeUrl(step)) ? '…' : step))
}
