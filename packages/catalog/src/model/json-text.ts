/** Work on JSON as text, for the cases where parsing it would cost too much or change its numbers. */

const QUOTE = 0x22
const BACKSLASH = 0x5c
const SPACE = 0x20
const PIECES_PER_JOIN = 1000

/** The index of the quote that ends the string at `start`, or the text's length if none does. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at > 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++
    if (backslashes % 2 === 0) return at
  }
  return text.length
}

export function nestsDeeperThan(text: string, maxDepth: number): boolean {
  let depth = 0
  for (let at = 0; at < text.length; at++) {
    const character = text[at]
    if (character === '"') at = endOfString(text, at)
    else if (character === '[' || character === '{') depth++
    else if (character === ']' || character === '}') depth--
    if (depth > maxDepth) return true
  }
  return false
}

/** Removes the whitespace outside strings, and nothing else. Text that is not JSON stays as it is. */
export function compactJson(text: string): string {
  let result = ''
  const pieces: string[] = []
  let copied = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) at = endOfString(text, at)
    else if (code <= SPACE) {
      pieces.push(text.slice(copied, at))
      // Joined in batches: millions of loose pieces would take many times the text's size.
      if (pieces.length === PIECES_PER_JOIN) result += pieces.splice(0).join('')
      while (text.charCodeAt(at + 1) <= SPACE) at++
      copied = at + 1
    }
  }
  return copied > 0 && isJson(text) ? result + pieces.join('') + text.slice(copied) : text
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}
