/** What all commands share: their settings, their workspace, and how they answer. */

import { stringifyExact } from '@toolprism/catalog'
import { Command } from 'commander'
import type { HostEnvironment } from '../config/host-access.ts'
import { readSettings, SETTINGS, type SettingName, type Settings, variableOf } from '../config/settings.ts'
import { STORED_SETTINGS, storeSetting } from '../config/stored-settings.ts'
import type { Gateway } from '../gateway.ts'
import { needsUpgrade, upgradeStoredData } from '../operations/upgrade/upgrade.ts'
import { openStorage, type Storage } from '../storage.ts'
import type { Workspace } from '../workspace.ts'
import { CliHelp, SettingOption } from './help.ts'
import type { Output } from './output.ts'
import { printableJson } from './output.ts'
import type { Runtime } from './runtime.ts'

const COMMON_SETTINGS: SettingName[] = ['data', 'databaseUrl']

export interface Invocation<Options> {
  workspace: Workspace
  args: string[]
  options: Options
  host: HostEnvironment
  output: Output
  /** Writes the result: as JSON under `--json`, else as the given text. */
  report(value: unknown, text: () => string): void
}

/** A command that has the runtime of this run, as all its subcommands do. */
export class CliCommand extends Command {
  /** The paragraphs that follow the description, in the command's own help and in the reference. */
  readonly details: string[] = []
  private readonly settingFlags: Partial<Record<SettingName, string>> = {}

  constructor(
    readonly runtime: Runtime,
    readonly output: Output,
    name?: string,
  ) {
    super(name)
  }

  override createCommand(name?: string): CliCommand {
    return new CliCommand(this.runtime, this.output, name)
  }

  override createHelp(): CliHelp {
    return new CliHelp(this.details)
  }

  explain(paragraph: string): this {
    this.details.push(paragraph)
    return this
  }

  /** Give `shownDefault` if this command does not use the setting's own default. */
  addSettingFlag(name: SettingName, shownDefault?: string): void {
    const option = new SettingOption(name, shownDefault)
    this.addOption(option).on(`option:${option.name()}`, (value?: string) => {
      this.settingFlags[name] = value ?? 'true'
    })
  }

  settings(): Settings {
    return readSettings(this.settingFlags, this.runtime.host)
  }

  /** Whether a flag or a variable gives the setting. */
  isGiven(name: SettingName): boolean {
    return name in this.settingFlags || Boolean(this.runtime.host.env[variableOf(SETTINGS[name])]?.trim())
  }

  /** Runs work on the database, which is brought up to date first and closed afterwards. */
  async withStorage(actor: string, work: (storage: Storage) => Promise<void>): Promise<void> {
    const storage = await openStorage(this.settings(), actor, this.runtime.clock)
    const { store, settings } = storage
    try {
      const movedTo = await store.database.movedTo()
      if (movedTo)
        this.output.note(
          `warning: This data folder is out of date. It was copied to PostgreSQL (${movedTo}).`,
        )
      if (await needsUpgrade(store)) await this.inWorkspace(storage, upgradeStoredData)
      for (const name of STORED_SETTINGS)
        if (this.isGiven(name) && !this.opts().dryRun) await storeSetting(store, name, settings[name])
      await work(storage)
    } finally {
      await store.close()
    }
  }

  /** The same with a whole workspace. */
  withWorkspace(actor: string, work: (workspace: Workspace) => Promise<void>): Promise<void> {
    return this.withStorage(actor, (storage) => this.inWorkspace(storage, work))
  }

  async inWorkspace(storage: Storage, work: (workspace: Workspace) => Promise<void>): Promise<void> {
    const { inWorkspace } = await import('../open-workspace.ts')
    await inWorkspace(storage, this.runtime, work)
  }

  /** A gateway for the length of some work. It is loaded here, so that other commands start without it. */
  async withGateway<T>(
    workspace: Workspace,
    work: (gateway: Gateway) => Promise<T>,
    logLevel = 'warn',
  ): Promise<T> {
    const [{ Gateway }, log] = await Promise.all([import('../gateway.ts'), this.runtime.openLog(logLevel)])
    const gateway = await Gateway.open(workspace, { log, runJob: this.runtime.runJob })
    return work(gateway).finally(() => gateway.close())
  }
}

/** Adds a subcommand that takes the data folder, and the flags of any other settings. */
export function command(
  parent: CliCommand,
  usage: string,
  description: string,
  settings: SettingName[] = [],
): CliCommand {
  const added = parent.command(usage).description(description)
  for (const name of new Set([...COMMON_SETTINGS, ...settings])) added.addSettingFlag(name)
  return added
}

export function reporter(command: CliCommand): Invocation<object>['report'] {
  return (value, text) => {
    const answer = command.opts().json ? printableJson(stringifyExact(value, 2)) : text()
    if (answer) command.output.write(`${answer}\n`)
  }
}

/** Gives a command its action, and the `--json` flag. */
export function act<Options = object>(
  command: CliCommand,
  action: (invocation: Invocation<Options>) => Promise<void>,
): void {
  actOnStorage<Options>(command, ({ storage, ...rest }) =>
    command.inWorkspace(storage, (workspace) => action({ workspace, ...rest })),
  )
}

/** The same for a command that needs only the database. It starts faster. */
export function actOnStorage<Options = object>(
  command: CliCommand,
  action: (invocation: Omit<Invocation<Options>, 'workspace'> & { storage: Storage }) => Promise<void>,
): void {
  const {
    output,
    runtime: { host },
  } = command
  command.option('--json', 'print the result as JSON').action(() => {
    const options = command.opts()
    const report = reporter(command)
    return command.withStorage('cli', (storage) =>
      action({ storage, args: command.args, options: options as Options, host, output, report }),
    )
  })
}
