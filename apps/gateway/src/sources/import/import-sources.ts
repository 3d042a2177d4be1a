import {
  asObject,
  asString,
  hasCode,
  hasTools,
  identityKey,
  nameSchema,
  recoverFrom,
  SERVER_LIST,
  type Source,
  sourceSettingsSchema,
  ToolprismError,
  withoutUndefined,
} from '@toolprism/catalog'
import type { HostAccess } from '../../config/host-access.ts'
import { parseInput } from '../../config/parse-input.ts'
import { isServer } from '../../mcp-client/server-target.ts'
import type { Workspace } from '../../workspace.ts'
import type { ChangeReport, InputProblem } from '../changes/change-report.ts'
import { ChangeSet } from '../changes/change-set.ts'
import type { Discovery } from '../changes/source-states.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
import { addressOf, kindOf, shownAddress } from '../kinds/source-kinds.ts'
import { hasOwnAddress, type ImportInput } from './inputs.ts'
import { type ServerList, serversIn } from './server-list.ts'
import { defaultNames } from './source-names.ts'

export interface ImportOptions {
  dryRun?: boolean | undefined
  onProgress?: (done: number, total: number, label: string) => void
}

/** One import while it runs. */
interface ImportRun {
  changeSet: ChangeSet
  hostAccess: HostAccess
  ignored: InputProblem[]
}

/**
 * Imports inputs as one revision. One that fails is reported and leaves its source as it was; the others
 * land. A source keeps its earlier settings, except those that its input gives.
 */
export async function importSources(
  workspace: Workspace,
  given: readonly ImportInput[],
  hostAccess: HostAccess,
  { dryRun, onProgress }: ImportOptions = {},
): Promise<ChangeReport> {
  const inputs = withoutRepeats(given)
  for (const input of inputs) checkInput(input, hostAccess)
  const changeSet = await ChangeSet.open(workspace, dryRun)
  const run: ImportRun = { changeSet, hostAccess, ignored: [] }
  const names = await defaultNames(inputs, changeSet.editor.base, (input) => titleOf(changeSet, input))
  for (const [done, input] of inputs.entries()) {
    onProgress?.(done, inputs.length, input.label)
    const name = input.name ?? names.get(input) ?? ''
    await reportingFailure(changeSet, input, () => importOne(run, input, name))
  }
  return { ...(await changeSet.publish(`import ${changeSet.describeSources()}`)), ignored: run.ignored }
}

/** A file may be named and also be found in a named folder. */
function withoutRepeats(inputs: readonly ImportInput[]): ImportInput[] {
  const keyOf = (input: ImportInput): string =>
    `${input.name} ${hasOwnAddress(input) ? addressOf(input) : input.label}`
  return [...new Map(inputs.map((input) => [keyOf(input), input])).values()]
}

function checkInput(input: ImportInput, hostAccess: HostAccess): void {
  parseInput(nameSchema.optional(), input.name, 'The name')
  parseInput(sourceSettingsSchema, input.settings ?? {})
  if (hostAccess === 'denied' && kindOf(input).touchesHost)
    throw new ToolprismError('forbidden', 'A file or a command can be imported only on the command line.')
}

/** Undefined for a file that will not become a source. Its failure is reported when its turn comes. */
async function titleOf({ documents }: ChangeSet, input: ImportInput): Promise<string | undefined> {
  const parsed = await documents.peek(input).catch(() => undefined)
  return parsed?.format && asString(asObject(asObject(parsed.document).info).title)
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
    if (format === SERVER_LIST)
      return importServerList(run, serversIn(document, input, location.path, hostAccess), input)
  }
  const source = pendingSource(changeSet, input, name)
  const discovery = await changeSet.discover(source)
  // A server that wants a credential is added all the same, since only a source can be given one.
  if ('failure' in discovery && !discovery.failure.isAboutCredential) throw discovery.failure
  await putUnlessConflict(changeSet, source, discovery, input)
}

/** The servers of a client's file are asked together, and each is added whether or not it answers. */
async function importServerList(
  { changeSet, ignored }: ImportRun,
  list: ServerList,
  file: ImportInput,
): Promise<void> {
  changeSet.failures.push(...list.failures)
  const sources = list.servers.map((server) => pendingSource(changeSet, server, server.name))
  const started = sources.map((source) => ({ source, discovery: changeSet.discover(source) }))
  for (const { source, discovery } of started)
    await reportingFailure(changeSet, source, async () =>
      putUnlessConflict(changeSet, source, await discovery, file),
    )
  ignored.push(...list.ignored)
}

function pendingSource(changeSet: ChangeSet, input: ImportInput, name: string): PendingSource {
  const { location, label, bytes, secrets = {} } = input
  const settings = { ...changeSet.existing(name)?.settings, ...withoutUndefined(input.settings ?? {}) }
  return { name, label, location, bytes, settings, secrets }
}

/** A source is replaced by a different API only if the input names it. */
async function putUnlessConflict(
  changeSet: ChangeSet,
  source: PendingSource,
  discovery: Discovery,
  input: ImportInput,
): Promise<void> {
  const { name } = source
  const existing = changeSet.existing(name)
  if (changeSet.has(name))
    throw new ToolprismError('invalid', `would be a second source named ${name}. --name takes one document.`)
  if (existing && !input.name && !isSameSource(existing, source, discovery)) {
    const held = existing.edition.title ? `"${existing.edition.title}"` : shownAddress(existing)
    const advice = isServer(source.location)
      ? `Rename it in the file, or first run: toolprism remove ${name}`
      : `Give --name with a new name, or --name ${name} to replace it.`
    throw new ToolprismError(
      'conflict',
      `would replace the source ${name}, which is a different API (${held}). ${advice}`,
    )
  }
  await changeSet.put(source, discovery)
}

/** Two of three signs make it the same: the same address, the same title, and mostly the same operations. */
function isSameSource(existing: Source, source: PendingSource, discovery: Discovery): boolean {
  // A server that has never answered was most likely mistyped, and is now being corrected.
  if (isServer(source.location) && isServer(existing.location) && !hasTools(existing)) return true
  const hasSameAddress = addressOf(existing) === addressOf(source)
  if ('failure' in discovery) return hasSameAddress

  const { draft } = discovery
  const { tools, title } = existing.edition
  const before = new Set(tools.flatMap((tool) => [identityKey(tool), tool.original]))
  const shared = draft.tools.filter(
    (tool) => before.has(identityKey(tool)) || (tool.original && before.has(tool.original)),
  )
  const hasSameOperations = shared.length * 2 >= Math.min(tools.length, draft.tools.length)
  return [hasSameAddress, title === draft.title, hasSameOperations].filter(Boolean).length >= 2
}
