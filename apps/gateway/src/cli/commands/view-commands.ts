import { MODES, type SavedView } from '@toolprism/catalog'
import { scopeOfNames } from '@toolprism/views'
import { listViews, removeView, saveView } from '../../operations/saved-views.ts'
import { act, type CliCommand, command } from '../command.ts'
import { collect, collectSome } from '../options.ts'
import { count } from '../output.ts'

interface ViewFlags extends Pick<SavedView, 'include' | 'exclude' | 'readOnly' | 'mode' | 'instructions'> {
  family?: string[]
  pin?: string[]
}

export function addViewCommands(program: CliCommand): void {
  const { output } = program
  const view = program.command('view').description('make, list and remove saved views')
  const save = command(view, 'set <name>', 'make or replace the view at /mcp/view/<name>')
    .option('--family <names>', 'these families, or family/group', collectSome)
    .option('--include <patterns>', 'these tool names, with * for any text', collectSome)
    .option('--exclude <patterns>', 'not these tool names or family/group', collect)
    .option('--read-only', 'only tools that change nothing')
    .option('--mode <mode>', `${MODES.join(', ')} (default auto)`)
    .option('--instructions <text>', 'what the model is told about this view')
    .option('--pin <tools>', 'tools that are listed in every mode', collect)
  act<ViewFlags>(save, async ({ workspace, args: [name = ''], options, report }) => {
    const { family, include, exclude, readOnly, mode, instructions, pin } = options
    const named = Object.entries(scopeOfNames(family ?? [])).filter(
      ([, names]) => Array.isArray(names) && names.length > 0,
    )
    const saved = await saveView(workspace, name, {
      ...Object.fromEntries(named),
      include,
      exclude,
      readOnly,
      mode,
      instructions,
      pinned: pin,
    })
    for (const warning of saved.warnings) output.note(`warning: ${warning}`)
    report(saved, () => `${saved.url}: ${count(saved.tools, 'tool')}`)
  })

  act(command(view, 'list', 'list the saved views'), async ({ workspace, report }) => {
    const views = await listViews(workspace)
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
