/** Decides whether a document that lacks some of its parts may replace a source's tools. */

import { type Edition, MAX_WARNINGS } from '../model/edition.ts'
import { DocumentError, type ErrorCode } from '../model/errors.ts'
import type { Draft } from './draft.ts'

export interface MissingPart {
  /** As the document wrote it. */
  reference: string
  /** Completes a sentence that starts with the reference. */
  problem: string
  /** Why it could not be fetched or parsed, or is other JSON. None for a part that may not be read, or that lacks content. */
  failure?: ErrorCode | undefined
}

/** An edition keeps these first among its warnings. */
export function describeMissing({ reference, problem }: MissingPart): string {
  return `$ref ${reference} ${problem}`
}

/**
 * Throws if a part is missing that `before` did not lack: always if it could not be fetched, and otherwise if the tools
 * are the worse for it. A document that has always lacked a part can still be read again.
 */
export function requireNoNewGaps(missing: MissingPart[], draft: Draft, before: Edition): void {
  const gap = harmfulGap(missing, draft, before)
  if (gap) throw new DocumentError(gap.failure ?? 'invalid', `is incomplete: ${describeMissing(gap)}`)
}

function harmfulGap(missing: MissingPart[], draft: Draft, before: Edition): MissingPart | undefined {
  const newGaps = missing.filter((part) => !wasMissing(part, before))

  // If old gaps alone filled the list of warnings, a gap that seems new may be an old one that did not fit.
  const oldGaps = missing.length - newGaps.length
  const areAllOldGapsKnown = before.warnings.length < MAX_WARNINGS || oldGaps < MAX_WARNINGS
  const unfetched = newGaps.find(({ failure }) => failure)
  if (unfetched && areAllOldGapsKnown) return unfetched

  const hasFewerTools = draft.tools.length < before.tools.length
  if (newGaps.length > 0 && (hasFewerTools || hasNewWarning(draft, before, missing))) return newGaps[0]

  // An operation may also have moved into a part that was always missing.
  if (hasFewerTools && draft.skipped.length > before.skipped.length) return missing[0]
  return undefined
}

function wasMissing({ reference }: MissingPart, before: Edition): boolean {
  return before.warnings.some((warning) => warning.startsWith(`$ref ${reference} `))
}

/** Beside those that name the missing parts. */
function hasNewWarning(draft: Draft, before: Edition, missing: MissingPart[]): boolean {
  const expected = new Set([...before.warnings, ...missing.map(describeMissing)])
  return before.warnings.length < MAX_WARNINGS && draft.warnings.some((warning) => !expected.has(warning))
}
