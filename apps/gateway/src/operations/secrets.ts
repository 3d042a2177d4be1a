/** The operations on upstream credentials. None returns a secret. */

import { ToolprismError } from '@toolprism/catalog'
import type { Principal } from '../auth/principal.ts'
import { principalNamed, principalNames, savePrincipalName } from '../auth/principal-names.ts'
import type { HostAccess } from '../config/host-access.ts'
import { tokenVariables } from '../credentials/address-tokens.ts'
import { chooseScheme } from '../credentials/secret-content.ts'
import { SHARED } from '../credentials/vault.ts'
import {
  describeSecret,
  type StoredSecret,
  storeSecret,
  unconfirmedOrigins,
} from '../sources/changes/source-secrets.ts'
import { originsOf } from '../sources/kinds/source-kinds.ts'
import { editCatalog, logChange, sourceNamed, type Workspace } from '../workspace.ts'

export interface SecretTarget {
  source: string
  scheme?: string | undefined
  /** The name of the one key or person that uses it. */
  key?: string | undefined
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

function ownerOf(workspace: Workspace, { key }: SecretTarget): Promise<Principal> | undefined {
  return key === undefined ? undefined : principalNamed(workspace, key)
}

export async function setSecret(
  workspace: Workspace,
  target: SecretTarget,
  value: string,
  hostAccess: HostAccess,
): Promise<StoredSecret> {
  const source = sourceNamed(await workspace.reader.latest(), target.source)
  const [scheme, how] = chooseScheme(source, target.scheme)
  // A variable such as NODE_OPTIONS or PATH decides what a command runs.
  if (how.kind === 'env' && hostAccess === 'denied') {
    const advice = `toolprism secret set ${source.name} --scheme ${scheme}`
    throw new ToolprismError(
      'forbidden',
      `A command's variables can be set only on the command line: ${advice}`,
    )
  }
  const owner = await ownerOf(workspace, target)
  if (owner) await savePrincipalName(workspace, owner)
  return storeSecret(workspace, source, { scheme: target.scheme, value, owner })
}

export async function listSecrets(workspace: Workspace): Promise<SecretSummary[]> {
  const catalog = await workspace.reader.latest()
  const secrets = await workspace.store.secrets.find()
  const owners = secrets.map(({ principalId }) => principalId).filter((id) => id !== SHARED)
  const names = await principalNames(workspace, owners)
  return secrets.map((secret) => {
    const source = catalog.sources.get(secret.source)
    return {
      source: secret.source,
      scheme: secret.scheme,
      key: names.get(secret.principalId) ?? null,
      origins: secret.origins,
      unconfirmed: source ? unconfirmedOrigins(source, secret) : [],
      updatedAt: new Date(secret.updatedAt).toISOString(),
    }
  })
}

export async function removeSecret(workspace: Workspace, target: SecretTarget): Promise<{ removed: number }> {
  const { source, scheme } = target
  const owner = await ownerOf(workspace, target)
  const removed = await workspace.store.secrets.remove({ source, scheme, principalId: owner?.id ?? SHARED })
  const subject = describeSecret(source, scheme, owner)
  if (removed === 0) throw new ToolprismError('not_found', `No credential is stored for ${subject}.`)
  await logChange(workspace, 'secret.remove', subject)
  return { removed }
}

/** Binds a source's secrets, and the tokens in its server variables, to the origins that it has now. */
export async function confirmSecrets(workspace: Workspace, name: string): Promise<{ origins: string[] }> {
  const editor = await editCatalog(workspace)
  const source = sourceNamed(editor.base, name)
  const origins = originsOf(source)
  if (source.variableOrigins) {
    editor.edit(({ sources }) => {
      // If the document has changed again meanwhile, nobody has seen where it goes.
      const record = sources[name]
      if (record) record.variableOrigins = record.edition === source.editionId ? undefined : origins
    })
    await editor.publish(`confirm the address of ${name}`)
  }
  const rebound = await workspace.store.secrets.rebind({ source: name }, origins)
  if (rebound === 0 && tokenVariables(source.settings).length === 0) {
    throw new ToolprismError('not_found', `No credential is stored for ${name}.`)
  }
  await logChange(workspace, 'secret.confirm', `${name} for ${origins.join(', ')}`)
  return { origins }
}
