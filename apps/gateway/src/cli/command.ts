/** What all commands share: their settings, their workspace, and how they answer. */
import { type Command, InvalidArgumentError, Option } from 'commander'
import {
  readSettings,
  SETTINGS,
  type Setting,
  type SettingName,
  type Settings,
  variableOf,
} from '../config/settings.ts'
import { closeWorkspace, openWorkspace, type Workspace } from '../workspace.ts'

const EVERYWHERE: SettingName[] = ['data', 'databaseUrl']
/** The settings that bear on a call, for the commands that make one. */
export const CALL_SETTINGS: SettingName[] = ['timeout', 'maxReply', 'maxResult', 'maxBinary', 'logArguments']

const flagsOf = new WeakMap<Command, Partial<Record<SettingName, string>>>()

/** Adds a subcommand that takes the data folder, and the flags of any other settings. */
export function command(
  parent: Command,
  usage: string,
  description: string,
  settings: SettingName[] = [],
): Command {
  const added = parent.command(usage).description(description)
  const flags: Partial<Record<SettingName, string>> = {}
  flagsOf.set(added, flags)
  for (const name of new Set([...EVERYWHERE, ...settings])) {
    const setting: Setting<unknown> = SETTINGS[name]
    const { flag, placeholder, fallback, help } = setting
    const notes = [placeholder && fallback && `default ${fallback}`, variableOf(setting)]
      .filter(Boolean)
      .join('; ')
    const option = new Option(`--${flag}${placeholder && ` <${placeholder}>`}`, `${help} (${notes})`)
    added.addOption(option.helpGroup('Settings:')).on(`option:${option.name()}`, (value?: string) => {
      flags[name] = value ?? 'true'
    })
  }
  return added
}

export function settingsOf(command: Command): Settings {
  return readSettings(flagsOf.get(command) ?? {}, process.env)
}

export interface Invocation<Options> {
  workspace: Workspace
  args: string[]
  options: Options
  /** Writes the result: as JSON under `--json`, else as the given text. */
  report(value: unknown, text: () => string): void
}

/** Gives a command its action, on a workspace that is closed afterwards. */
export function act<Options = object>(
  command: Command,
  action: (invocation: Invocation<Options>) => Promise<void>,
): void {
  command.option('--json', 'answer in JSON').action(async () => {
    const workspace = await openWorkspace(settingsOf(command), 'cli')
    const options = command.opts()
    const report = (value: unknown, text: () => string): void => {
      const output = options.json ? JSON.stringify(value, null, 2) : text()
      if (output) process.stdout.write(`${output}\n`)
    }
    try {
      await action({ workspace, args: command.args, options: options as Options, report })
    } finally {
      await closeWorkspace(workspace)
    }
  })
}

/** For options that may be repeated, or hold several values between commas. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  ]
}

/** For options that narrow a scope. An empty value, as from an unset variable, must not leave it whole. */
export function collectSome(value: string, earlier: string[] = []): string[] {
  const all = collect(value, earlier)
  if (all.length === earlier.length) throw new InvalidArgumentError('It names nothing.')
  return all
}

/** For options that may be repeated, and whose values may hold commas. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}
