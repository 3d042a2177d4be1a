import { groupBy } from '@toolprism/catalog'
import type { Option } from 'commander'
import type { CliCommand } from '../src/cli/command.ts'
import { EXAMPLES } from '../src/cli/examples.ts'
import { SettingOption, wordsOf } from '../src/cli/help.ts'
import { SETTINGS } from '../src/config/settings.ts'
import { capitalized, code, link, page, paragraph, prose, table } from './markdown.ts'

/** Every command takes these, so the page names them once. */
const COMMON_SETTINGS = ['--data', '--database-url']

/** The commands that do something. `key` gives `key create`, `key list` and so on. */
export function runnableCommands(command: CliCommand): CliCommand[] {
  const subcommands = command.commands as CliCommand[]
  return subcommands.length === 0 ? [command] : subcommands.flatMap(runnableCommands)
}

function flagRow({ flags, description, argChoices, defaultValue, mandatory }: Option): string[] {
  const choices = argChoices ? `: ${argChoices.map(code).join(', ')}` : ''
  const note = mandatory ? ' (required)' : defaultValue === undefined ? '' : ` (default: ${defaultValue})`
  return [code(flags), capitalized(prose(description)) + choices + note]
}

function flagTables({ options }: CliCommand): string[] {
  const flags = options.filter((option) => !(option instanceof SettingOption))
  const groups = groupBy(flags, ({ helpGroupHeading = 'Options:' }) => helpGroupHeading)
  return [...groups].flatMap(([heading, grouped]) => [
    ...(groups.size > 1 ? [`**${heading.replace(':', '')}**`] : []),
    table(['Flag', 'Meaning'], grouped.map(flagRow)),
  ])
}

function settingsNote({ options }: CliCommand): string[] {
  const settings = options.filter((option) => option instanceof SettingOption)
  if (settings.length === Object.keys(SETTINGS).length) return ['It takes every [setting](settings.md).']
  const links = settings
    .filter(({ long = '' }) => !COMMON_SETTINGS.includes(long))
    .map(({ long = '', topic }) => link(code(long), topic, 'settings.md'))
  return links.length > 0 ? [paragraph(`Settings: ${links.join(', ')}.`)] : []
}

function commandSection(command: CliCommand): string[] {
  const words = wordsOf(command)
  const examples = EXAMPLES[words]
  return [
    `### ${words}`,
    paragraph(`${capitalized(prose(command.description()))}.`),
    `\`\`\`text\ntoolprism ${words} ${command.usage()}\n\`\`\``,
    ...command.details.map((text) => paragraph(prose(text))),
    ...(examples ? [`\`\`\`sh\n${examples}\n\`\`\``] : []),
    ...flagTables(command),
    ...settingsNote(command),
  ]
}

export function commandsPage(program: CliCommand): string {
  const groups = groupBy(program.commands as CliCommand[], (command) => command.helpGroup().replace(':', ''))
  const topics = [...groups].map(([topic, commands]) => ({
    topic,
    commands: commands.flatMap(runnableCommands),
  }))
  const contents = topics.map(({ topic, commands }) => {
    const links = commands.map(wordsOf).map((words) => link(code(words), words))
    return paragraph(`- **${topic}:** ${links.join(', ')}`)
  })
  return page('Commands', [
    paragraph(
      'This page lists every `toolprism` command. `toolprism COMMAND --help` shows the same text in a terminal. ' +
        `Every command also takes ${COMMON_SETTINGS.map((flag) => link(code(flag), 'Storage', 'settings.md')).join(' and ')}.`,
    ),
    contents.join('\n'),
    ...topics.flatMap(({ topic, commands }) => [`## ${topic}`, ...commands.flatMap(commandSection)]),
  ])
}
