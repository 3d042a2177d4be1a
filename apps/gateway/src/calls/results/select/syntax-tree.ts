/** A parsed JMESPath expression. */

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>='

export type SelectNode =
  | { type: 'current' }
  | { type: 'literal'; value: unknown }
  | { type: 'field'; name: string }
  | { type: 'index'; index: number }
  | { type: 'slice'; start: number | undefined; stop: number | undefined; step: number }
  | { type: 'flatten' | 'objectValues' }
  | { type: 'filter'; condition: SelectNode }
  /** Applies `each` to every item of an array. */
  | { type: 'projection'; each: SelectNode }
  /** The rest of a path from its second filter on. It filters each array that was found, and keeps or drops any other value. */
  | { type: 'secondFilter'; each: SelectNode }
  /** `pipe` gives the value of `left` to `right`. It also joins the steps of a path. */
  | { type: 'pipe' | 'or' | 'and'; left: SelectNode; right: SelectNode }
  | { type: 'comparison'; comparison: Comparison; left: SelectNode; right: SelectNode }
  | { type: 'not' | 'reference'; operand: SelectNode }
  | { type: 'list'; items: SelectNode[] }
  | { type: 'object'; members: [name: string, value: SelectNode][] }
  | { type: 'call'; name: string; given: SelectNode[] }

/** How many times over an expression can repeat its input: `[@,@] | [@,@]` doubles it with each pipe. */
export function copiesOf(node: SelectNode): number {
  const sumOf = (nodes: SelectNode[]): number => nodes.reduce((sum, each) => sum + copiesOf(each), 0)
  switch (node.type) {
    case 'pipe':
      return copiesOf(node.left) * copiesOf(node.right)
    case 'or':
    case 'and':
    case 'comparison':
      return sumOf([node.left, node.right])
    case 'list':
      return sumOf(node.items)
    case 'object':
      return sumOf(node.members.map(([, value]) => value))
    case 'call':
      return sumOf(node.given)
    case 'projection':
    case 'secondFilter':
      return copiesOf(node.each)
    case 'not':
    case 'reference':
      return copiesOf(node.operand)
    default:
      return 1
  }
}
