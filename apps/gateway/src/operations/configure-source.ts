import { isDeepStrictEqual } from 'node:util'
import {
  asObject,
  isObject,
  type JsonObject,
  mapValues,
  type PreviewOptions,
  SET_AT_IMPORT,
  type Source,
  type SourceSettings,
  sourceSettingsSchema,
  ToolprismError,
} from '@toolprism/catalog'
import { z } from 'zod'
import type { HostAccess } from '../config/host-access.ts'
import { splitSecrets } from '../credentials/extract-secrets.ts'
import { withStoredTokens } from '../credentials/unmask-address.ts'
import { type OpenSecret, SHARED } from '../credentials/vault.ts'
import { editCatalog } from '../edit-catalog.ts'
import { checkCallerSettings, refuseChangedRoots } from '../sources/changes/caller-settings.ts'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
import type { Expectation } from '../sources/changes/expectation.ts'
import { mergeSettings } from '../sources/changes/merge-settings.ts'
import { applySecrets } from '../sources/changes/secret-plan.ts'
import { expectSource } from '../sources/changes/source-expectation.ts'
import { withCleanTls } from '../sources/changes/source-files.ts'
import {
  checkSecrets,
  isSameScheme,
  refuseAdminKeys,
  refuseNewAdminKeys,
  removeSharedSecret,
  type SecretChange,
} from '../sources/changes/source-secrets.ts'
import { variableOriginsAfter } from '../sources/changes/variable-origins.ts'
import { onStore, sourceNamed, type Workspace } from '../workspace.ts'
import { argumentChangesSchema } from './overrides.ts'

/** What `configureSource` takes: every setting, and each header, server variable and argument, may be `null`. */
export const settingChangesSchema = z.strictObject({
  ...mapValues<z.ZodType, z.ZodType>(sourceSettingsSchema.shape, (setting) => setting.nullish()),
  headers: z
    .record(z.string(), z.string().nullable())
    .nullish()
    .describe('Headers to set. Other headers stay unchanged'),
  serverVariables: z
    .record(z.string(), z.string().nullable())
    .nullish()
    .describe('Server variables to set. Other variables stay unchanged'),
  arguments: argumentChangesSchema,
})

/** Changes only what is given. `null` removes it. Headers that are credentials become secrets. */
export async function configureSource(
  workspace: Workspace,
  name: string,
  given: JsonObject,
  hostAccess: HostAccess,
  { expect, dryRun, preview }: PreviewOptions & { expect?: Expectation } = {},
): Promise<ChangeReport> {
  const fixed = SET_AT_IMPORT.find((setting) => given[setting] !== undefined)
  if (fixed) throw new ToolprismError('invalid', `${fixed} can only be set by importing the source again.`)
  const editor = await editCatalog(workspace, { dryRun, preview })
  expectSource(editor, name, expect)
  const before = sourceNamed(editor.base, name)
  const { secrets } = splitSecrets(mergeSettings({}, { headers: given.headers }))
  const changes = isObject(given.headers)
    ? { ...given, headers: withoutSecretHeaders(given.headers, secrets) }
    : given
  const changed = (settings: SourceSettings): SourceSettings =>
    withCleanTls(withStoredTokens(mergeSettings(settings, changes), { ...before, settings }), settings)

  const after = { ...before, settings: changed(before.settings) }
  refuseChangedRoots(before.settings, after.settings, hostAccess)
  checkCallerSettings(after, secrets)
  checkSecrets(after, secrets)
  await refuseAdminKeys(workspace, Object.values(secrets))
  await refuseNewAdminKeys(workspace, before, after)
  editor.edit(({ sources }) => {
    const record = sources[name]
    if (record?.id !== before.id)
      throw new ToolprismError('conflict', `Someone else removed ${name} meanwhile.`)
    record.settings = changed(record.settings)
    // A refresh may have bound them meanwhile.
    const current = { ...before, variableOrigins: record.variableOrigins }
    const hasChangedAddress = [given.serverVariables, given.baseUrl, given.arguments].some(
      (value) => value !== undefined,
    )
    if (hasChangedAddress) record.variableOrigins = variableOriginsAfter(current, after, true)
  })
  const secretChanges: SecretChange[] = []
  const publication = await editor.publish(`configure ${name}`, async (store, catalog) => {
    const inside = onStore(workspace, store)
    const source = sourceNamed(catalog, name)
    secretChanges.push(
      ...(await removeUnsetHeaders(inside, source, given.headers)),
      ...(await applySecrets(inside, { ...source, label: name, secrets }, { before, source, dryRun: false })),
    )
  })
  return { ...(await reportChange(workspace, editor.base, publication, [name])), secrets: secretChanges }
}

/** A header that becomes a secret leaves the settings, also if it was there in plain. */
function withoutSecretHeaders(headers: JsonObject, secrets: Record<string, string>): JsonObject {
  return mapValues(headers, (value, name) => (Object.hasOwn(secrets, `header:${name}`) ? null : value))
}

/** A header that was stored encrypted would otherwise go on being sent. */
async function removeUnsetHeaders(
  workspace: Workspace,
  source: Source,
  headers: unknown,
): Promise<SecretChange[]> {
  const unset =
    headers === null
      ? [undefined]
      : Object.keys(asObject(headers)).filter((name) => asObject(headers)[name] === null)
  const changes: SecretChange[] = []
  for (const name of unset) {
    for (const scheme of await encryptedHeaders(workspace, source, name))
      changes.push(await removeSharedSecret(workspace, source, scheme))
  }
  return changes
}

/**
 * The schemes of the header of this name. Without a name, of all headers except those that were declared as secrets,
 * or may have been: format 1 did not record that.
 */
async function encryptedHeaders({ vault }: Workspace, source: Source, name?: string): Promise<string[]> {
  const secrets = await vault.openIfPossible({ sourceId: source.id, principalId: SHARED })
  const isMeant = ({ scheme, role, isFromFormat1 }: OpenSecret): boolean =>
    name === undefined
      ? role !== 'declared' && !isFromFormat1 && scheme.startsWith('header:')
      : isSameScheme(`header:${name}`, scheme)
  return secrets.filter(isMeant).map(({ scheme }) => scheme)
}

/** Whether a source has a setting, or the header, server variable or argument of this name. */
export async function hasSetting(
  workspace: Workspace,
  sourceName: string,
  setting: string,
  name?: string,
): Promise<boolean> {
  const source = sourceNamed(await workspace.reader.latest(), sourceName)
  const { settings } = source
  const removal = { [setting]: name === undefined ? null : { [name]: null } }
  if (!isDeepStrictEqual(mergeSettings(settings, removal), settings)) return true
  return setting === 'headers' && (await encryptedHeaders(workspace, source, name)).length > 0
}
