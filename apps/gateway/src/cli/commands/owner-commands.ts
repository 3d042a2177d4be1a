import type { SavedView } from '@toolprism/catalog'
import { scopeOfNames } from '@toolprism/views'
import type { Command } from 'commander'
import { forgetLessons, type LessonQuery, listLessons } from '../../operations/lessons.ts'
import { overrideFamily, overrideTool } from '../../operations/overrides.ts'
import { listViews, removeView, saveView } from '../../operations/saved-views.ts'
import { act, collect, collectSome, command } from '../command.ts'
import { count, note, shortTime, table } from '../output.ts'
import { addDoctorCommand } from './doctor-command.ts'

interface ToolFlags {
  keywords?: string[]
  description?: string
  disable?: boolean
  enable?: boolean
}

interface ViewFlags extends Pick<SavedView, 'include' | 'exclude' | 'readOnly' | 'mode' | 'instructions'> {
  family?: string[]
  pin?: string[]
}

function addOverrideCommands(program: Command): void {
  const tool = command(
    program.command('tool').description('change how one tool is shown and found'),
    'set <tool>',
    'set keywords or a description, or disable it; this outlasts imports',
  )
    .option('--keywords <words>', 'more words to find it by, separated by commas; "" removes them', collect)
    .option('--description <text>', 'replace its description; "" restores it')
    .option('--disable', 'hide it from every view')
    .option('--enable', 'show it again')
  act<ToolFlags>(tool, async ({ workspace, args: [name = ''], options, report }) => {
    const { keywords, description, disable, enable } = options
    const override = await overrideTool(workspace, name, {
      keywords,
      description,
      disabled: enable ? false : disable,
    })
    report(override, () => `${name}: ${JSON.stringify(override)}`)
  })

  const family = command(
    program.command('family').description('change how a family is found'),
    'set <family>',
    'set the other names that a query may use for it',
  ).requiredOption('--aliases <names>', 'separated by commas; "" removes them', collect)
  act<{ aliases: string[] }>(
    family,
    async ({ workspace, args: [name = ''], options: { aliases }, report }) => {
      const override = await overrideFamily(workspace, name, { aliases })
      report(override, () => `${name}: ${JSON.stringify(override)}`)
    },
  )
}

function addViewCommands(view: Command): void {
  const save = command(view, 'set <name>', 'make or replace the view at /mcp/view/<name>')
    .option('--family <names>', 'these families, or family/group', collectSome)
    .option('--include <patterns>', 'these tool names, with * for any text', collectSome)
    .option('--exclude <patterns>', 'not these tool names or family/group', collect)
    .option('--read-only', 'only tools that change nothing')
    .option('--mode <mode>', 'auto, list, agent or progressive (default auto)')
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
    for (const warning of saved.warnings) note(`warning: ${warning}`)
    report(saved, () => `${saved.url}: ${count(saved.tools, 'tool')}`)
  })

  act(command(view, 'list', 'list the saved views'), async ({ workspace, report }) => {
    const views = await listViews(workspace)
    const rows = views.map(({ name, mode = 'auto', tools, tokens, url }) => [name, mode, tools, tokens, url])
    report(views, () =>
      table(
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

function addLearnedCommands(learned: Command): void {
  const filtered = (usage: string, description: string): Command =>
    command(learned, usage, description)
      .option('--tool <name>', 'only for this tool')
      .option('--key <name>', 'only from this key')

  act<LessonQuery>(
    filtered('list', 'list the words that led to each tool'),
    async ({ workspace, options, report }) => {
      const lessons = await listLessons(workspace, options)
      const rows = lessons.map(({ tool, key, at, words }) => [tool, key, shortTime(at), words])
      report(lessons, () => table(['TOOL', 'KEY', 'AT', 'WORDS'], rows, 'Search has learned nothing yet.'))
    },
  )

  act<LessonQuery>(filtered('reset', 'forget them'), async ({ workspace, options, report }) => {
    const result = await forgetLessons(workspace, options)
    report(result, () => `Forgot ${count(result.forgotten, 'lesson')}.`)
  })
}

export function addOwnerCommands(program: Command): void {
  addDoctorCommand(program)
  addViewCommands(program.command('view').description('make, list and remove saved views'))
  addOverrideCommands(program)
  addLearnedCommands(program.command('learned').description('see or reset what search has learned from use'))
}
