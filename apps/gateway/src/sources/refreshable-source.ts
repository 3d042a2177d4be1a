import { type Catalog, type Source, ToolprismError } from '@toolprism/catalog'
import { sourceNamed } from '../workspace.ts'
import { canRefresh } from './kinds/source-kinds.ts'

export function refreshableSource(catalog: Catalog, name: string): Source {
  const source = sourceNamed(catalog, name)
  if (canRefresh(source)) return source
  throw new ToolprismError(
    'invalid',
    `${name} is not from a URL or an MCP server. To update it, import it again.`,
  )
}
