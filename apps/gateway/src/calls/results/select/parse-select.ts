/**
 * Reads a JMESPath expression with the `jmespath` package's parser, and owns what that gets wrong. It rounds numbers,
 * undoes only the first escape of a literal, stops at `@` in brackets, and lets some broken expressions through.
 */

import { messageOf, parseExact, shorten, ToolprismError } from '@toolprism/catalog/values'
import jmespath from 'jmespath'
import { checkCall } from './functions.ts'
import { childrenOf, type SelectNode } from './syntax-tree.ts'

const library = jmespath as unknown as { compile(text: string): SelectNode }

const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/
const TOKEN = new RegExp(`${QUOTED.source}|[A-Za-z_]\\w*|-?\\d+|[<>=!]=|&&|\\|\\||\\[\\?|\\S`, 'gs')
const BROKEN_TOKEN = /^["'`=-]$/
const ENDS_VALUE = /^[\w"'`@)\]}*-]/
const STARTS_VALUE = /^([\w"'`@{*-]|[!&]$)/
const MAX_COPIES = 256
const SIDE_BY_SIDE = [
  'MultiSelectList',
  'MultiSelectHash',
  'Function',
  'OrExpression',
  'AndExpression',
  'Comparator',
]
/** The parser ends the projection of `a.*.b.c` after `b`, but not that of `[*]`. So `.*` is read as this and `[*]`. */
const OBJECT_VALUES = '__object_values'

/** Throws for an expression that cannot work, so that nothing is sent for it. */
export function parseSelect(expression: string): SelectNode {
  let tree: SelectNode
  try {
    const tokens = expression.match(TOKEN) ?? []
    checkTokens(tokens)
    tree = library.compile(tokens.map((_, index) => forParser(tokens, index)).join(' '))
    complete(tree, tokens)
  } catch (error) {
    // The parser throws plain errors, and a TypeError at an early end.
    const cause = shorten(messageOf(error), 300)
    throw new ToolprismError('invalid', `select is not valid JMESPath: ${cause}. Nothing was sent.`, {
      cause: error,
    })
  }
  if (copiesOf(tree) > MAX_COPIES)
    throw new ToolprismError('invalid', 'select is too complex. Nothing was sent.')
  return tree
}

function checkTokens(tokens: string[]): void {
  for (const [index, token] of tokens.entries()) {
    const before = tokens[index - 1] ?? ''
    if (BROKEN_TOKEN.test(token)) throw new Error(`${token} is not complete`)
    if (ENDS_VALUE.test(before) && STARTS_VALUE.test(token))
      throw new Error(`${token} cannot follow ${before}`)
    if (token === ':' && /^[-\d]*:[-\d]*:[-\d]*$/.test(sinceBracket(tokens, index)))
      throw new Error('a slice has three parts at most')
    if (before === ',' && token === ')') throw new Error('a value is missing before )')
    if (token === '(' && ENDS_VALUE.test(before) && !/^\w+$/.test(before))
      throw new Error(`${before} is no function`)
  }
}

function sinceBracket(tokens: string[], index: number): string {
  return tokens.slice(tokens.lastIndexOf('[', index) + 1, index).join('')
}

/** A literal or `@` reaches the parser as a literal that holds the token's index. */
function forParser(tokens: string[], index: number): string {
  const token = tokens[index] ?? ''
  if (/^['`@]/.test(token)) return `\`${index}\``
  if (token === '*' && tokens[index - 1] === '.') return `${OBJECT_VALUES}()[*]`
  // The parser knows `[]` only without a space inside.
  if (token === '[' && tokens[index + 1] === ']') return '[]'
  return token === ']' && tokens[index - 1] === '[' ? '' : token
}

/** Puts back what `forParser` replaced, and checks what the parser does not. */
function complete(node: SelectNode | undefined, tokens: string[], isArgument = false): void {
  if (!node) throw new Error('a part is missing')
  if (node.type === 'ExpressionReference' && !isArgument)
    throw new Error("& is only for a function's argument")
  if (node.type === 'Slice' && node.children[2] === 0) throw new Error("a slice's step cannot be 0")
  if (node.type === 'Projection' && isObjectValues(node.children[0])) {
    Object.assign(node, { type: 'ValueProjection', children: [{ type: 'Identity' }, node.children[1]] })
  }
  if (node.type === 'Function') checkCall(node.name, node.children.length)
  if (node.type === 'Literal') Object.assign(node, nodeOfToken(tokens[Number(node.value)] ?? ''))
  for (const child of childrenOf(node)) complete(child, tokens, node.type === 'Function')
}

function isObjectValues(node: SelectNode | undefined): boolean {
  return node?.type === 'Function' && node.name === OBJECT_VALUES
}

function nodeOfToken(token: string): SelectNode {
  if (token === '@') return { type: 'Current' }
  const quote = token.charAt(0)
  const inside = token.slice(1, -1).replace(/\\./gs, (pair) => (pair === `\\${quote}` ? quote : pair))
  return { type: 'Literal', value: quote === "'" ? inside : literalValue(inside) }
}

/** Early JMESPath allowed a string without its quotes, and models still write `` `open` ``. */
function literalValue(text: string): unknown {
  try {
    return parseExact(text)
  } catch {
    if (/^\s*[[{"]/.test(text)) throw new Error(`\`${text}\` is not JSON`)
    return JSON.parse(`"${text.trimStart()}"`)
  }
}

/** How many times over an expression can repeat its input: `[@,@] | [@,@]` doubles it with each pipe. */
function copiesOf(node: SelectNode): number {
  const counts = childrenOf(node).map(copiesOf)
  if (SIDE_BY_SIDE.includes(node.type)) return counts.reduce((a, b) => a + b, 0)
  // A filter's condition chooses items and adds none.
  return counts.slice(0, 2).reduce((a, b) => a * b, 1)
}
