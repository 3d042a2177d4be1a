/** JSON as text. Parsing it would round 64-bit integers. */

const TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g
const MAX_INDENT = 20

export function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

/** The text in pieces, indented. A piece's kind names its colour. */
export function layOut(json: string): { text: string; kind?: string }[] {
  const tokens = json.match(TOKEN) ?? []
  let depth = 0
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`
  return tokens.map((token, at) => {
    if (token === '{' || token === '[') depth++
    if (token === '}' || token === ']') depth--
    if (token === '{' || token === '[' || token === ',') return { text: token + newLine() }
    if (token === '}' || token === ']') return { text: newLine() + token }
    if (token === ':') return { text: ': ' }
    if (tokens[at + 1] === ':') return { text: token }
    return { text: token, kind: token.startsWith('"') ? 'json-string' : 'json-value' }
  })
}

export function indented(json: string): string {
  return layOut(json)
    .map(({ text }) => text)
    .join('')
}

/** The names in a JSON object, each with its value as JSON. */
export function membersOf(json: string): [string, string][] {
  const members: string[][] = [[]]
  let depth = 0
  for (const token of json.match(TOKEN)?.slice(1, -1) ?? []) {
    if (token === '{' || token === '[') depth++
    if (token === '}' || token === ']') depth--
    if (token === ',' && depth === 0) members.push([])
    else members.at(-1)?.push(token)
  }
  return members.flatMap(([name, _colon, ...value]) => (name ? [[JSON.parse(name), value.join('')]] : []))
}
