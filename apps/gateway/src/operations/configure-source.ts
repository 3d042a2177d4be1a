import {
  mapValues,
  SET_AT_IMPORT,
  type SourceSettings,
  sourceSettingsSchema,
  ToolprismError,
  withoutUndefined,
} from '@toolprism/catalog'
import { parseInput } from '../config/parse-input.ts'
import { storedAddresses } from '../credentials/address-secrets.ts'
import { splitSecrets } from '../credentials/extract-secrets.ts'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
import { checkSecrets, dropReplacedSecrets, storeSecret } from '../sources/changes/source-secrets.ts'
import { editCatalog, sourceNamed, type Workspace } from '../workspace.ts'

/** Changes the given settings of a source. `null` removes one. Headers that are credentials become secrets. */
export async function configureSource(
  workspace: Workspace,
  name: string,
  changes: Record<string, unknown>,
): Promise<ChangeReport> {
  const given = withoutUndefined(changes)
  const fixed = SET_AT_IMPORT.find((setting) => setting in given)
  if (fixed) throw new ToolprismError('invalid', `${fixed} can only be set by importing the source again.`)
  const editor = await editCatalog(workspace)
  const source = sourceNamed(editor.base, name)
  const { settings: plain, secrets } = splitSecrets(settingsAfter({}, given))
  // Credentials alone leave the plain headers as they are.
  if (Object.keys(secrets).length > 0) given.headers = plain.headers ?? source.settings.headers
  const stored = storedAddresses(source)
  const revealed = (text: string): string => stored.get(text) ?? text
  const changed = (before: SourceSettings): SourceSettings => {
    const settings = settingsAfter(before, given)
    if (settings.baseUrl) settings.baseUrl = revealed(settings.baseUrl)
    if (settings.serverVariables) settings.serverVariables = mapValues(settings.serverVariables, revealed)
    return settings
  }
  checkSecrets({ ...source, settings: changed(source.settings) }, secrets)
  editor.edit(({ sources }) => {
    const record = sources[name]
    if (record) record.settings = changed(record.settings)
  })
  const publication = await editor.publish(`configure ${name}`)
  const configured = sourceNamed(publication.catalog, name)
  await dropReplacedSecrets(workspace, source, configured)
  for (const [scheme, value] of Object.entries(secrets))
    await storeSecret(workspace, configured, { scheme, value })
  return reportChange(workspace, editor.base, publication, [name])
}

function settingsAfter(before: SourceSettings, changes: Record<string, unknown>): SourceSettings {
  const merged = Object.entries({ ...before, ...changes })
  return parseInput(sourceSettingsSchema, Object.fromEntries(merged.filter(([, value]) => value !== null)))
}
