/** Everyone and everything that has a share of the catalog's tools. */

import { type Catalog, pace } from '@toolprism/catalog'
import { Selection, scopeOfViewNamed, selectionFor } from '@toolprism/views'
import { GroupMapping } from '../../auth/group-mapping.ts'
import { keyStatus } from '../../auth/key-status.ts'
import { readScopeMapping, scopeOfFamilies } from '../../auth/oidc-scopes.ts'
import { keyPrincipal } from '../../auth/principal.ts'
import { ruleNamesOf } from '../../auth/rule-names.ts'
import { accessSettings } from '../../config/stored-settings.ts'
import type { Workspace } from '../../workspace.ts'
import type { HolderKind } from './describe-gain.ts'

export type HolderWorkspace = Pick<Workspace, 'store' | 'clock' | 'settings'>

export interface Holder {
  kind: HolderKind | 'local'
  name: string
  /** Set where it is not known which tools it is given. It is then named only for what it is denied. */
  isGuess?: boolean
  select(catalog: Catalog): Promise<Selection>
}

export async function toolHolders(workspace: HolderWorkspace, { manifest }: Catalog): Promise<Holder[]> {
  const { store, clock } = workspace
  const turn = pace()
  const selecting =
    (grants: Parameters<typeof selectionFor>[1], ruleNames: string[]): Holder['select'] =>
    (catalog) =>
      selectionFor(catalog, grants, ruleNames, turn)
  const holders: Holder[] = []

  for (const name of Object.keys(manifest.views)) {
    const select: Holder['select'] = (catalog) =>
      Selection.inTurns(catalog, [scopeOfViewNamed(catalog, name)], turn)
    holders.push({ kind: 'views', name, select })
  }
  for (const key of await store.keys.all()) {
    if (keyStatus(key, clock.now()) !== 'active') continue
    const select = selecting(key, ruleNamesOf({ principal: keyPrincipal(key) }))
    holders.push({ kind: 'keys', name: key.name, select })
  }

  const { oidcGroups, oidcScopes } = await accessSettings(workspace)
  for (const [name, member] of new GroupMapping({ oidcGroups }).members())
    holders.push({ kind: 'groups', name, select: selecting(member, ruleNamesOf(member)) })
  for (const [name, families] of readScopeMapping(oidcScopes))
    holders.push({ kind: 'scopes', name, select: selecting({ scope: scopeOfFamilies(families) }, []) })

  // One group may give a person the tools that a rule about another group limits.
  for (const who of new Set(manifest.rules?.flatMap((rule) => rule.who ?? []))) {
    const [, prefix, name] = /^(group|person):(.+)/s.exec(who) ?? []
    const kind = prefix === 'group' ? 'groups' : 'people'
    if (name) holders.push({ kind, name, isGuess: true, select: selecting({ scope: {} }, [who]) })
  }
  holders.push({ kind: 'local', name: '', isGuess: true, select: selecting({ scope: {} }, []) })
  return holders
}
