import type { VNode } from 'preact'
import { Copyable } from './copy.tsx'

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

/** Lays out the text itself: parsing it would round 64-bit integers. */
function layOut(json: string): { text: string; kind?: string }[] {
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

/** JSON indented and coloured; any other text as it is. */
export function JsonText({ what, text }: { what: string; text: string }): VNode {
  return (
    <Copyable what={what} text={text}>
      {isJson(text)
        ? layOut(text).map(({ text, kind }, at) =>
            kind ? (
              <span key={at} class={kind}>
                {text}
              </span>
            ) : (
              text
            ),
          )
        : text}
    </Copyable>
  )
}
