/** The tree that the `jmespath` package's parser gives. The package has no types for it. */

export type Comparison = 'EQ' | 'NE' | 'LT' | 'LTE' | 'GT' | 'GTE'

type PairType =
  | 'Subexpression'
  | 'IndexExpression'
  | 'Pipe'
  | 'Projection'
  | 'ValueProjection'
  | 'OrExpression'
  | 'AndExpression'

export type SelectNode =
  | { type: 'Identity' | 'Current' }
  | { type: 'Literal'; value: unknown }
  | { type: 'Field'; name: string }
  | { type: 'Index'; value: number }
  | { type: 'Slice'; children: [start: number | null, stop: number | null, step: number | null] }
  | { type: PairType; children: [SelectNode, SelectNode] }
  | { type: 'Comparator'; name: Comparison; children: [SelectNode, SelectNode] }
  | { type: 'FilterProjection'; children: [list: SelectNode, each: SelectNode, condition: SelectNode] }
  | { type: 'Flatten' | 'NotExpression' | 'ExpressionReference'; children: [SelectNode] }
  | { type: 'MultiSelectList'; children: SelectNode[] }
  | { type: 'MultiSelectHash'; children: { name: string; value: SelectNode }[] }
  | { type: 'Function'; name: string; children: SelectNode[] }

export function childrenOf(node: SelectNode): SelectNode[] {
  if (node.type === 'MultiSelectHash') return node.children.map(({ value }) => value)
  return node.type !== 'Slice' && 'children' in node ? node.children : []
}
