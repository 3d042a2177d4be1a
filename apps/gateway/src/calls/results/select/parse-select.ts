/** Parses JMESPath. From the loosest to the tightest: `|`, `||`, `&&`, comparisons, `!`, `[]`, and the steps of a path. */

import { shorten, ToolprismError } from '@toolprism/catalog/values'
import { checkCall } from './functions.ts'
import { type Comparison, copiesOf, type SelectNode } from './syntax-tree.ts'
import { errorAt, literalIn, nameIn, type Token, tokensOf } from './tokens.ts'

/** These two bound the recursion of parsing and of evaluating. */
const MAX_TOKENS = 2000
const MAX_DEPTH = 200
const MAX_COPIES = 256

const COMPARISONS: Comparison[] = ['==', '!=', '<', '<=', '>', '>=']
const PRECEDENCE = new Map<string, number>([
  ['|', 1],
  ['||', 2],
  ['&&', 3],
  ...COMPARISONS.map((comparison): [string, number] => [comparison, 4]),
])
const CURRENT: SelectNode = { type: 'current' }

/** Throws for an expression that cannot work, so that nothing is sent for it. */
export function parseSelect(expression: string): SelectNode {
  try {
    const tokens = tokensOf(expression)
    if (tokens.length > MAX_TOKENS) throw tooComplex()
    const tree = new Parser(tokens).whole()
    if (copiesOf(tree) > MAX_COPIES) throw tooComplex()
    return tree
  } catch (error) {
    if (!(error instanceof ToolprismError)) throw error
    const problem = error.code === 'too_large' ? 'too complex' : `not valid JMESPath: ${error.message}`
    throw new ToolprismError('invalid', `select is ${shorten(problem, 300)}. Nothing was sent.`)
  }
}

function tooComplex(): ToolprismError {
  return new ToolprismError('too_large', 'select is too complex.')
}

class Parser {
  private position = 0
  private depth = 0

  constructor(private readonly tokens: Token[]) {}

  whole(): SelectNode {
    const tree = this.expression()
    this.expect('end')
    return tree
  }

  /** Reads operands, and the operators between them that are tighter than `precedence`. */
  private expression(precedence = 0): SelectNode {
    let left = this.operand()
    for (;;) {
      const { kind } = this.peek()
      const tightness = PRECEDENCE.get(kind) ?? 0
      if (tightness <= precedence) return left
      this.take()
      left = operation(kind, left, this.expression(tightness))
    }
  }

  /** A path. `!` is about all of it, so `!a.b` is `!(a.b)`. */
  private operand(): SelectNode {
    return this.nested(() => {
      if (this.accept('!')) return { type: 'not', operand: this.operand() }
      let path = this.steps(this.isNext('[]') ? CURRENT : this.firstStep())
      while (this.accept('[]')) path = this.steps(pipe(path, this.projection({ type: 'flatten' })))
      return path
    })
  }

  private firstStep(): SelectNode {
    if (this.accept('@')) return CURRENT
    if (this.isNext('literal')) return { type: 'literal', value: literalIn(this.take()) }
    if (this.accept('*')) return this.projection({ type: 'objectValues' })
    if (this.accept('(')) {
      const inner = this.expression()
      this.expect(')')
      return inner
    }
    const isOfArray =
      this.isNext('[?') || this.isNext('[', 'integer') || this.isNext('[', ':') || this.isNext('[', '*', ']')
    return isOfArray ? this.step() : this.member()
  }

  /** Adds the steps that follow to a path. `[]` is none of them, because it ends every projection. */
  private steps(start: SelectNode, starters = ['.', '[', '[?']): SelectNode {
    let path = start
    while (starters.includes(this.peek().kind)) path = pipe(path, this.step())
    return path
  }

  private step(): SelectNode {
    if (this.accept('.', '*')) return this.projectionUpToFilter({ type: 'objectValues' })
    if (this.accept('.')) return this.member()
    if (this.accept('[', '*', ']')) return this.projection(CURRENT)
    if (this.accept('[?')) {
      const condition = this.expression()
      this.expect(']')
      return this.projectionUpToFilter({ type: 'filter', condition })
    }
    this.expect('[')
    if (!this.isNext('integer', ']')) return this.projection(this.slice())
    const index = Number(this.take().text)
    this.expect(']')
    return { type: 'index', index }
  }

  /** What may follow a dot: a field, a call, `[a, b]` or `{a: a}`. */
  private member(): SelectNode {
    if (this.accept('[')) return { type: 'list', items: this.commaList(() => this.expression(), ']') }
    if (this.accept('{')) return { type: 'object', members: this.commaList(() => this.pair(), '}') }
    return this.isNext('name', '(') ? this.call() : { type: 'field', name: this.name() }
  }

  /** `items` gives an array, and the steps that follow are applied to each of its items. */
  private projection(items: SelectNode, starters?: string[]): SelectNode {
    const each = this.nested(() => {
      // As in other JMESPath programs, `[*].{a: a}[0]` is the first of the new objects.
      if (this.isMultiSelectNext()) return this.step()
      const hasBracket = this.isNext('[') || this.isNext('[?')
      return this.steps(hasBracket ? this.firstStep() : CURRENT, starters)
    })
    return pipe(items, { type: 'projection', each })
  }

  /** The second filter of `a[?x].b[?y]` or `a.*.b[?y]` looks inside a `b` that is an array, and at any other `b` itself. */
  private projectionUpToFilter(items: SelectNode): SelectNode {
    if (this.isMultiSelectNext()) return this.projection(items)
    const found = this.projection(items, ['.', '['])
    if (!this.isNext('[?')) return found
    return pipe(found, { type: 'secondFilter', each: this.nested(() => this.steps(CURRENT)) })
  }

  private isMultiSelectNext(): boolean {
    return this.isNext('.', '[') || this.isNext('.', '{')
  }

  private slice(): SelectNode {
    const optionalInteger = (): number | undefined =>
      this.isNext('integer') ? Number(this.take().text) : undefined
    const start = optionalInteger()
    this.expect(':')
    const stop = optionalInteger()
    const step = (this.accept(':') ? optionalInteger() : undefined) ?? 1
    if (step === 0) throw new ToolprismError('invalid', "a slice's step cannot be 0")
    this.expect(']')
    return { type: 'slice', start, stop, step }
  }

  private call(): SelectNode {
    const name = this.name()
    this.expect('(')
    const given = this.accept(')') ? [] : this.commaList(() => this.argument(), ')')
    checkCall(name, given.length)
    return { type: 'call', name, given }
  }

  private argument(): SelectNode {
    return this.accept('&') ? { type: 'reference', operand: this.expression() } : this.expression()
  }

  private pair(): [string, SelectNode] {
    const name = this.name()
    this.expect(':')
    return [name, this.expression()]
  }

  private name(): string {
    if (!this.isNext('name') && !this.isNext('quotedName')) throw this.unexpected()
    return nameIn(this.take())
  }

  private commaList<Item>(readItem: () => Item, closer: string): Item[] {
    const items = [readItem()]
    while (this.accept(',')) items.push(readItem())
    this.expect(closer)
    return items
  }

  private nested(read: () => SelectNode): SelectNode {
    if (++this.depth > MAX_DEPTH) throw tooComplex()
    const node = read()
    this.depth--
    return node
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? { kind: 'end', text: '', at: 0 }
  }

  private take(): Token {
    const token = this.peek()
    this.position++
    return token
  }

  /** Whether the next tokens are of these kinds, in this order. */
  private isNext(...kinds: string[]): boolean {
    return kinds.every((kind, ahead) => this.peek(ahead).kind === kind)
  }

  /** Like `isNext`, and skips the tokens if they are there. */
  private accept(...kinds: string[]): boolean {
    if (!this.isNext(...kinds)) return false
    this.position += kinds.length
    return true
  }

  private expect(kind: string): void {
    if (!this.accept(kind)) throw this.unexpected()
  }

  private unexpected(): ToolprismError {
    return errorAt(this.peek(), this.isNext('end') ? 'comes too early' : 'is not expected')
  }
}

function pipe(left: SelectNode, right: SelectNode): SelectNode {
  return left === CURRENT ? right : { type: 'pipe', left, right }
}

function operation(operator: string, left: SelectNode, right: SelectNode): SelectNode {
  const comparison = COMPARISONS.find((candidate) => candidate === operator)
  if (comparison) return { type: 'comparison', comparison, left, right }
  return operator === '|' ? pipe(left, right) : { type: operator === '||' ? 'or' : 'and', left, right }
}
