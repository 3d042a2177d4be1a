import { getOwn, MODES, type SavedView, ToolprismError, withoutUndefined } from '@toolprism/catalog'
import { scopeOfNames } from '@toolprism/views'
import { listViews, removeView, updateView } from '../../operations/saved-views.ts'
import { act, type CliCommand, command } from '../command.ts'
import { collect, collectSome } from '../options.ts'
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

export function addViewCommands(program: CliCommand): void {
  const { output } = program
  const view = program.command('view').description('make, list and remove saved views')
  const save = command(view, 'set <name>', 'make the view at /mcp/view/<name>, or change what is given')
    .option('--family <names>', 'these families, or family/group', collectSome)
    .option(
      '--include <patterns>',
      'tools that match: a name, operation id, "GET /path", family or family/group, with *',
      collectSome,
    )
    .option('--exclude <patterns>', 'no tools that match', collectSome)
    .option('--read-only', 'only tools that change nothing')
    .option('--mode <mode>', `${MODES.join(', ')} (default auto)`)
    .option('--instructions <text>', 'what the model is told about this view')
    .option('--pin <tools>', 'tools that are listed in every mode', collect)
    .option('--unset <flags>', 'remove what these flags set, such as exclude,read-only', collectSome)
  act<ViewFlags>(save, async ({ workspace, args: [name = ''], options, report }) => {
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
    const saved = await updateView(workspace, name, {
      ...removalsOf(options.unset ?? []),
      ...withoutUndefined(given),
    })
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

  act(
    command(view, 'remove <name>', 'remove a saved view; keys that are tied to it lose all tools'),
    async ({ workspace, args, report }) => {
      report(await removeView(workspace, args[0] ?? ''), () => `Removed the view ${args[0]}.`)
    },
  )
}
