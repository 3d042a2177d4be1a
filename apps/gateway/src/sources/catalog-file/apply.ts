/** Makes the catalog match a catalog file, as one revision or not at all. */

import { dirname, resolve } from 'node:path'
import { type Catalog, decodeText, didYouMean, hasCode, throwWithPrefix } from '@toolprism/catalog'
import { inspectView } from '@toolprism/views'
import type { HostAccess, HostEnvironment } from '../../config/host-access.ts'
import type { Workspace } from '../../workspace.ts'
import type { ChangeReport, InputProblem, KeyChange } from '../changes/change-report.ts'
import { ChangeSet } from '../changes/change-set.ts'
import { describeRuleWarning, refuseIdleRules, ruleWarnings } from '../changes/rule-checks.ts'
import { withoutStoredVariables, withUnchangedSecrets } from '../changes/secret-plan.ts'
import { refuseSecretArguments } from '../changes/tool-arguments.ts'
import { readLocal } from '../documents/read-document.ts'
import { starterInputs } from '../import/inputs.ts'
import { canRefresh } from '../kinds/source-kinds.ts'
import { putEntries } from './declared-entries.ts'
import { withFileContents } from './declared-files.ts'
import { checkKeys, notesOnKeys, putKeys } from './declared-keys.ts'
import { type ApplyContext, type DeclaredSource, declaredSource } from './declared-source.ts'
import { FileOwners } from './file-owners.ts'
import type { CatalogFile } from './file-schema.ts'
import { keepNarrowPatterns } from './narrow-patterns.ts'
import { type CatalogFileText, type ParsedFile, parseFile } from './parse-file.ts'
import { collectingErrors, isChangedCommand, putLocalSources, putRemoteSources } from './put-sources.ts'
import { UnchangedDocuments } from './unchanged-documents.ts'
import { checkUnencryptedVariables } from './unencrypted-variables.ts'
import type { ValidationErrors } from './validation-errors.ts'

const MAX_ATTEMPTS = 4

export interface ApplyOptions {
  dryRun?: boolean | undefined
  prune?: boolean | undefined
  /** A gateway must start while its upstreams are down, and need not ask those that it knows. */
  isStart?: boolean
}

export async function readCatalogFile(
  { settings }: Workspace,
  path: string,
  { cwd }: HostEnvironment,
): Promise<CatalogFileText> {
  const limit = { bytes: settings.maxRequest, what: 'is too large: it', flag: '--max-request' }
  const absolute = resolve(cwd, path)
  const text = await readLocal(absolute, limit)
    .then(decodeText)
    .catch((error) => throwWithPrefix(path, error))
  return { text, label: path, folder: dirname(absolute), path: absolute }
}

/** Without host access, the file can add no command, and read no variable or path. */
export async function applyCatalog(
  workspace: Workspace,
  input: CatalogFileText,
  hostAccess: HostAccess,
  options: ApplyOptions,
): Promise<ChangeReport> {
  const catalog = await workspace.reader.latest()
  const parsed = parseFile(input, hostAccess, catalog)
  refuseSecretsOfTools(parsed)
  const unencrypted = checkUnencryptedVariables(parsed, catalog)
  const keptNarrow = keepNarrowPatterns(parsed.file, catalog)
  for (let attempt = 1; ; attempt++) {
    try {
      const changeSet = await ChangeSet.open(workspace, { dryRun: options.dryRun })
      const sources = await declaredSources(workspace, parsed, changeSet, {
        hostAccess,
        folder: input.folder,
        path: input.path,
      })
      const report = await applyOnce(workspace, changeSet, { ...parsed, path: input.path }, sources, options)
      return { ...report, ignored: [...keptNarrow, ...unencrypted, ...report.ignored] }
    } catch (error) {
      // Replicas that start together apply the same file. Whoever loses that race finds its work done.
      if (!hasCode(error, 'conflict') || attempt === MAX_ATTEMPTS) throw error
    }
  }
}

async function declaredSources(
  workspace: Workspace,
  { file, errors, extras }: ParsedFile,
  changeSet: ChangeSet,
  context: Pick<ApplyContext, 'hostAccess' | 'folder' | 'path'>,
): Promise<DeclaredSource[]> {
  const starters = await starterInputs()
  const withSecrets = new Set(await workspace.store.secrets.sourceIds())
  const sources: DeclaredSource[] = []
  for (const [name, entry] of Object.entries(file.sources ?? {})) {
    const { secrets: variableSecrets = {}, secretVariables = [], writtenUrl = '' } = extras.get(name) ?? {}
    const existing = changeSet.existing(name)
    await collectingErrors(errors, name, async () => {
      const declared = declaredSource(
        name,
        await withFileContents(entry, context.hostAccess, context.folder),
        {
          ...context,
          starters,
          writtenUrl,
          variableSecrets,
          secretVariables,
          existing,
        },
      )
      const hasNoSecrets = !withSecrets.has(existing?.id ?? '') && Object.keys(declared.secrets).length === 0
      if (hasNoSecrets) return void sources.push(declared)
      sources.push(
        await withUnchangedSecrets(
          workspace,
          await withoutStoredVariables(workspace, declared, existing),
          existing,
        ),
      )
    })
  }
  errors.throwIfAny()
  return sources
}

async function applyOnce(
  workspace: Workspace,
  changeSet: ChangeSet,
  parsed: ParsedFile & { path: string | undefined },
  declared: DeclaredSource[],
  options: ApplyOptions,
): Promise<ChangeReport> {
  const { file, errors, path } = parsed
  const { dryRun, prune, isStart = false } = options
  const { editor } = changeSet
  const undeclaredSources = [...editor.base.sources.keys()].filter(
    (name) => !Object.hasOwn(file.sources ?? {}, name),
  )
  if (prune) for (const name of undeclaredSources) editor.removeSource(name)
  const owners = await FileOwners.read(workspace.store, path)
  const undeclaredEntries = putEntries(editor, file, owners, prune)
  const sources = prune
    ? declared
    : declared.map((source) => owners.withOthersSettings(source, changeSet.existing(source.name)))
  for (const source of prune ? [] : sources)
    await collectingErrors(errors, source.name, () => owners.requireSameSource(changeSet, source))
  errors.throwIfAny()

  // Local documents come first, so that no command runs for a file that has an error.
  const documents = await UnchangedDocuments.open(workspace, changeSet)
  const remote = await putLocalSources(changeSet, documents, sources, errors, isStart)
  const notStarted = dryRun ? remote.filter((source) => isChangedCommand(changeSet, source)) : []
  for (const source of notStarted)
    await collectingErrors(errors, source.name, () => changeSet.putUnread(source))
  await putRemoteSources(
    changeSet,
    remote.filter((source) => !notStarted.includes(source)),
    errors,
    isStart,
  )

  const unread = sources
    .filter((source) => canRefresh(source) && !changeSet.wasRead(source.name))
    .map(({ name }) => name)
  editor.require((after, before) => refuseIdleRules(after, before, unread))
  editor.require((after) => checkKeys(workspace.store, parsed, after))

  let keys: KeyChange[] = []
  const report = await changeSet
    .publish('apply a catalog file', async (inside, catalog) => {
      keys = await putKeys(inside, file, owners, options)
      await owners.record(inside.store, file, prune)
      await documents.record(inside.store, catalog)
    })
    .catch((error) => throwWithLines(error, errors))
  if (dryRun) keys = await putKeys(workspace, file, owners, options)
  if (keys.length > 0) report.keys = keys
  // The file's author is told of the old problems too.
  const warnings = file.rules ? await ruleWarnings(workspace, changeSet.result) : []
  if (warnings.length > 0) report.ruleWarnings = warnings.map(describeRuleWarning)

  const kept = prune ? [] : [...undeclaredSources, ...undeclaredEntries]
  const ignored = [
    ...notStarted.map(({ name }) => ({
      input: name,
      reason: 'is a new or changed command, which a dry run does not start. Its tools may change.',
    })),
    ...owners.takenOver(report),
    ...overridesOfUnknownTools(file, changeSet.result),
    ...(await problemsOfViews(file, changeSet.result)),
    ...(await notesOnKeys(workspace.store, file, changeSet.result, prune)),
    ...kept.map((input) => ({ input, reason: 'is not in the file. --prune would remove it.' })),
  ]
  return { ...report, ignored }
}

function refuseSecretsOfTools({ file, errors }: ParsedFile): void {
  try {
    for (const [name, tool] of Object.entries(file.tools ?? {}))
      refuseSecretArguments(name, tool.arguments ?? {})
  } catch (error) {
    throwWithLines(error, errors)
  }
}

/** An error about fixed arguments or rules has their paths in the file. */
function throwWithLines(error: unknown, errors: ValidationErrors): never {
  for (const { path, problem } of (hasCode(error, 'invalid') && error.fields) || [])
    if (path[2] === 'arguments') errors.add(path, problem)
    else if (path[0] === 'rules') errors.add(path, `${problem}.`)
  errors.throwIfAny()
  throw error
}

/** These are no errors: an upstream that drops a tool must not keep a gateway from starting. */
function overridesOfUnknownTools({ tools = {} }: CatalogFile, { sources }: Catalog): InputProblem[] {
  const names = new Set([...sources.values()].flatMap(({ edition }) => edition.tools.map(({ name }) => name)))
  return Object.keys(tools)
    .filter((name) => !names.has(name))
    .map((name) => ({ input: `tools.${name}`, reason: `there is no such tool.${didYouMean(name, names)}` }))
}

async function problemsOfViews({ views = {} }: CatalogFile, catalog: Catalog): Promise<InputProblem[]> {
  const problems: InputProblem[] = []
  for (const [name, view] of Object.entries(views)) {
    const { warnings } = await inspectView(catalog, view)
    problems.push(...warnings.map((reason) => ({ input: `a part of views.${name}`, reason })))
  }
  return problems
}
