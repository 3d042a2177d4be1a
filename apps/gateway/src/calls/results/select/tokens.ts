/** Splits a JMESPath expression into tokens. */

import { parseExact, shorten, ToolprismError } from '@toolprism/catalog/values'

export interface Token {
  /** `name`, `quotedName`, `literal`, `integer`, `end`, or a symbol such as `[?`. */
  kind: string
  /** As it was written. */
  text: string
  /** Where it starts in the expression. */
  at: number
}

const PATTERNS = {
  name: /[A-Za-z_]\w*/,
  quotedName: /"(?:[^"\\]|\\.)*"/,
  literal: /'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/,
  integer: /-?\d+/,
  symbol: /[<>=!]=|&&|\|\||\[\?|\[\s*\]|\S/,
}
const TOKEN = new RegExp(
  Object.entries(PATTERNS)
    .map(([kind, { source }]) => `(?<${kind}>${source})`)
    .join('|'),
  'gsu',
)

/** Any other character becomes a symbol, which the parser refuses. */
export function tokensOf(expression: string): Token[] {
  return [...expression.matchAll(TOKEN)].map(({ 0: text, index: at, groups = {} }) => {
    const kind = Object.keys(PATTERNS).find((name) => groups[name] !== undefined) ?? 'symbol'
    return { kind: kind === 'symbol' ? text.replace(/\s/g, '') : kind, text, at }
  })
}

export function nameIn(token: Token): string {
  return token.kind === 'quotedName' ? stringIn(token.text, token) : token.text
}

export function literalIn(token: Token): unknown {
  const quote = token.text.charAt(0)
  const inside = token.text.slice(1, -1).replace(/\\./gs, (pair) => (pair === `\\${quote}` ? quote : pair))
  if (quote === "'") return inside
  try {
    return parseExact(inside)
  } catch {
    if (/^\s*[[{"]/.test(inside)) throw errorAt(token, 'is not JSON')
    // Early JMESPath allowed a string without its quotes, and models still write `open`.
    return stringIn(`"${inside.trimStart()}"`, token)
  }
}

function stringIn(json: string, token: Token): string {
  try {
    return JSON.parse(json)
  } catch {
    throw errorAt(token, 'is not a JSON string')
  }
}

export function errorAt({ kind, text, at }: Token, problem: string): ToolprismError {
  const subject = kind === 'end' ? 'the end' : `${shorten(text, 60)} at character ${at + 1}`
  return new ToolprismError('invalid', `${subject} ${problem}`)
}
