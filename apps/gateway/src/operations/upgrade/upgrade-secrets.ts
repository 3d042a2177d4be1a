/** Encrypts what format 1 stored in plain, and gives its secrets what today's rules need to know. */

import { adminKeyIn } from '../../auth/api-keys.ts'
import { isPersonal } from '../../credentials/choose-secrets.ts'
import { commandLocation } from '../../credentials/extract-secrets.ts'
import { masterKey } from '../../credentials/master-key.ts'
import { manifestCodec } from '../../credentials/sealed-sources.ts'
import { type OpenSecret, SHARED } from '../../credentials/vault.ts'
import { commandLine, serverOrigin } from '../../mcp-client/server-target.ts'
import type { LocationOfType } from '../../sources/kinds/source-kind.ts'
import type { Workspace } from '../../workspace.ts'

/** An import stores the secrets that it finds just after it publishes. No command starts this soon after another. */
const SAME_CHANGE_MS = 150
const MAX_EVENTS = 100_000

/** False while there is no master key that opens the stored secrets. It is then tried again at the next start. */
export async function upgradeSecrets(workspace: Workspace, revisions: number[]): Promise<boolean> {
  const { store, settings, vault } = workspace
  const secrets = await vault.openIfPossible({})
  const opensAll = secrets.length === (await store.secrets.find()).length
  if (!opensAll || (settings.databaseUrl && !settings.masterKey)) return false

  const events = await store.activity.events(MAX_EVENTS)
  const publishedAt = [
    ...events.filter(({ action }) => action === 'catalog.publish'),
    ...(await store.revisions.history()),
  ].map(({ at }) => at)
  for (const secret of secrets.filter((candidate) => !isPersonal(candidate))) {
    await addHistory(workspace, secret, publishedAt)
    await giveAdminKeyToItself(workspace, secret)
  }

  const latest = await store.revisions.manifest(await store.revisions.latest())
  for (const [name, { location }] of Object.entries(latest?.sources ?? {})) {
    if (location.type === 'command') await upgradeCommand(workspace, name, location)
  }
  const codec = manifestCodec(masterKey(settings))
  for (const revision of revisions) {
    await store.revisions.rewrite(revision, async (stored) => {
      const manifest = await codec.decode(stored)
      for (const record of Object.values(manifest.sources)) {
        if (record.location.type === 'command')
          record.location = commandLocation({ env: {}, ...record.location }).location
      }
      return codec.encode(manifest)
    })
  }
  return true
}

/** Format 1 did not record how a secret was given. In doubt it counts as given by hand, and so is always redacted. */
async function addHistory({ vault }: Workspace, secret: OpenSecret, publishedAt: number[]): Promise<void> {
  if (secret.fileValue !== undefined || secret.isDetected !== undefined) return
  const followsChange = publishedAt.some(
    (at) => secret.updatedAt >= at && secret.updatedAt - at <= SAME_CHANGE_MS,
  )
  const isDetected =
    /^(header|env|query):/.test(secret.scheme) && (followsChange || secret.scheme.startsWith('env:ARG_'))
  await vault.update(secret, { isDetected, fileValue: '' })
}

/** As if it had been set with `--key`, so that it no longer makes every caller an admin. */
async function giveAdminKeyToItself({ store, vault }: Workspace, secret: OpenSecret): Promise<void> {
  const key = await adminKeyIn(store.keys, secret.value)
  if (!key) return
  const { source, scheme } = secret
  const own = { source, scheme, principalId: key.id }
  if ((await store.secrets.find(own)).length === 0) await vault.put(own, secret.origins, secret)
  await store.secrets.remove({ source, scheme, principalId: SHARED })
}

/** Moves its plain credentials to the vault, and binds its secrets to its folder and variables too. */
async function upgradeCommand(
  { store, vault }: Workspace,
  source: string,
  before: LocationOfType<'command'>,
): Promise<void> {
  const { location, secrets } = commandLocation({ env: {}, ...before })
  const origins = [serverOrigin(location)]
  const stored = await store.secrets.find({ source })
  for (const secret of stored) {
    if (secret.origins.includes(`command:${commandLine(before)}`)) await store.secrets.rebind(secret, origins)
  }
  for (const [scheme, value] of Object.entries(secrets)) {
    // A stored secret has always won over a plain variable of its name.
    if (stored.some((secret) => secret.scheme === scheme && secret.principalId === SHARED)) continue
    const how = { kind: 'env', name: scheme.slice('env:'.length) } as const
    await vault.put({ source, scheme, principalId: SHARED }, origins, { how, value, isDetected: true })
  }
}
