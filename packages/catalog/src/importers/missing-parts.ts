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
  const wasMissing = ({ reference }: MissingPart): boolean =>
    before.warnings.some((warning) => warning.startsWith(`$ref ${reference} `))
  const gaps = missing.filter((part) => !wasMissing(part))
  // Where the warnings were cut short, it is not known which further parts were missing.
  const wasCut = before.warnings.length === MAX_WARNINGS && missing.length - gaps.length >= MAX_WARNINGS
  const failed = wasCut ? undefined : gaps.find(({ failure }) => failure)
  const hasFewerTools = draft.tools.length < before.tools.length
  const harmful = hasFewerTools || hasNewWarning(draft, before, missing) ? gaps[0] : undefined
  // An operation may also have moved into a part that was always missing.
  const widened = hasFewerTools && draft.skipped.length > before.skipped.length ? missing[0] : undefined
  const gap = failed ?? harmful ?? widened
  if (gap) throw new DocumentError(gap.failure ?? 'invalid', `is incomplete: ${describeMissing(gap)}`)
}

/** Beside those that name the missing parts. */
function hasNewWarning(draft: Draft, before: Edition, missing: MissingPart[]): boolean {
  const expected = new Set([...before.warnings, ...missing.map(describeMissing)])
  return before.warnings.length < MAX_WARNINGS && draft.warnings.some((warning) => !expected.has(warning))
}
