/** How a list's filter reads. The browser filters short lists with this too, so it imports nothing. */

/** Whether every word of a filter is in one of the texts. */
export function matches(filter: string | undefined, ...texts: string[]): boolean {
  if (!filter) return true
  const all = folded(texts.join(' '))
  return folded(filter)
    .split(/\s+/)
    .every((word) => all.includes(word))
}

/** Without case or accents, so that "cafe" finds "Café". */
function folded(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
}
