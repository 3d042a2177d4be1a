/** A catalog file can fill a step of a document's URL from a secret variable. Nothing in the step itself may show that. */

import { unescape as unescapeUrl } from 'node:querystring'
import type { SourceLocation } from '@toolprism/catalog'
import { isSecretName } from './secret-names.ts'

/** For a text as the catalog file has it. */
export function hasSecretVariable(written: string): boolean {
  return [...written.matchAll(/\$\{(\w+)/g)].some(([, name = '']) => isSecretName(name))
}

/** The path with `…` for each step that the source's URL has from a secret variable. */
export function withoutVariableSteps(path: string, location: SourceLocation): string {
  if (!('written' in location) || !location.written) return path
  const secrets = secretSteps(stepsOf(location.written), stepsOf(new URL(location.url).href))
  return path.replace(/[^/]+/g, (step) => (secrets.includes(unescapeUrl(step)) ? '…' : step))
}

function secretSteps(written: string[], filled: string[]): string[] {
  if (!written.some(hasSecretVariable)) return []
  const isOneStepEach = written.length === filled.length
  // Otherwise, it is not known which variable gave which step.
  return filled.filter((step, at) =>
    isOneStepEach ? hasSecretVariable(written[at] ?? '') : !written.includes(step),
  )
}

function stepsOf(url: string): string[] {
  const [beforeQuery = ''] = url.split(/[?#]/)
  return beforeQuery.split('/').map((step) => unescapeUrl(step))
}
