import {
  asObject,
  didYouMean,
  getOwn,
  type JsonObject,
  type PreviewOptions,
  sourceSettingsSchema,
  ToolprismError,
} from '@toolprism/catalog'
import { importForOverlay } from '../../operations/change-overlay.ts'
import { configureSource, hasSetting } from '../../operations/configure-source.ts'
import { listRevisions, type RollbackOptions, rollBack } from '../../operations/history.ts'
import { listSources, removeSources } from '../../operations/sources.ts'
import { canRefresh } from '../../sources/kinds/source-kinds.ts'
import type { RefreshOptions } from '../../sources/refresh.ts'
import { contentText, reportChanges } from '../change-output.ts'
import { act, type CliCommand, command } from '../command.ts'
import { addPreviewOptions, collectSome, type ExpectFlag, expectOption } from '../options.ts'
import { printable, shortTime } from '../output.ts'
import { addSourceOptions, readSourceOptions, type SourceOptions } from '../source-options.ts'

export function addSourceCommands(program: CliCommand): void {
  const { output } = program
  act(command(program, 'sources', 'list the sources and their states'), async ({ workspace, report }) => {
    const sources = await listSources(workspace)
    report(sources, () => {
      const rows = sources.map((s) => [
        s.name,
        s.kind,
        s.tools,
        s.state.replaceAll('_', ' '),
        shortTime(s.at),
        s.location,
      ])
      const notes = sources.flatMap(({ name, content, cause, advice }) => [
        ...(content ? [`${name} ${contentText(content)}`] : []),
        ...(cause ? [`${name}: ${cause}`] : []),
        ...advice.map((text) => `${name} ${text}`),
      ])
      const listed = output.table(
        ['NAME', 'KIND', 'TOOLS', 'STATE', 'SEEN', 'FROM'],
        rows,
        'No sources yet. Add one with "toolprism import".',
      )
      return [listed, printable(notes.join('\n'))].filter(Boolean).join('\n\n')
    })
  })

  const configure = command(
    program,
    'configure <source>',
    "change a source's settings without importing it again",
  )
  addSourceOptions(configure).option(
    '--unset <settings>',
    'remove settings, such as base-url,timeout, or one value, such as header:X-Locale or argument:tenant',
    collectSome,
  )
  configure.addOption(expectOption()).explain('Only the options that you give are changed.')
  addPreviewOptions(configure)
  act<SourceOptions & PreviewOptions & ExpectFlag & { unset?: string[] }>(configure, async (invocation) => {
    const {
      workspace,
      options,
      host,
      args: [source = ''],
    } = invocation
    const removals = options.unset ?? []
    const changes = withRemovals(await readSourceOptions(options, host), removals)
    for (const removal of removals) {
      const [flag = '', member] = removal.split(/:(.*)/s)
      if (!(await hasSetting(workspace, source, settingOf(flag), member || undefined)))
        throw new ToolprismError('not_found', `${source} has no ${removal} to unset. Nothing was changed.`)
    }
    const { dryRun, preview, expect } = options
    const { importSources } = await import('../../sources/import/import-sources.ts')
    const reimport = await importForOverlay(workspace, source, changes, expect?.fields)
    const report = reimport
      ? await importSources(workspace, [reimport], host, { dryRun, preview })
      : await configureSource(workspace, source, changes, host, { dryRun, preview, expect: expect?.fields })
    reportChanges(invocation, report, dryRun)
  })

  const remove = command(program, 'remove <source...>', 'remove sources and their credentials')
  remove.addOption(expectOption())
  act<ExpectFlag>(remove, async (invocation) => {
    const { workspace, args, options } = invocation
    reportChanges(invocation, await removeSources(workspace, args, options.expect?.fields))
  })

  const refresh = command(
    program,
    'refresh [source...]',
    'reload URL and MCP sources, and restart their servers',
    ['timeout', 'mcpSettle', 'maxDocument', 'history'],
  ).option('--record-state', "with --dry-run, still save each source's state")
  refresh.explain('Without names, it refreshes all URL and MCP sources.')
  addPreviewOptions(refresh)
  act<RefreshOptions>(refresh, async (invocation) => {
    const { workspace, args, options } = invocation
    const remote = [...(await workspace.reader.latest()).sources.values()].filter(canRefresh)
    const requests = args.length > 0 ? [...new Set(args)].map((name) => ({ name })) : remote
    const { refreshSources } = await import('../../sources/refresh.ts')
    reportChanges(invocation, await refreshSources(workspace, requests, options), options.dryRun)
  })

  act(command(program, 'history', "list the catalog's revisions"), async ({ workspace, report }) => {
    const revisions = await listRevisions(workspace)
    const rows = revisions.map((r) => [r.revision, shortTime(r.at), r.actor, r.sources, r.tools, r.summary])
    report(revisions, () =>
      output.table(
        ['REVISION', 'AT', 'BY', 'SOURCES', 'TOOLS', 'CHANGE'],
        rows,
        'The catalog has never changed.',
      ),
    )
  })

  const rollback = command(
    program,
    'rollback [revision]',
    'roll the catalog back to the previous or a given revision',
  )
    .option('--stop-refresh', 'remove the refresh schedules that would undo the rollback')
    .option('--yes', 'confirm a rollback that changes the rules')
  addPreviewOptions(rollback)
  act<RollbackOptions & { yes?: boolean }>(rollback, async (invocation) => {
    const { workspace, options, args, host } = invocation
    const [revision] = args
    if (revision !== undefined && !/^\d{1,15}$/.test(revision))
      throw new ToolprismError('invalid', 'A revision is a number from "toolprism history".')
    const change = await rollBack(
      workspace,
      { ...options, confirm: options.yes, revision: revision === undefined ? undefined : Number(revision) },
      host,
    )
    for (const { source, every } of change.refreshes) {
      const when = every
        ? `every ${every} (--stop-refresh removes that schedule)`
        : 'when its server announces new tools'
      output.note(`warning: a refresh may undo this rollback: ${source} is refreshed ${when}.`)
    }
    for (const { name, view } of change.tiedKeys)
      output.note(`warning: the key ${name} is tied to the view ${view}.`)
    reportChanges(invocation, change, options.dryRun)
  })
}

/** Adds a `null` for each setting, or each `setting:NAME`, that is to be removed. */
function withRemovals(given: JsonObject, removals: string[]): JsonObject {
  const changes = { ...given }
  for (const removal of removals) {
    const [flag = '', member] = removal.split(/:(.*)/s)
    const setting = settingOf(flag)
    const isGiven = member
      ? getOwn(asObject(given[setting]), member) !== undefined
      : given[setting] !== undefined
    if (isGiven)
      throw new ToolprismError('invalid', `${removal} is both set and unset. Give only one of the two.`)
    if (member && !['headers', 'serverVariables', 'arguments'].includes(setting))
      throw new ToolprismError('invalid', `${flag} has no named values. Give --unset ${flag}.`)
    if (!member) changes[setting] = null
    else if (changes[setting] !== null) changes[setting] = { ...asObject(changes[setting]), [member]: null }
  }
  return changes
}

function settingOf(flag: string): string {
  const names = Object.keys(sourceSettingsSchema.shape)
  const wanted = flag.replaceAll('-', '').toLowerCase()
  const name = names.find((candidate) => [wanted, `${wanted}s`].includes(candidate.toLowerCase()))
  if (!name)
    throw new ToolprismError('invalid', `A source has no setting "${flag}".${didYouMean(flag, names)}`)
  return name
}
