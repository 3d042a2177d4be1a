import { type FixedArguments, getOwn, ToolprismError } from '@toolprism/catalog'
import { Option } from 'commander'
import { type ArgumentChanges, overrideFamily, overrideTool } from '../../operations/overrides.ts'
import { act, type CliCommand, command } from '../command.ts'
import { collect, collectSome, type ExpectFlag, expectOption } from '../options.ts'
import { argumentOption, readArguments } from '../source-options.ts'

interface ToolFlags {
  keywords?: string[]
  description?: string
  disable?: boolean
  enable?: boolean
  readOnly?: boolean
  harmless?: boolean
  destructive?: boolean
  unmark?: boolean
  argument?: string[]
  unset?: string[]
}

/** Empty removes the mark. */
function markOf({ readOnly, harmless, destructive, unmark }: ToolFlags): string | undefined {
  if (readOnly) return 'read-only'
  if (harmless) return 'harmless'
  if (destructive) return 'destructive'
  return unmark ? '' : undefined
}

/** `--unset argument` removes all, and `--unset argument:NAME` one. */
function argumentChanges(
  tool: string,
  { argument, unset = [] }: ToolFlags,
  stored: FixedArguments = {},
): ArgumentChanges {
  const given = readArguments(argument)
  const removed = unset.flatMap((removal) => {
    const [flag = '', member] = removal.split(/:(.*)/s)
    if (!/^arguments?$/.test(flag))
      throw new ToolprismError('invalid', `--unset takes argument or argument:NAME, not "${removal}".`)
    if (member ? getOwn(given, member) !== undefined : given)
      throw new ToolprismError('invalid', `${removal} is both set and unset. Give only one of the two.`)
    const names = Object.keys(stored).filter((name) => !member || name === member)
    if (names.length === 0)
      throw new ToolprismError('not_found', `${tool} has no ${removal} to unset. Nothing was changed.`)
    return names
  })
  return { ...given, ...Object.fromEntries(removed.map((name) => [name, null])) }
}

export function addOverrideCommands(program: CliCommand): void {
  const tool = command(
    program.command('tool').description('customize a tool'),
    'set <tool>',
    'customize or disable a tool; later imports keep these changes',
  )
    .option('--keywords <words>', 'additional search keywords, separated by commas; "" removes them', collect)
    .option('--description <text>', 'replace the tool\'s description; "" restores the original')
    .option('--disable', 'hide the tool in every view')
    .option('--enable', 'show a disabled tool again')
    .addOption(
      new Option(
        '--read-only',
        'annotate the tool as read-only, so that read-only keys can call it',
      ).conflicts(['harmless', 'destructive', 'unmark']),
    )
    .addOption(
      new Option('--harmless', 'annotate the tool as a write that is not destructive').conflicts([
        'destructive',
        'unmark',
      ]),
    )
    .addOption(new Option('--destructive', 'annotate the tool as a destructive write').conflicts('unmark'))
    .option('--unmark', "restore the annotation from the tool's source")
    .addOption(argumentOption())
    .option(
      '--unset <arguments>',
      'remove one fixed argument with argument:NAME, or all of them with argument',
      collectSome,
    )
    .addOption(expectOption())
  act<ToolFlags & ExpectFlag>(tool, async ({ workspace, args: [name = ''], options, report }) => {
    const { keywords, description, disable, enable } = options
    const stored = getOwn((await workspace.reader.latest()).manifest.tools, name)
    const override = await overrideTool(
      workspace,
      name,
      {
        keywords,
        description,
        disabled: enable ? false : disable,
        mark: markOf(options),
        arguments: argumentChanges(name, options, stored?.arguments),
      },
      options.expect?.fields,
    )
    report(override, () => `${name}: ${JSON.stringify(override)}`)
  })

  const family = command(
    program.command('family').description('customize a family'),
    'set <family>',
    'set other names that search accepts for a family',
  ).requiredOption('--aliases <names>', 'the other names, separated by commas; "" removes them', collect)
  act<{ aliases: string[] }>(
    family,
    async ({ workspace, args: [name = ''], options: { aliases }, report }) => {
      const override = await overrideFamily(workspace, name, { aliases })
      report(override, () => `${name}: ${JSON.stringify(override)}`)
    },
  )
}
