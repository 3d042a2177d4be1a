import {
  asObject,
  asString,
  hasCode,
  hasTools,
  nameSchema,
  type PreviewOptions,
  recoverFrom,
  SERVER_LIST,
  type Source,
  type SourceLocation,
  sourceSettingsSchema,
  ToolprismError,
} from '@toolprism/catalog'
import type { HostAccess } from '../../config/host-access.ts'
import { parseInput } from '../../config/parse-input.ts'
import { unmaskAddress, withStoredTokens } from '../../credentials/unmask-address.ts'
import type { Workspace } from '../../workspace.ts'
import { sourceNamed } from '../../workspace.ts'
import { refuseChangedRoots } from '../changes/caller-settings.ts'
import type { ChangeReport, InputProblem } from '../changes/change-report.ts'
import { ChangeSet } from '../changes/change-set.ts'
import { mergeSettings } from '../changes/merge-settings.ts'
import { withoutStoredVariables, withUnchangedSecrets } from '../changes/secret-plan.ts'
import { requireSourceAsExpected } from '../changes/source-expectation.ts'
import { withCleanTls } from '../changes/source-files.ts'
import type { Discovery } from '../changes/source-states.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
import { kindOf, locationText, shownLocation } from '../kinds/source-kinds.ts'
import { missingValueAdvice, requireStoredValues } from './client-files/missing-values.ts'
import type { ServerList } from './client-files/server-list.ts'
import { hasUniqueLocation, type ImportInput } from './inputs.ts'
import { recordServerList, requireSameApi, requireSameServer } from './replacing.ts'
import { defaultNames } from './source-names.ts'

export interface ImportOptions extends PreviewOptions {
  onProgress?: (done: number, total: number, label: string) => void
}

/** One import while it runs. */
interface ImportRun {
  workspace: Workspace
  changeSet: ChangeSet
  hostAccess: HostAccess
  ignored: InputProblem[]
  /** The client's file of each server that came from one. */
  listedIn: Map<string, string>
}

/**
 * Imports inputs as one revision. One that fails is reported and leaves its source as it was; the others
 * land. A source keeps its earlier settings, except those that its input gives.
 */
export async function importSources(
  workspace: Workspace,
  given: readonly ImportInput[],
  hostAccess: HostAccess,
  { dryRun, preview, onProgress }: ImportOptions = {},
): Promise<ChangeReport> {
  const inputs = withoutRepeats(given)
  for (const input of inputs) checkInput(input, hostAccess)
  const changeSet = await ChangeSet.open(workspace, { dryRun, preview })
  const run: ImportRun = { workspace, changeSet, hostAccess, ignored: [], listedIn: new Map() }
  const names = await defaultNames(inputs, changeSet.editor.base, (input) => titleOf(changeSet, input))
  for (const [done, input] of inputs.entries()) {
    onProgress?.(done, inputs.length, input.label)
    const name = input.name ?? names.get(input) ?? ''
    // The editor refuses to publish if the source changes after this.
    requireSourceAsExpected(name, changeSet.existing(name), input.expect)
    await reportingFailure(changeSet, input, () => importOne(run, input, name))
  }
  const report = await changeSet.publish(`import ${changeSet.describeSources()}`)
  for (const [name, path] of dryRun ? [] : run.listedIn)
    await recordServerList(workspace, sourceNamed(changeSet.result, name), path)
  return { ...report, ignored: run.ignored }
}

/** A file may be named and also be found in a named folder. */
function withoutRepeats(inputs: readonly ImportInput[]): ImportInput[] {
  const keyOf = (input: ImportInput): string =>
    `${input.name} ${hasUniqueLocation(input) ? locationText(input) : input.label}`
  return [...new Map(inputs.map((input) => [keyOf(input), input])).values()]
}

function checkInput(input: ImportInput, hostAccess: HostAccess): void {
  parseInput(nameSchema.optional(), input.name, 'The name')
  parseInput(sourceSettingsSchema, input.settings ?? {})
  if (hostAccess === 'denied' && kindOf(input).touchesHost)
    throw new ToolprismError('forbidden', 'A file or a command can be imported only on the command line.')
}

/** Undefined for a file that will not become a source. Its failure is reported when its turn comes. */
async function titleOf({ documents, editor }: ChangeSet, input: ImportInput): Promise<string | undefined> {
  try {
    const { format, document } = await documents.peek({
      ...input,
      settings: withCleanTls(input.settings ?? {}),
    })
    const info = asObject(asObject(asObject(document).collection ?? document).info)
    return format && asString(info.title ?? info.name)
  } catch {
    // It may take the credential or the certificate that its source has.
    const isFromThere = (source: Source): boolean =>
      'url' in input.location && locationText(source) === locationText(input)
    return [...editor.base.sources.values()].find(isFromThere)?.edition.title
  }
}

/** Only a database that is away stops the whole import. */
async function reportingFailure(
  changeSet: ChangeSet,
  { label }: ImportInput,
  work: () => Promise<void>,
): Promise<void> {
  try {
    await work()
  } catch (error) {
    if (hasCode(error, 'unavailable')) throw error
    changeSet.failures.push({ input: label, reason: recoverFrom(error) })
  }
}

async function importOne(run: ImportRun, input: ImportInput, name: string): Promise<void> {
  const { changeSet, hostAccess, ignored } = run
  const { location, label, isScanned } = input
  // A local file may be something other than one API.
  if (location.type === 'file' && hostAccess !== 'denied') {
    const { format, document } = await changeSet.documents.peek(input)
    if (isScanned && (!format || format === SERVER_LIST)) {
      const reason = format ? 'lists MCP servers. To add them, import it by name.' : 'is not an API document.'
      ignored.push({ input: label, reason })
      return
    }
    if (format === SERVER_LIST) {
      const { serversIn } = await import('./client-files/server-list.ts')
      return importServerList(
        run,
        serversIn(document, input, location.path, hostAccess),
        input,
        location.path,
      )
    }
  }
  const source = await withoutStoredVariables(
    run.workspace,
    pendingSource(changeSet, input, name),
    changeSet.existing(name),
  )
  refuseChangedRoots(changeSet.existing(name)?.settings, source.settings, hostAccess)
  const existing = input.name ? undefined : changeSet.existing(name)
  const discovery = await changeSet.discover(source)
  // A server that wants a credential is added all the same, since only a source can be given one.
  if ('failure' in discovery && !discovery.failure.isAboutCredential) throw discovery.failure
  const isNowEmpty =
    source.location.type === 'url' && 'draft' in discovery && discovery.draft.tools.length === 0
  if (isNowEmpty && hasTools(changeSet.existing(name)))
    throw new ToolprismError(
      'invalid',
      `now has no operations, so ${name} keeps its tools. Is its credential still valid?`,
    )
  if (existing && 'draft' in discovery) requireSameApi(existing, source, discovery.draft)
  await putOnce(changeSet, source, discovery)
}

/** The servers of a client's file are asked together, and each is added whether or not it answers. */
async function importServerList(
  run: ImportRun,
  list: ServerList,
  file: ImportInput,
  path: string,
): Promise<void> {
  const { workspace, changeSet } = run
  changeSet.failures.push(...list.failures)
  const started: { source: PendingSource; discovery: Promise<Discovery> }[] = []
  for (const server of list.servers) {
    await reportingFailure(changeSet, server, async () => {
      const pending = pendingSource(changeSet, server, server.name)
      // The file's switches replace those that it gave last time, so that it can also switch a tool on again.
      const { enabledTools = null, disabledTools = null } = server.settings ?? {}
      const settings = mergeSettings(pending.settings, { enabledTools, disabledTools })
      const existing = changeSet.existing(pending.name)
      if (existing) requireStoredValues(existing, server.missing)
      const listed = await withoutStoredVariables(workspace, { ...pending, settings }, existing)
      const source = await withUnchangedSecrets(workspace, listed, existing)
      if (existing && !file.name) await requireSameServer(workspace, existing, source, path)
      for (const reason of await missingValueAdvice(workspace, server, existing))
        changeSet.failures.push({ input: server.label, reason })
      started.push({ source, discovery: changeSet.discover(source) })
    })
  }
  for (const { source, discovery } of started) {
    await reportingFailure(changeSet, source, async () => {
      await putOnce(changeSet, source, await discovery)
      run.listedIn.set(source.name, path)
    })
  }
  run.ignored.push(...list.ignored)
}

async function putOnce(changeSet: ChangeSet, source: PendingSource, discovery: Discovery): Promise<void> {
  if (changeSet.has(source.name))
    throw new ToolprismError(
      'invalid',
      `would be a second source named ${source.name}. --name takes one document.`,
    )
  await changeSet.put(source, discovery)
}

function pendingSource(changeSet: ChangeSet, input: ImportInput, name: string): PendingSource {
  const { location, label, bytes, file, secrets = {}, unset = [] } = input
  const existing = changeSet.existing(name)
  const removals = Object.fromEntries(unset.map((setting) => [setting, null]))
  const settings = mergeSettings(existing?.settings ?? {}, { ...input.settings, ...removals })
  // Only an address that was typed for this very source can be the one that was shown.
  const shown = !file && input.name ? existing : undefined
  return {
    name,
    label,
    bytes,
    secrets,
    file,
    location: shown ? withStoredAddress(location, shown) : location,
    settings: withCleanTls(shown ? withStoredTokens(settings, shown) : settings, existing?.settings),
  }
}

function withStoredAddress(location: SourceLocation, existing: Source): SourceLocation {
  if (!('url' in location) || location.type !== existing.location.type) return location
  if (location.url === shownLocation(existing)) return existing.location
  return { ...location, url: unmaskAddress(existing, 'url', location.url) }
}
