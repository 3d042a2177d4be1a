import { Option } from 'commander'
import { overrideFamily, overrideTool } from '../../operations/overrides.ts'
import { act, type CliCommand, command } from '../command.ts'
import { collect, type ExpectFlag, expectOption } from '../options.ts'

interface ToolFlags {
  keywords?: string[]
  description?: string
  disable?: boolean
  enable?: boolean
  readOnly?: boolean
  destructive?: boolean
  unmark?: boolean
}

/** Empty removes the mark. */
function markOf({ readOnly, destructive, unmark }: ToolFlags): string | undefined {
  if (readOnly) return 'read-only'
  if (destructive) return 'destructive'
  return unmark ? '' : undefined
}

export function addOverrideCommands(program: CliCommand): void {
  const tool = command(
    program.command('tool').description('change how one tool is shown and found'),
    'set <tool>',
    'set keywords, a description or a mark, or disable it; this outlasts imports',
  )
    .option('--keywords <words>', 'more words to find it by, separated by commas; "" removes them', collect)
    .option('--description <text>', 'replace its description; "" restores it')
    .option('--disable', 'hide it from every view')
    .option('--enable', 'show it again')
    .addOption(
      new Option('--read-only', 'mark it as changing nothing, which lets read-only keys call it').conflicts([
        'destructive',
        'unmark',
      ]),
    )
    .addOption(new Option('--destructive', 'mark it as a destructive write').conflicts('unmark'))
    .option('--unmark', 'mark it as its source does')
    .addOption(expectOption())
  act<ToolFlags & ExpectFlag>(tool, async ({ workspace, args: [name = ''], options, report }) => {
    const { keywords, description, disable, enable } = options
    const override = await overrideTool(
      workspace,
      name,
      {
        keywords,
        description,
        disabled: enable ? false : disable,
        mark: markOf(options),
      },
      options.expect?.fields,
    )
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
