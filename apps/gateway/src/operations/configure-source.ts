import {
  asObject,
  isObject,
  type JsonObject,
  mapValues,
  SET_AT_IMPORT,
  type Source,
  type SourceSettings,
  sourceSettingsSchema,
  ToolprismError,
} from '@toolprism/catalog'
import { z } from 'zod'
import { splitSecrets } from '../credentials/extract-secrets.ts'
import { storedAddresses } from '../credentials/masked-values.ts'
import { SHARED } from '../credentials/vault.ts'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
import { mergeSettings } from '../sources/changes/merge-settings.ts'
import { applySecrets } from '../sources/changes/secret-plan.ts'
import {
  checkSecrets,
  isSameScheme,
  refuseAdminKeys,
  removeSharedSecret,
  type SecretChange,
} from '../sources/changes/source-secrets.ts'
import { editCatalog, sourceNamed, type Workspace } from '../workspace.ts'

/** What `configureSource` takes: every setting, and each header and server variable, may be `null`. */
export const settingChangesSchema = z.strictObject({
  ...mapValues<z.ZodType, z.ZodType>(sourceSettingsSchema.shape, (setting) => setting.nullish()),
  headers: z.record(z.string(), z.string().nullable()).nullish().describe('Headers to set. The others stay'),
  serverVariables: z
    .record(z.string(), z.string().nullable())
    .nullish()
    .describe('Server variables to set. The others stay'),
})

/** Changes only what is given. `null` removes it. Headers that are credentials become secrets. */
export async function configureSource(
  workspace: Workspace,
  name: string,
  given: JsonObject,
): Promise<ChangeReport> {
  const fixed = SET_AT_IMPORT.find((setting) => given[setting] !== undefined)
  if (fixed) throw new ToolprismError('invalid', `${fixed} can only be set by importing the source again.`)
  const editor = await editCatalog(workspace)
  const before = sourceNamed(editor.base, name)
  const { secrets } = splitSecrets(mergeSettings({}, { headers: given.headers }))
  const changes = isObject(given.headers)
    ? { ...given, headers: withoutSecretHeaders(given.headers, secrets) }
    : given
  const changed = (settings: SourceSettings): SourceSettings =>
    withStoredAddresses(mergeSettings(settings, changes), before)

  checkSecrets({ ...before, settings: changed(before.settings) }, secrets)
  await refuseAdminKeys(workspace, Object.values(secrets))
  editor.edit(({ sources }) => {
    const record = sources[name]
    if (record) record.settings = changed(record.settings)
  })
  const publication = await editor.publish(`configure ${name}`)
  const source = sourceNamed(publication.catalog, name)
  const secretChanges = [
    ...(await removeUnsetHeaders(workspace, name, given.headers)),
    ...(await applySecrets(
      workspace,
      { ...source, label: name, secrets },
      { before, source, dryRun: false },
    )),
  ]
  return { ...(await reportChange(workspace, editor.base, publication, [name])), secrets: secretChanges }
}

/** A header that becomes a secret leaves the settings, also if it was there in plain. */
function withoutSecretHeaders(headers: JsonObject, secrets: Record<string, string>): JsonObject {
  return mapValues(headers, (value, name) => (Object.hasOwn(secrets, `header:${name}`) ? null : value))
}

/** An address that is given back as it was shown, with a variable in it, stands for the stored one. */
function withStoredAddresses(settings: SourceSettings, source: Source): SourceSettings {
  const stored = storedAddresses(source)
  const reveal = (text: string): string => stored.get(text) ?? text
  const { baseUrl, serverVariables } = settings
  return {
    ...settings,
    ...(baseUrl && { baseUrl: reveal(baseUrl) }),
    ...(serverVariables && { serverVariables: mapValues(serverVariables, reveal) }),
  }
}

/** A header that was stored encrypted would otherwise go on being sent. Removing all headers spares those of "secret set". */
async function removeUnsetHeaders(
  workspace: Workspace,
  source: string,
  headers: unknown,
): Promise<SecretChange[]> {
  const unset = Object.keys(asObject(headers)).filter((name) => asObject(headers)[name] === null)
  if (headers !== null && unset.length === 0) return []
  const changes: SecretChange[] = []
  for (const { scheme, isDetected } of await workspace.vault.openIfPossible({
    source,
    principalId: SHARED,
  })) {
    const isUnset =
      headers === null
        ? isDetected && scheme.startsWith('header:')
        : unset.some((name) => isSameScheme(`header:${name}`, scheme))
    if (isUnset) changes.push(await removeSharedSecret(workspace, source, scheme))
  }
  return changes
}
