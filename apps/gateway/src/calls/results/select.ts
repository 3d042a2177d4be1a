import { createContext, Script } from 'node:vm'
import { asObject, messageOf, parseExact, ToolprismError } from '@toolprism/catalog'
import jmespath from 'jmespath'

const MAX_RUN_MS = 2000
const MAX_COPIES = 256
const SIDE_BY_SIDE = [
  'MultiSelectList',
  'MultiSelectHash',
  'Function',
  'OrExpression',
  'AndExpression',
  'Comparator',
]
/** Only for its timeout: the code that runs is ours. */
const timed = { script: new Script('work()'), context: createContext({ work: undefined }) }

/** Throws for an expression that cannot work, so that nothing is sent for it. */
export function checkSelect(expression: string): void {
  let tree: unknown
  try {
    tree = (jmespath as unknown as { compile(text: string): unknown }).compile(expression)
  } catch (error) {
    throw new ToolprismError(
      'invalid',
      `select is not valid JMESPath: ${messageOf(error)}. Nothing was sent.`,
    )
  }
  if (copiesOf(tree) > MAX_COPIES)
    throw new ToolprismError('invalid', 'select is too complex. Nothing was sent.')
}

/** How many times over an expression can repeat its input: `[@,@] | [@,@]` doubles it with each pipe. */
function copiesOf(node: unknown): number {
  const { type, children, value } = asObject(node)
  if (type === 'KeyValuePair') return copiesOf(value)
  const counts = Array.isArray(children) ? children.map(copiesOf) : []
  if (SIDE_BY_SIDE.includes(String(type))) return counts.reduce((a, b) => a + b, 0)
  // A filter's condition chooses items and adds none.
  return counts.slice(0, 2).reduce((a, b) => a * b, 1)
}

/** A 64-bit integer in the expression is held as those of the reply are, so that the two can be equal. */
function withExactNumbers(expression: string): string {
  return expression.replace(/`(-?[1-9]\d{15,})`/g, (_, digits) => `\`${JSON.stringify(parseExact(digits))}\``)
}

export function applySelect(value: unknown, expression: string): unknown {
  timed.context.work = () => jmespath.search(value, withExactNumbers(expression))
  try {
    const selected = timed.script.runInContext(timed.context, { timeout: MAX_RUN_MS })
    // The library also finds inherited members, such as `constructor`.
    return typeof selected === 'function' || selected === Object.prototype ? null : (selected ?? null)
  } catch (error) {
    throw new ToolprismError('invalid', `select failed: ${messageOf(error)}.`)
  } finally {
    timed.context.work = undefined
  }
}
