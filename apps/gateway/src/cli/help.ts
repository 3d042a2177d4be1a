/** The layout of `--help`. */

import { type Command, Help, Option } from 'commander'
import { SETTINGS, type SettingName, variableOf } from '../config/settings.ts'
import { EXAMPLES } from './examples.ts'

/** A command with more settings than this lists them by topic. */
const MAX_SETTINGS_IN_ONE_LIST = 20

/** The flag of a setting. Unlike other flags, it has an environment variable too. */
export class SettingOption extends Option {
  readonly topic: string

  constructor(name: SettingName, shownDefault = SETTINGS[name].fallback) {
    const setting = SETTINGS[name]
    const { flag, placeholder, help } = setting
    const defaultNote = placeholder && shownDefault ? `default: ${shownDefault}, ` : ''
    super(
      `--${flag}${placeholder && ` <${placeholder}>`}`,
      `${help} (${defaultNote}env: ${variableOf(setting)})`,
    )
    this.topic = setting.topic
  }
}

/** The words that name a command, such as "key create". */
export function wordsOf(command: Command): string {
  return command.parent ? `${wordsOf(command.parent)} ${command.name()}`.trim() : ''
}

export class CliHelp extends Help {
  /** @param details The paragraphs that follow the command's description. */
  constructor(private readonly details: string[]) {
    super()
  }

  override commandDescription(command: Command): string {
    return [command.description(), ...this.details].join('\n\n')
  }

  /** Every command has options, so the list of commands does not repeat that. */
  override subcommandTerm(command: Command): string {
    const term = super.subcommandTerm(command).replace(' [options]', '')
    return command.commands.length > 0 ? `${term} <command>` : term
  }

  /** A command's own flags come before its settings. */
  override groupItems<T extends Command | Option>(
    all: T[],
    visible: T[],
    headingOf: (item: T) => string,
  ): Map<string, T[]> {
    const own = visible.filter((item) => !(item instanceof SettingOption))
    const settings = all.filter((item) => item instanceof SettingOption)
    const isLong = settings.length > MAX_SETTINGS_IN_ONE_LIST
    return super.groupItems([...own, ...settings], visible, (item) => {
      if (!(item instanceof SettingOption)) return headingOf(item)
      return isLong ? `${item.topic}:` : 'Settings:'
    })
  }

  override formatHelp(command: Command, helper: Help): string {
    const help = super.formatHelp(command, helper)
    const examples = EXAMPLES[wordsOf(command)]
    return examples ? `${help}\nExamples:\n${examples.replace(/^/gm, '  ')}\n` : help
  }
}
