/** Compares the secrets that an import or a file gives with the stored ones, and stores those that changed. */

import { isDeepStrictEqual } from 'node:util'
import { digest, getOwn, type Source } from '@toolprism/catalog'
import { type OpenSecret, type SecretRecord, SHARED } from '../../credentials/vault.ts'
import type { Workspace } from '../../workspace.ts'
import { type GivingFile, type PendingSource, roleOf } from '../kinds/source-kind.ts'
import { originsOf } from '../kinds/source-kinds.ts'
import {
  isSameScheme,
  parseSecret,
  removeSharedSecret,
  type SecretChange,
  secretsReplacedByPlain,
  storeSecret,
  withoutTokens,
} from './source-secrets.ts'

/** A pipeline may apply its file from a new folder each time. */
const MAX_FILES_REMEMBERED = 20

/**
 * - `store` the given value.
 * - `confirm`: a person gave the stored value again, and so means it for the source as it is now.
 * - `keep` the stored value: the file's own has not changed.
 * - `unsure`: the same, but nothing tells which of two values is newer.
 */
type SecretAction = 'store' | 'confirm' | 'keep' | 'unsure'

interface SecretStep {
  scheme: string
  value: string
  stored: OpenSecret | undefined
  isSameValue: boolean
  action: SecretAction
}

function digestOf(value: string): string {
  return digest(value.trim(), 32)
}

function sharedSecrets({ vault }: Workspace, { id }: Source): Promise<OpenSecret[]> {
  return vault.openIfPossible({ sourceId: id, principalId: SHARED })
}

async function planSecrets(
  workspace: Workspace,
  pending: PendingSource,
  source: Source,
): Promise<SecretStep[]> {
  const given = Object.entries({ ...pending.unchangedSecrets, ...pending.secrets })
  if (given.length === 0) return []
  const all = await sharedSecrets(workspace, source)
  return given.map(([scheme, value]) => {
    const [chosen, content] = parseSecret(source, scheme, value)
    const stored = all.find((secret) => isSameScheme(secret.scheme, chosen))
    const isSameValue = stored !== undefined && withoutTokens(stored) === withoutTokens(content)
    const step = { scheme, value, stored, isSameValue }
    return { ...step, action: chooseAction(step, pending.file) }
  })
}

/** A file counts only when its own value changes, whatever has been stored since: by a person, a rotation or another file. */
function chooseAction(
  { stored, value, isSameValue }: Omit<SecretStep, 'action'>,
  file: GivingFile | undefined,
): SecretAction {
  if (!stored) return 'store'
  if (isSameValue && file?.kind !== 'catalog') return 'confirm'
  if (!file) return 'store'

  const { fileDigests = {} } = stored
  const lastGiven = getOwn(fileDigests, file.path)
  if (lastGiven !== undefined && lastGiven !== digestOf(value)) return 'store'
  if (isSameValue) return 'keep'
  if (stored.isOfUnknownAge) return 'unsure'
  // A file that was moved must not bring back what a person has replaced.
  const wasReplaced = !stored.isFromFile && Object.values(fileDigests).includes(digestOf(value))
  return lastGiven !== undefined || wasReplaced ? 'keep' : 'store'
}

/** The headers, variables and arguments that a file gave last time and no longer has. */
async function droppedSecrets(
  workspace: Workspace,
  { file }: PendingSource,
  existing: Source,
): Promise<string[]> {
  if (!file) return []
  const isDropped = ({ scheme, value, role, isFromFile, fileDigests }: OpenSecret): boolean =>
    isFromFile === true &&
    role !== 'declared' &&
    (file.hasLocation || scheme.startsWith('header:')) &&
    getOwn(fileDigests, file.path) === digestOf(value) &&
    !file.namedSchemes.some((named) => isSameScheme(named, scheme))
  return (await sharedSecrets(workspace, existing)).filter(isDropped).map(({ scheme }) => scheme)
}

/**
 * Sets apart what a file gives unchanged, and finds what it has dropped. For the unchanged ones the stored secrets
 * count, with their origins, also while the source is read.
 */
export async function withUnchangedSecrets<Pending extends PendingSource>(
  workspace: Workspace,
  pending: Pending,
  existing: Source | undefined,
): Promise<Pending> {
  if (!existing) return pending
  const { location, settings } = pending
  const steps = await planSecrets(workspace, pending, { ...existing, location, settings })
  const valuesOf = (actions: SecretAction[]): Record<string, string> =>
    Object.fromEntries(
      steps.filter(({ action }) => actions.includes(action)).map(({ scheme, value }) => [scheme, value]),
    )
  return {
    ...pending,
    secrets: valuesOf(['store', 'confirm']),
    unchangedSecrets: valuesOf(['keep', 'unsure']),
    droppedSchemes: await droppedSecrets(workspace, pending, existing),
  }
}

/** A variable that is stored as a secret, and is given again with the same value, stays that secret. */
export async function withoutStoredVariables<Pending extends PendingSource>(
  workspace: Workspace,
  pending: Pending,
  existing: Source | undefined,
): Promise<Pending> {
  const { location } = pending
  if (!existing || location.type !== 'command' || !location.env) return pending
  const stored = await sharedSecrets(workspace, existing)
  const { env, ...rest } = location
  const others: Record<string, string> = {}
  const secrets = { ...pending.secrets }
  const roles = { ...pending.roles }
  for (const [name, value] of Object.entries(env)) {
    const scheme = `env:${name}`
    const same = stored.find((secret) => secret.scheme === scheme && secret.value === value)
    if (!same || location.plainEnv?.includes(name)) others[name] = value
    else if (same.isOfUnknownAge && !Object.hasOwn(secrets, scheme)) {
      // Format 1 made a secret of whatever a file's variable gave. Only now is it known to be a setting.
      secrets[scheme] = value
      roles[scheme] = 'setting'
    }
  }
  return {
    ...pending,
    secrets,
    roles,
    location: Object.keys(others).length > 0 ? { ...rest, env: others } : rest,
  }
}

/** Stores what changed, or in a dry run only says what would. `source` is the source as it is after the change. */
export async function applySecrets(
  workspace: Workspace,
  pending: PendingSource,
  { before, source, dryRun }: { before: Source | undefined; source: Source; dryRun: boolean },
): Promise<SecretChange[]> {
  const changes: SecretChange[] = []
  const replacedByPlain = before ? await secretsReplacedByPlain(workspace, before, pending) : []
  for (const scheme of new Set([...replacedByPlain, ...(pending.droppedSchemes ?? [])])) {
    changes.push({ source: source.name, scheme, change: 'removed' })
    if (!dryRun) await removeSharedSecret(workspace, source, scheme)
  }
  // A catalog file vouches for the addresses that it gives, and not for those that its document has named since.
  const keepsOrigins =
    pending.file?.kind === 'catalog' && before !== undefined && hasSameAddresses(before, source)
  for (const step of await planSecrets(workspace, pending, source)) {
    const { stored, action } = step
    if (stored && (action === 'store' || action === 'unsure'))
      changes.push({
        source: source.name,
        scheme: stored.scheme,
        change: action === 'store' ? 'replaced' : 'kept',
      })
    if (!dryRun) await takeStep(workspace, pending, source, step, keepsOrigins)
  }
  return changes
}

async function takeStep(
  workspace: Workspace,
  pending: PendingSource,
  source: Source,
  step: SecretStep,
  keepsOrigins: boolean,
): Promise<void> {
  const { scheme, value, stored, action } = step
  const record = recordAfter(step, pending)
  // What a person types is stored anew also if it is the same, so that it wins over others in its place.
  if (!stored || action === 'store' || !pending.file) {
    const origins = keepsOrigins ? stored?.origins : undefined
    await storeSecret(workspace, source, { scheme, value, origins, record })
    return
  }
  if (!isDeepStrictEqual({ ...stored, ...record }, stored)) await workspace.vault.update(stored, () => record)
  if (action === 'confirm') await workspace.store.secrets.rebind(stored, originsOf(source))
}

/** What is known of a secret's role and history after a step. */
function recordAfter(
  { scheme, value, stored, isSameValue, action }: SecretStep,
  pending: PendingSource,
): SecretRecord {
  const { file } = pending
  const role = roleOf(pending, scheme)
  const others = Object.entries(stored?.fileDigests ?? {}).filter(([path]) => path !== file?.path)
  const digests = file ? [...others, [file.path, digestOf(value)]] : others
  const fileDigests = Object.fromEntries(digests.slice(-MAX_FILES_REMEMBERED))
  if (!stored || action === 'store') return { role, fileDigests, isFromFile: file !== undefined }
  if (!isSameValue) return { role: stored.role, fileDigests }

  // What "secret set" gave stays as it is, also when a header or a variable has the same value.
  const wasSetByHand = stored.role === 'declared' && !stored.isFromFile && !stored.isOfUnknownAge
  if (wasSetByHand) return { role: stored.role, fileDigests }
  return { role, fileDigests, isFromFile: file !== undefined, isOfUnknownAge: false }
}

function hasSameAddresses(before: Source, after: Source): boolean {
  const addressesOf = ({ location, settings }: Source): unknown[] => [
    location,
    settings.baseUrl,
    settings.serverVariables,
  ]
  return isDeepStrictEqual(addressesOf(before), addressesOf(after))
}
