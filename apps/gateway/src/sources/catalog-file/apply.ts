/** Makes the catalog match a catalog file, as one revision or not at all. */
import { dirname, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import {
  type Catalog,
  decodeText,
  didYouMean,
  messageOf,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import { SET_AT_IMPORT } from '../../operations/configure-source.ts'
import { forgetSources } from '../../operations/sources.ts'
import { SourceError } from '../../upstream/source-error.ts'
import { editCatalog, type Workspace } from '../../workspace.ts'
import type { ChangeReport } from '../changes/change-report.ts'
import { ChangeSet, type PendingSource } from '../changes/change-set.ts'
import { draftOf } from '../document-draft.ts'
import { starterInputs } from '../import/inputs.ts'
import { readDocument, readLocal } from '../kinds/read-document.ts'
import { askRemote, isRemote } from '../refresh.ts'
import { putEntries, rememberEntries } from './declared-entries.ts'
import { type DeclaredSource, declaredSource } from './declared-source.ts'
import type { CatalogFile } from './file-schema.ts'
import { type ParsedFile, parseFile } from './parse-file.ts'
import type { ValidationErrors } from './validation-errors.ts'

const MAX_ATTEMPTS = 4

export interface ApplyOptions {
  dryRun?: boolean | undefined
  prune?: boolean | undefined
  /** A gateway must start while its upstreams are down, and need not ask those that it knows. */
  isStart?: boolean
}

/** A file that the operator named. Only this may give commands, variables and paths of the host. */
export async function applyFile(
  workspace: Workspace,
  path: string,
  options: ApplyOptions,
): Promise<ChangeReport> {
  const limit = { bytes: workspace.settings.maxRequest, what: 'is too large: it', flag: '--max-request' }
  const text = await readLocal(path, limit)
    .then(decodeText)
    .catch((error) => Promise.reject(new ToolprismError('invalid', `${path} ${messageOf(error)}`)))
  const parsed = parseFile(text, path, process.env, await workspace.reader.latest())
  return apply(workspace, parsed, dirname(resolve(path)), options)
}

/** A file that came through the management API. */
export async function applyText(
  workspace: Workspace,
  text: string,
  options: ApplyOptions,
): Promise<ChangeReport> {
  const parsed = parseFile(text, 'The file', undefined, await workspace.reader.latest())
  return apply(workspace, parsed, undefined, options)
}

/** Replicas that start together apply the same file. Whoever loses that race finds its work done. */
async function apply(...given: Parameters<typeof applyOnce>): Promise<ChangeReport> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await applyOnce(...given)
    } catch (error) {
      if (!(error instanceof ToolprismError && error.code === 'conflict') || attempt === MAX_ATTEMPTS)
        throw error
    }
  }
}

async function applyOnce(
  workspace: Workspace,
  parsed: ParsedFile,
  folder: string | undefined,
  options: ApplyOptions,
): Promise<ChangeReport> {
  const { file, errors } = parsed
  const { dryRun, prune } = options
  const editor = await editCatalog(workspace, dryRun)
  const sources = await declaredSources(parsed, folder, editor.base)
  const lacking = [...editor.base.sources.keys()].filter((name) => !Object.hasOwn(file.sources ?? {}, name))
  for (const name of prune ? lacking : []) editor.removeSource(name)
  const undeclared = await putEntries(workspace.store, editor, file, prune)

  const changeSet = new ChangeSet(workspace, editor, dryRun)
  await stageAll(workspace, changeSet, sources, errors, options)
  const report = await changeSet.publish(() => 'apply a catalog file')
  if (!dryRun) await rememberEntries(workspace.store, file)
  if (prune && !dryRun) await forgetSources(workspace, lacking)
  const kept = prune ? [] : [...lacking, ...undeclared]
  const ignored = kept.map((input) => ({ input, reason: 'is not in the file. --prune would remove it.' }))
  return { ...report, ignored: [...strayOverrides(file, changeSet), ...ignored] }
}

async function declaredSources(
  { file, errors, secrets }: ParsedFile,
  folder: string | undefined,
  catalog: Catalog,
): Promise<DeclaredSource[]> {
  const starters = await starterInputs()
  const sources: DeclaredSource[] = []
  for (const [name, entry] of Object.entries(file.sources ?? {})) {
    await noting(errors, name, async () => {
      const writtenUrl = errors.written(['sources', name, entry.mcp ? 'mcp' : 'url'])
      const around = { folder, starters, writtenUrl, existing: catalog.sources.get(name) }
      const source = declaredSource(
        name,
        { ...entry, secrets: { ...secrets.get(name), ...entry.secrets } },
        around,
      )
      if (!folder && Object.keys(source.secrets).some((scheme) => scheme.startsWith('env:')))
        throw new ToolprismError('invalid', "A command's variables can be set only on the command line.")
      sources.push(source)
    })
  }
  errors.throwIfAny()
  return sources
}

/** Local documents come first, so that no command runs for a file that has a mistake. */
async function stageAll(
  workspace: Workspace,
  changeSet: ChangeSet,
  sources: readonly DeclaredSource[],
  errors: ValidationErrors,
  { isStart }: ApplyOptions,
): Promise<void> {
  const known = ({ name, location }: PendingSource): Source | undefined => {
    const existing = changeSet.editor.base.sources.get(name)
    return existing && isDeepStrictEqual(existing.location, location) ? existing : undefined
  }
  const reshaping = (source: DeclaredSource): string | undefined =>
    SET_AT_IMPORT.find((key) => !isDeepStrictEqual(source.settings[key], known(source)?.settings[key]))
  const remote: DeclaredSource[] = []
  for (const source of sources) {
    await noting(errors, source.name, async () => {
      const isSettled = isStart && isRemote(source.location) && known(source) && !reshaping(source)
      if (!source.mayBeRead && reshaping(source))
        throw new ToolprismError(
          'invalid',
          `${reshaping(source)} can be changed only where the source is read again.`,
        )
      if (!source.mayBeRead || isSettled) changeSet.keep(source)
      else if (isRemote(source.location)) remote.push(source)
      else {
        const draft = await readDocument(workspace, source)
          .then(async (read) => draftOf(read, await changeSet.supplied(source)))
          .catch((error) =>
            Promise.reject(new ToolprismError('invalid', `${source.label} ${messageOf(error)}`)),
          )
        await changeSet.put(source, draft)
      }
    })
  }
  errors.throwIfAny()

  for (const { pending, answer } of changeSet.askAll(remote, (next) =>
    askRemote(workspace, changeSet, next),
  )) {
    await noting(errors, pending.name, async () => {
      const given = await answer
      // An address or a command that has never answered is most likely mistyped.
      const isSuspect =
        given instanceof SourceError && ['unreachable', 'not_understood'].includes(given.state)
      if (isSuspect && !isStart && !known(pending)) throw given
      await changeSet.put(pending, given, known(pending) && 'keeps tools if empty')
    })
  }
  errors.throwIfAny()
}

async function noting(errors: ValidationErrors, source: string, work: () => Promise<void>): Promise<void> {
  await work().catch((error) => {
    if (!(error instanceof ToolprismError) || error.code === 'unavailable') throw error
    errors.add(['sources', source], error.message)
  })
}

/** Not mistakes: an upstream that drops a tool must not keep a gateway from starting. */
function strayOverrides({ tools = {} }: CatalogFile, { result }: ChangeSet): ChangeReport['ignored'] {
  const names = new Set(
    [...result.sources.values()].flatMap(({ edition }) => edition.tools.map(({ name }) => name)),
  )
  return Object.keys(tools)
    .filter((name) => !names.has(name))
    .map((name) => ({ input: `tools.${name}`, reason: `there is no such tool.${didYouMean(name, names)}` }))
}
