import { distance } from 'fastest-levenshtein'

const MAX_COMPARED_LENGTH = 100

/** The candidates that a mistyped or half-remembered name most likely meant, best first. */
export function nearest(typed: string, candidates: Iterable<string>, limit = 3): string[] {
  const wanted = typed.slice(0, MAX_COMPARED_LENGTH).toLowerCase()
  const allowed = Math.max(2, Math.floor(wanted.length * 0.4))
  const close: [number, string][] = []
  for (const candidate of candidates) {
    const name = candidate.toLowerCase()
    const shorter = Math.min(wanted.length, name.length)
    const overlaps = shorter >= 3 && (name.includes(wanted) || wanted.includes(name))
    const apart = Math.abs(name.length - wanted.length)
    if (apart > allowed && !overlaps) continue
    const edits = overlaps ? Math.min(apart, 2 + apart / 100) : distance(wanted, name)
    if (edits <= allowed) close.push([edits, candidate])
  }
  close.sort((a, b) => a[0] - b[0] || (a[1] < b[1] ? -1 : 1))
  return close.slice(0, limit).map(([, name]) => name)
}

/** A sentence to append to an error, or nothing when no candidate is close. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const names = nearest(typed, candidates)
  return names.length > 0 ? ` Did you mean ${names.join(', ')}?` : ''
}
