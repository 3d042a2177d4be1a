import { distance } from 'fastest-levenshtein'

const MAX_COMPARED_LENGTH = 100

/** The candidates that a mistyped or half-remembered name most likely meant, best first. */
export function nearest(typed: string, candidates: Iterable<string>, limit = 3): string[] {
  const wanted = typed.slice(0, MAX_COMPARED_LENGTH).toLowerCase()
  const maxEdits = Math.max(2, Math.floor(wanted.length * 0.4))
  const close: { candidate: string; edits: number }[] = []
  for (const candidate of candidates) {
    const name = candidate.toLowerCase()
    const shorter = Math.min(wanted.length, name.length)
    const isSubstring = shorter >= 3 && (name.includes(wanted) || wanted.includes(name))
    const lengthDifference = Math.abs(name.length - wanted.length)
    if (lengthDifference > maxEdits && !isSubstring) continue
    // A substring counts as about two edits, however much is missing. The fraction puts closer lengths first.
    const edits = isSubstring
      ? Math.min(lengthDifference, 2 + lengthDifference / 100)
      : distance(wanted, name)
    if (edits <= maxEdits) close.push({ candidate, edits })
  }
  close.sort((a, b) => a.edits - b.edits || (a.candidate < b.candidate ? -1 : 1))
  return close.slice(0, limit).map(({ candidate }) => candidate)
}

/** A sentence to append to an error, or nothing when no candidate is close. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const names = nearest(typed, candidates)
  return names.length > 0 ? ` Did you mean ${names.join(', ')}?` : ''
}
