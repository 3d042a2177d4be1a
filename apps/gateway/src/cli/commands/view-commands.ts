import { getOwn, MODES, type SavedView, ToolprismError, withoutUndefined } from '@toolprism/catalog'
import { scopeOfNames } from '@toolprism/views'
import { parseInput } from '../../config/parse-input.ts'
import { listViews, removeView, updateView } from '../../operations/saved-views.ts'
import { previewScope, scopeQuerySchema } from '../../operations/scope-preview.ts'
import { act, type CliCommand, command } from '../command.ts'
import { collect, collectSome, type ExpectFlag, expectOption } from '../options.ts'
import { count } from '../output.ts'

interface ViewFlags extends Pick<SavedView, 'include' | 'exclude' | 'readOnly' | 'mode' | 'instructions'> {
  family?: string[]
  pin?: string[]
  unset?: string[]
}

/** The fields of a view that each flag sets. */
const FIELDS_OF_FLAGS: Record<string, (keyof SavedView)[]> = {
  family: ['families', 'groups'],
  include: ['include'],
  exclude: ['exclude'],
  'read-only': ['readOnly'],
  mode: ['mode'],
  instructions: ['instructions'],
  pin: ['pinned'],
}

function removalsOf(flags: string[]): Record<string, null> {
  const fields = flags.flatMap((flag) => {
    const set = getOwn(FIELDS_OF_FLAGS, flag)
    if (set) return set
    throw new ToolprismError(
      'invalid',
      `--unset takes ${Object.keys(FIELDS_OF_FLAGS).join(', ')}, and not "${flag}".`,
    )
  })
  return Object.fromEntries(fields.map((field) => [field, null]))
}

function addScopeOptions(command: CliCommand): CliCommand {
  return command
    .option(
      '--family <names>',
      'include these families or groups (family/group), separated by commas',
      collectSome,
    )
    .option(
      '--include <patterns>',
      'include matching tools: a name, operation ID, "GET /path", family or family/group; * is a wildcard',
      collectSome,
    )
    .option('--exclude <patterns>', 'leave out the tools that match these patterns', collectSome)
    .option('--read-only', 'only read-only tools')
    .option('--pin <tools>', 'tools to list in every mode', collect)
}

export function addViewCommands(program: CliCommand): void {
  const { output } = program
  const view = program
    .command('view')
    .description('manage saved views: named sets of tools with their own URL')
  const save = addScopeOptions(
    command(view, 'set <name>', 'create or update the saved view at /mcp/view/<name>'),
  )
    .option('--mode <mode>', `how clients see the tools: ${MODES.join(', ')} (default: auto)`)
    .option('--instructions <text>', 'instructions for the model that uses this view')
    .option('--unset <flags>', 'remove these options from the view, such as exclude,read-only', collectSome)
  save.addOption(expectOption({ mayCreate: true })).explain('Only the options that you give are changed.')
  act<ViewFlags & ExpectFlag>(save, async ({ workspace, args: [name = ''], options, report }) => {
    const { family, include, exclude, readOnly, mode, instructions, pin } = options
    const { families, groups } = scopeOfNames(family ?? [])
    const given = {
      ...(family && { families: families?.length ? families : null, groups: groups?.length ? groups : null }),
      include,
      exclude,
      readOnly,
      mode,
      instructions,
      pinned: pin,
    }
    const changes = { ...removalsOf(options.unset ?? []), ...withoutUndefined(given) }
    const saved = await updateView(workspace, name, changes, options.expect?.fields)
    for (const warning of saved.warnings) output.note(`warning: ${warning}`)
    report(saved, () => `${saved.url}: ${count(saved.tools, 'tool')}`)
  })

  act(command(view, 'list', 'list the saved views'), async ({ workspace, report }) => {
    const views = await listViews(workspace)
    for (const { name, warnings } of views)
      for (const warning of warnings) output.note(`warning: ${name}: ${warning}`)
    const rows = views.map(({ name, mode = 'auto', tools, tokens, url }) => [name, mode, tools, tokens, url])
    report(views, () =>
      output.table(
        ['VIEW', 'MODE', 'TOOLS', 'TOKENS', 'URL'],
        rows,
        'No saved views. Make one with "toolprism view set".',
      ),
    )
  })

  const remove = command(
    view,
    'remove <name>',
    'remove a saved view; keys that are limited to it lose all their tools',
  )
  remove.addOption(expectOption())
  act<ExpectFlag>(remove, async ({ workspace, args: [name = ''], options, report }) => {
    report(await removeView(workspace, name, options.expect?.fields), () => `Removed the view ${name}.`)
  })

  const preview = addScopeOptions(
    command(view, 'preview', 'list the tools that a view or key with this scope would have'),
  )
    .option('--view <name>', 'only tools that are also in this saved view')
    .option('--filter <words>', 'list only the tools whose names contain all these words')
    .option('--limit <number>', 'maximum tools to list (default: 100)', Number)
  act<ViewFlags & { view?: string; filter?: string; limit?: number }>(
    preview,
    async ({ workspace, options, report }) => {
      const { family = [], include, exclude, readOnly, pin, view, filter, limit } = options
      const query = { ...scopeOfNames(family), include, exclude, readOnly, pinned: pin, view, filter, limit }
      const found = await previewScope(workspace, parseInput(scopeQuerySchema, query))
      for (const warning of found.warnings) output.note(`warning: ${warning}`)
      const total = `${count(found.tools, 'tool')} of ${found.toolsInCatalog}`
      report(found, () => [...found.listed.map(({ name }) => name), total].join('\n'))
    },
  )
}
