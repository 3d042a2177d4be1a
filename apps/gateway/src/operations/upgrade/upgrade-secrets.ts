/** Encrypts what format 1 stored in plain, and gives its secrets what today's rules need to know. */

import {
  CatalogReader,
  type Source,
  type SourceParts,
  sourceNameOf,
  UnreadableRevisionError,
  withoutUndefined,
} from '@toolprism/catalog'
import { adminKeyIn } from '../../auth/api-keys.ts'
import { isPersonal } from '../../credentials/choose-secrets.ts'
import { isCredential, isOrdinaryData } from '../../credentials/detect-secrets.ts'
import { commandLocation, splitSecrets } from '../../credentials/extract-secrets.ts'
import { masterKeyProblem } from '../../credentials/master-key-check.ts'
import { manifestCodec } from '../../credentials/sealed-sources.ts'
import { type OpenSecret, type SecretRole, SHARED } from '../../credentials/vault.ts'
import { commandLine, serverOrigin } from '../../mcp-client/server-target.ts'
import { isSameScheme } from '../../sources/changes/source-secrets.ts'
import { originsOf } from '../../sources/kinds/source-kinds.ts'
import type { Workspace } from '../../workspace.ts'

/** The names that made format 1 take a header, a variable or a part of an MCP address for a secret. */
const FORMAT_1_SECRET_NAME = /auth|key|token|secret|passw|cookie|credential|signature|session|(^|[-_])pat$/i
/** The values that did: an authorization, a URL with a password, and a long token. */
const FORMAT_1_SECRET_VALUES = [
  /\b(Bearer|Basic) +[\w.~+/=-]{8}/,
  /:\/\/[^/\s@]*:[^/\s@]+@/,
  /^(?=.*\d)(?=.*[a-z])[\w-]*[a-z\d]{20}[\w-]*$/i,
]

/** False while no master key opens the stored secrets, or the catalog needs a rollback. The next start tries again. */
export async function upgradeSecrets(workspace: Workspace): Promise<boolean> {
  const { store, settings, vault } = workspace
  const secrets = await vault.openIfPossible({})
  const opensAll = secrets.length === (await store.secrets.find()).length
  if (!opensAll || (settings.databaseUrl && !settings.masterKey)) return false
  if (await masterKeyProblem(store, workspace.masterKey)) return false

  // A reader of its own, since the workspace's would remember the revision as it is before the rewrite.
  const { sources } = (await new CatalogReader(store).latest().catch(unlessUnreadable)) ?? {}
  if (!sources) return false
  for (const secret of secrets.filter((candidate) => !isPersonal(candidate) && !candidate.role)) {
    const role = roleOfOldSecret(secret, sources.get(sourceNameOf(secret.sourceId)))
    await vault.update(secret, (stored) => (stored.role ? undefined : { role, isFromFormat1: true }))
  }
  for (const source of sources.values()) await movePlainSecrets(workspace, source)
  for (const secret of await vault.open({ principalId: SHARED }))
    await giveAdminKeyToItself(workspace, secret)

  // Every revision: one that was published while the master key was missing has the plain values too.
  const codec = manifestCodec(workspace.masterKey)
  for (const { id } of await store.revisions.history()) {
    await store.revisions.rewrite(id, async (stored) => {
      const manifest = await codec.decode(stored)
      for (const record of Object.values(manifest.sources)) {
        const { location, settings } = takeSecrets(record)
        Object.assign(record, { location, settings })
      }
      return codec.encode(manifest)
    })
  }
  await store.database.eraseDeleted()
  return true
}

function unlessUnreadable(error: unknown): undefined {
  if (!(error instanceof UnreadableRevisionError)) throw error
}

/** Format 1 did not record how a secret was given. One that it would not have taken by itself was declared. */
function roleOfOldSecret({ scheme, how, value }: OpenSecret, source: Source | undefined): SecretRole {
  if (!('name' in how) || scheme !== `${how.kind}:${how.name}`) return 'declared'
  const { kind, name } = how
  const isInScannedPlace =
    kind === 'header' || kind === 'env' || (kind === 'query' && source?.location.type === 'mcp')
  const isArgument = /^ARG_/.test(name) && kind === 'env'
  const wasDetectable =
    FORMAT_1_SECRET_NAME.test(name) ||
    FORMAT_1_SECRET_VALUES.some((pattern) => pattern.test(value)) ||
    isArgument
  if (!isInScannedPlace || !wasDetectable) return 'declared'
  if (!isCredential(name, value) && !isArgument) return 'setting'
  // A database's password is often a plain word that its rows have too. An API's key is not, so it stays redacted.
  return kind !== 'env' && isOrdinaryData(name, value) ? 'declared' : 'detected'
}

/** As if it had been set with `--key`, so that it no longer makes every caller an admin. */
async function giveAdminKeyToItself({ store, vault }: Workspace, secret: OpenSecret): Promise<void> {
  const key = await adminKeyIn(store.keys, secret.value)
  if (!key) return
  const { sourceId, scheme } = secret
  const own = { sourceId, scheme, principalId: key.id }
  if ((await store.secrets.find(own)).length === 0) await vault.put(own, secret.origins, secret)
  await store.secrets.remove({ sourceId, scheme, principalId: SHARED })
}

/** A source without the headers, variables and arguments that count as credentials today. */
function takeSecrets({ location, settings }: SourceParts): SourceParts & { secrets: Record<string, string> } {
  const headers = splitSecrets(settings)
  const command = location.type === 'command' ? commandLocation({ env: {}, ...location }) : undefined
  return {
    location: command?.location ?? location,
    settings: withoutUndefined(headers.settings),
    secrets: { ...headers.secrets, ...command?.secrets },
  }
}

/** Moves a source's plain credentials to the vault, and binds a command's secrets to its folder and variables too. */
async function movePlainSecrets({ store, vault, clock }: Workspace, source: Source): Promise<void> {
  const { secrets, ...parts } = takeSecrets(source)
  const origins = originsOf({ ...source, ...parts })
  const stored = await store.secrets.find({ sourceId: source.id })
  if (source.location.type === 'command') {
    const originsBefore = [`command:${commandLine(source.location)}`, serverOrigin(source.location)]
    for (const secret of stored) {
      if (secret.origins.some((origin) => originsBefore.includes(origin)))
        await store.secrets.rebind(secret, origins)
    }
  }

  // A stored secret has always won over a plain value in its place, so the moved ones count as older.
  const setAt = Math.min(clock.now(), ...stored.map(({ updatedAt }) => updatedAt - 1))
  for (const [scheme, value] of Object.entries(secrets)) {
    if (stored.some((secret) => isSameScheme(secret.scheme, scheme) && secret.principalId === SHARED))
      continue
    const kind = scheme.startsWith('env:') ? 'env' : 'header'
    const how = { kind, name: scheme.slice(kind.length + 1) } as const
    const address = { sourceId: source.id, scheme, principalId: SHARED }
    await vault.put(address, origins, { how, value, role: 'detected' }, setAt)
  }
}
