/** The operations on upstream credentials. None returns a secret. */

import { sourceNameOf, ToolprismError } from '@toolprism/catalog'
import { ownerNamed, principalNames, savePrincipalName } from '../auth/principal-names.ts'
import type { HostAccess } from '../config/host-access.ts'
import { tokenVariables } from '../credentials/address-tokens.ts'
import { chooseScheme } from '../credentials/secret-content.ts'
import { SHARED } from '../credentials/vault.ts'
import { editCatalog } from '../edit-catalog.ts'
import { shownOrigin } from '../mcp-client/server-target.ts'
import { type Expectation, requireAsExpected } from '../sources/changes/expectation.ts'
import { expectSource, requireSourceAsExpected } from '../sources/changes/source-expectation.ts'
import {
  describeSecret,
  originsFor,
  type StoredSecret,
  storeSecret,
  unconfirmedOrigins,
} from '../sources/changes/source-secrets.ts'
import { originsOf } from '../sources/kinds/source-kinds.ts'
import { inTransaction, logChange, onStore, sourceNamed, type Workspace } from '../workspace.ts'
import { revokeGrants, type StoredGrant, storedGrants } from './connections.ts'

export interface SecretTarget {
  source: string
  scheme?: string | undefined
  /** The name of the one key or person that uses it. */
  key?: string | undefined
  /** Of the source when a credential is set, and of the credential when it is removed. */
  expect?: Expectation
}

export interface SecretSummary {
  source: string
  scheme: string
  key: string | null
  origins: string[]
  /** Origins that the source has gained since, and that do not get the secret. */
  unconfirmed: string[]
  updatedAt: string
}

export async function setSecret(
  workspace: Workspace,
  target: SecretTarget,
  value: string,
  hostAccess: HostAccess,
): Promise<StoredSecret> {
  // Read before, so that the transaction is short. In it, nobody can remove the source or revoke the key.
  await workspace.reader.latest()
  return inTransaction(workspace, (inside) => checkAndStore(inside, target, value, hostAccess))
}

async function checkAndStore(
  workspace: Workspace,
  target: SecretTarget,
  value: string,
  hostAccess: HostAccess,
): Promise<StoredSecret> {
  const catalog = await workspace.reader.latest()
  requireSourceAsExpected(target.source, catalog.sources.get(target.source), target.expect)
  const source = sourceNamed(catalog, target.source)
  const [scheme, how] = chooseScheme(source, target.scheme)
  // A variable such as NODE_OPTIONS or PATH decides what a command runs.
  if (how.kind === 'env' && hostAccess === 'denied') {
    const advice = `toolprism secret set ${source.name} --scheme ${scheme}`
    throw new ToolprismError(
      'forbidden',
      `A command's variables can be set only on the command line: ${advice}`,
    )
  }
  const owner = await ownerNamed(workspace, target.key)
  if (owner) await savePrincipalName(workspace, owner)
  return storeSecret(workspace, source, { scheme: target.scheme, value, owner })
}

export async function listSecrets(workspace: Workspace): Promise<SecretSummary[]> {
  const catalog = await workspace.reader.latest()
  const secrets = await workspace.store.secrets.find()
  const owners = secrets.map(({ principalId }) => principalId).filter((id) => id !== SHARED)
  const names = await principalNames(workspace, owners)
  return secrets.map((secret) => {
    const name = sourceNameOf(secret.sourceId)
    const source = catalog.sources.get(name)
    return {
      source: name,
      scheme: secret.scheme,
      key: names.get(secret.principalId) ?? null,
      origins: secret.origins.map(shownOrigin),
      unconfirmed: source ? unconfirmedOrigins(source, secret) : [],
      updatedAt: new Date(secret.updatedAt).toISOString(),
    }
  })
}

/** Also those that are kept for a source of this name which a rollback took out. */
export async function removeSecret(workspace: Workspace, target: SecretTarget): Promise<{ removed: number }> {
  const { removed, grants } = await removeStored(workspace, target)
  await revokeGrants(workspace, grants)
  return { removed }
}

function removeStored(
  workspace: Workspace,
  target: SecretTarget,
): Promise<{ removed: number; grants: StoredGrant[] }> {
  return inTransaction(workspace, async (inside) => {
    const { source, scheme } = target
    const { secrets } = inside.store
    const owner = await ownerNamed(inside, target.key)
    const subject = describeSecret(source, scheme, owner)
    const sourceIds = (await secrets.sourceIds()).filter((id) => sourceNameOf(id) === source)
    const filters = sourceIds.map((sourceId) => ({ sourceId, scheme, principalId: owner?.id ?? SHARED }))
    if (target.expect !== undefined) {
      const stored = await Promise.all(filters.map((filter) => secrets.find(filter)))
      const times = stored.flat().map(({ updatedAt }) => updatedAt)
      const newest = times.length > 0 ? { updatedAt: new Date(Math.max(...times)).toISOString() } : undefined
      requireAsExpected('credential for', subject, newest, target.expect)
    }
    let removed = 0
    const grants: StoredGrant[] = []
    for (const filter of filters) {
      grants.push(...(await storedGrants(inside, filter)))
      removed += await secrets.remove(filter)
    }
    if (removed === 0) throw new ToolprismError('not_found', `No credential is stored for ${subject}.`)
    await logChange(inside, 'secret.remove', subject)
    return { removed, grants }
  })
}

/** Binds a source's secrets, and the tokens in its server variables, to the origins that it has now. */
export async function confirmSecrets(
  workspace: Workspace,
  name: string,
  expect?: Expectation,
): Promise<{ origins: string[] }> {
  const editor = await editCatalog(workspace)
  expectSource(editor, name, expect)
  const source = sourceNamed(editor.base, name)
  const origins = originsOf(source)
  const shown = origins.map(shownOrigin)
  editor.edit(({ sources }) => {
    const record = sources[name]
    if (!source.variableOrigins || record?.id !== source.id) return
    // If the document has changed again meanwhile, nobody has seen where it goes.
    record.variableOrigins = record.edition === source.editionId ? undefined : origins
  })
  await editor.publish(`confirm the address of ${name}`, async (store) => {
    const secrets = await store.secrets.find({ sourceId: source.id })
    for (const secret of secrets) await store.secrets.rebind(secret, originsFor(source, secret.scheme))
    if (secrets.length === 0 && tokenVariables(source.settings).length === 0)
      throw new ToolprismError('not_found', `No credential is stored for ${name}.`)
    await logChange(onStore(workspace, store), 'secret.confirm', `${name} for ${shown.join(', ')}`)
  })
  return { origins: shown }
}
