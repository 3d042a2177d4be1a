/** Apart from `workspace.ts`, so that a command which only reads does not load the editor. */

import { CatalogEditor, type EditOptions } from '@toolprism/catalog'
import { storedSetting } from './config/stored-settings.ts'
import type { Workspace } from './workspace.ts'

export async function editCatalog(
  { store, reader, actor, clock }: Workspace,
  options: Pick<EditOptions, 'dryRun' | 'preview' | 'replacesAll'> = {},
): Promise<CatalogEditor> {
  const history = await storedSetting(store, 'history')
  return CatalogEditor.open(store, reader, { actor, history, clock, ...options })
}
