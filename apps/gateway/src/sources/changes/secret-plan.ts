/** Compares the secrets that an import or a catalog file gives with the stored ones, and stores those that changed. */

import { isDeepStrictEqual } from 'node:util'
import { digest, type Source } from '@toolprism/catalog'
import { type OpenSecret, SHARED } from '../../credentials/vault.ts'
import type { Workspace } from '../../workspace.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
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

/** What is to happen to one secret that was given. */
interface SecretStep {
  scheme: string
  value: string
  stored: OpenSecret | undefined
  /** `keep` leaves the stored value, and `unsure` does so although the given one differs. */
  action: 'store' | 'keep' | 'unsure'
}

function fileValueOf(value: string): string {
  return digest(value.trim(), 32)
}

async function planSecrets(
  workspace: Workspace,
  pending: PendingSource,
  source: Source,
): Promise<SecretStep[]> {
  const given = Object.entries({ ...pending.unchangedSecrets, ...pending.secrets })
  if (given.length === 0) return []
  const all = await workspace.vault.openIfPossible({ source: source.name, principalId: SHARED })
  return given.map(([asked, value]) => {
    const [chosen, content] = parseSecret(source, asked, value)
    const stored = all.find((secret) => isSameScheme(secret.scheme, chosen))
    const step = { scheme: asked, value, stored }
    if (!stored) return { ...step, action: 'store' }
    // A file counts only when its own value changes, whatever has been stored since: by a person, or by rotation.
    if (pending.isFromFile && stored.fileValue)
      return { ...step, action: stored.fileValue === fileValueOf(value) ? 'keep' : 'store' }
    if (withoutTokens(stored) === withoutTokens(content)) return { ...step, action: 'keep' }
    return { ...step, action: pending.isFromFile && stored.fileValue === '' ? 'unsure' : 'store' }
  })
}

/**
 * Sets apart what a catalog file gives unchanged. For those the stored secrets count, with their origins, also
 * while the source is read.
 */
export async function withUnchangedSecrets<Pending extends PendingSource>(
  workspace: Workspace,
  pending: Pending,
  existing: Source | undefined,
): Promise<Pending> {
  if (!existing) return pending
  const steps = await planSecrets(workspace, pending, {
    ...existing,
    location: pending.location,
    settings: pending.settings,
  })
  const valuesOf = (wanted: SecretStep[]): Record<string, string> =>
    Object.fromEntries(wanted.map(({ scheme, value }) => [scheme, value]))
  return {
    ...pending,
    secrets: valuesOf(steps.filter(({ action }) => action === 'store')),
    unchangedSecrets: valuesOf(steps.filter(({ action }) => action !== 'store')),
  }
}

/** A variable that is stored as a secret, and is given again with the same value, stays that secret. */
export async function withoutStoredVariables<Pending extends PendingSource>(
  workspace: Workspace,
  pending: Pending,
): Promise<Pending> {
  const { name: source, location } = pending
  if (location.type !== 'command' || !location.env) return pending
  const stored = await workspace.vault.openIfPossible({ source, principalId: SHARED })
  const isStored = ([name, value]: [string, string]): boolean =>
    !location.plainEnv?.includes(name) &&
    stored.some((secret) => secret.scheme === `env:${name}` && secret.value === value)
  const { env, ...rest } = location
  const others = Object.entries(env).filter((variable) => !isStored(variable))
  return { ...pending, location: others.length > 0 ? { ...rest, env: Object.fromEntries(others) } : rest }
}

/** Stores what changed, or in a dry run only says what would. `source` is the source as it is after the change. */
export async function applySecrets(
  workspace: Workspace,
  pending: PendingSource,
  { before, source, dryRun }: { before: Source | undefined; source: Source; dryRun: boolean },
): Promise<SecretChange[]> {
  const changes: SecretChange[] = []
  for (const scheme of before ? await secretsReplacedByPlain(workspace, before, pending) : []) {
    changes.push({ source: source.name, scheme, change: 'removed' })
    if (!dryRun) await removeSharedSecret(workspace, source.name, scheme)
  }
  // A file vouches for the addresses that it gives, and not for those that its document has named since.
  const keepsOrigins = pending.isFromFile === true && before !== undefined && hasSameAddresses(before, source)
  for (const step of await planSecrets(workspace, pending, source)) {
    const { stored, action } = step
    if (stored && action !== 'keep')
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
  const fileValue = pending.isFromFile ? fileValueOf(value) : undefined
  if (!stored || action === 'store') {
    const isDetected = !pending.declaredSchemes?.includes(scheme)
    const origins = keepsOrigins ? stored?.origins : undefined
    await storeSecret(workspace, source, {
      scheme: stored?.scheme ?? scheme,
      value,
      isDetected,
      fileValue,
      origins,
    })
  } else if (!pending.isFromFile) {
    // Whoever types a secret again means it for the source as it is now.
    await workspace.store.secrets.rebind(stored, originsOf(source))
  } else if (stored.fileValue !== fileValue) await workspace.vault.update(stored, { fileValue })
}

function hasSameAddresses(before: Source, after: Source): boolean {
  const addressesOf = ({ location, settings }: Source): unknown[] => [
    location,
    settings.baseUrl,
    settings.serverVariables,
  ]
  return isDeepStrictEqual(addressesOf(before), addressesOf(after))
}
