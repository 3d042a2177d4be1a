import {
  asObject,
  asString,
  type Draft,
  messageOf,
  nameSchema,
  SERVER_LIST,
  type Source,
  sourceSettingsSchema,
  ToolprismError,
} from '@toolprism/catalog'
import { parseInput } from '../../config/parse-input.ts'
import { isServer } from '../../mcp-client/server-target.ts'
import { SourceError } from '../../upstream/source-error.ts'
import { editCatalog, type Workspace } from '../../workspace.ts'
import type { ChangeReport, InputProblem } from '../changes/change-report.ts'
import { ChangeSet, type PendingSource } from '../changes/change-set.ts'
import { draftOf } from '../document-draft.ts'
import { type ReadDocument, readDocument } from '../kinds/read-document.ts'
import type { ImportInput } from './inputs.ts'
import { serversIn } from './server-list.ts'
import { defaultNames, isSameApi, locationOf, shownLocation } from './source-names.ts'

export interface ImportOptions {
  dryRun?: boolean | undefined
  onProgress?: (done: number, total: number, label: string) => void
}

/**
 * Imports inputs as one revision. One that fails is reported and leaves its source as it was; the others
 * land. A source keeps its earlier settings, except those that its input gives.
 */
export async function importSources(
  workspace: Workspace,
  given: readonly ImportInput[],
  options: ImportOptions = {},
): Promise<ChangeReport> {
  const inputs = withoutRepeats(given)
  for (const { name, settings = {} } of inputs) {
    parseInput(nameSchema.optional(), name, 'The name')
    parseInput(sourceSettingsSchema, settings)
  }
  const changeSet = new ChangeSet(workspace, await editCatalog(workspace, options.dryRun), options.dryRun)
  const reads = new Reads(workspace)
  const names = await defaultNames(inputs, changeSet.editor.base, (input) => reads.titleOf(input))
  const ignored: InputProblem[] = []

  for (const [done, input] of inputs.entries()) {
    options.onProgress?.(done, inputs.length, input.label)
    await orReport(changeSet, input, async () => {
      const pending = pendingSourceOf(changeSet, input, input.name ?? names.get(input) ?? '')
      if (isServer(input.location)) {
        const answer = await changeSet.ask(pending)
        // A server that wants a credential is added all the same, since only a source can be given one.
        if (answer instanceof SourceError && !answer.isAboutCredential) throw answer
        return put(changeSet, input, pending, answer)
      }
      const read = await reads.take(input)
      if (input.isScanned && (!read.kind || read.kind === SERVER_LIST)) {
        const reason = read.kind
          ? 'lists MCP servers. To add them, import it by name.'
          : 'is not an API document.'
        ignored.push({ input: input.label, reason })
      } else if (read.kind === SERVER_LIST && input.location.type === 'file') {
        ignored.push(...(await putServers(changeSet, input, input.location.path, read.document)))
      } else await put(changeSet, input, pending, draftOf(read, await changeSet.supplied(pending)))
    })
  }
  const report = await changeSet.publish(
    (landed) => `import ${landed.length > 5 ? `${landed.length} sources` : landed.join(', ')}`,
  )
  return { ...report, ignored }
}

/** A file may be named and also be found in a named folder. */
function withoutRepeats(inputs: readonly ImportInput[]): ImportInput[] {
  const keyOf = ({ name, location, label }: ImportInput): string =>
    `${name} ${'path' in location ? location.path : 'url' in location ? location.url : label}`
  return [...new Map(inputs.map((input) => [keyOf(input), input])).values()]
}

async function orReport(
  changeSet: ChangeSet,
  { label }: ImportInput,
  work: () => Promise<void>,
): Promise<void> {
  await work().catch((error) => {
    if (error instanceof ToolprismError && error.code === 'unavailable') throw error
    changeSet.failures.push({ input: label, reason: messageOf(error) })
  })
}

function pendingSourceOf(
  { editor }: ChangeSet,
  { location, label, ...input }: ImportInput,
  name: string,
): PendingSource {
  const given = Object.entries(input.settings ?? {}).filter(([, value]) => value !== undefined)
  const settings = { ...editor.base.sources.get(name)?.settings, ...Object.fromEntries(given) }
  return { name, label, location, settings, secrets: input.secrets ?? {} }
}

/** The servers of a client's file are asked together, and each is added whether or not it answers. */
async function putServers(
  changeSet: ChangeSet,
  file: ImportInput,
  path: string,
  document: unknown,
): Promise<InputProblem[]> {
  const { servers, failures, ignored } = serversIn(document, file, path)
  changeSet.failures.push(...failures)
  const pendingSources = servers.map((server) => pendingSourceOf(changeSet, server, server.name))
  for (const { pending, answer } of changeSet.askAll(pendingSources)) {
    const input = { ...pending, name: file.name }
    await orReport(changeSet, input, async () => put(changeSet, input, pending, await answer))
  }
  return ignored
}

async function put(
  changeSet: ChangeSet,
  input: ImportInput,
  pending: PendingSource,
  answer: Draft | SourceError,
): Promise<void> {
  const { name } = pending
  const existing = changeSet.editor.base.sources.get(name)
  if (changeSet.has(name))
    throw new ToolprismError('invalid', `would be a second source named ${name}. --name takes one document.`)
  if (existing && !input.name && !isSame(existing, pending, answer)) {
    const held = existing.edition.title ? `"${existing.edition.title}"` : shownLocation(existing)
    const advice = isServer(input.location)
      ? `Rename it in the file, or first run: toolprism remove ${name}`
      : `Give --name with a new name, or --name ${name} to replace it.`
    throw new ToolprismError(
      'conflict',
      `would replace the source ${name}, which is a different API (${held}). ${advice}`,
    )
  }
  await changeSet.put(pending, answer)
}

function isSame(existing: Source, { location }: PendingSource, answer: Draft | SourceError): boolean {
  if (isServer(location) && isServer(existing.location) && existing.edition.tools.length === 0) return true
  if (answer instanceof SourceError) return locationOf(existing.location) === locationOf(location)
  return isSameApi(existing, location, answer)
}

/** Remembers the last document, so that a single one that is read for its title is not read twice. */
class Reads {
  private last: { input: ImportInput; read: Promise<ReadDocument> } | undefined

  constructor(private readonly workspace: Workspace) {}

  async titleOf(input: ImportInput): Promise<string | undefined> {
    this.last = { input, read: readDocument(this.workspace, input) }
    const read = await this.last.read.catch(() => undefined)
    return read?.kind && asString(asObject(asObject(read.document).info).title)
  }

  take(input: ImportInput): Promise<ReadDocument> {
    const { last } = this
    this.last = undefined
    return last?.input === input ? last.read : readDocument(this.workspace, input)
  }
}
