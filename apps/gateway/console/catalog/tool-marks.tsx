import type { VNode } from 'preact'
import type { Loading, ToolEntry } from '../../src/http/console/contract.ts'
import { Badge } from '../parts/page.tsx'

const LOADING: Record<Loading, string> = {
  always: 'Always loaded',
  search: 'Found by search',
  client_search: "Found by the client's search",
}

export function LoadingMark({ loading }: { loading: Loading }): VNode {
  return <Badge tone={loading === 'always' ? 'accent' : 'plain'}>{LOADING[loading]}</Badge>
}

/** A tool of an MCP server has no method, so it is marked by what it does. */
export function MethodMark({ method, readOnly }: Pick<ToolEntry, 'method' | 'readOnly'>): VNode {
  const tone = readOnly ? 'good' : method === 'DELETE' ? 'bad' : 'warn'
  return <span class={`badge method ${tone}`}>{method || (readOnly ? 'READ' : 'WRITE')}</span>
}
