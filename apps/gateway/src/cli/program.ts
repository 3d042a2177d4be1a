/** The `toolprism` command with its subcommands. A run loads only the file of the subcommand that it names. */

import { VERSION } from '../config/package-files.ts'
import { CliCommand } from './command.ts'
import type { Output } from './output.ts'
import type { Runtime } from './runtime.ts'

interface CommandFile {
  /** The subcommands that the file adds. */
  names: string[]
  load(): Promise<(program: CliCommand) => void>
}

function file(names: string, load: CommandFile['load']): CommandFile {
  return { names: names.split(' '), load }
}

/** By their heading in the help, and in its order. */
const COMMAND_FILES: Record<string, CommandFile[]> = {
  'Serve and connect:': [
    file('serve', async () => (await import('./commands/serve-command.ts')).addServeCommand),
    file('connect', async () => (await import('./commands/connect-command.ts')).addConnectCommand),
    file('stdio', async () => (await import('./commands/stdio-command.ts')).addStdioCommand),
  ],
  'Sources and the catalog:': [
    file('import', async () => (await import('./commands/import-command.ts')).addImportCommand),
    file(
      'sources configure remove refresh history rollback',
      async () => (await import('./commands/source-commands.ts')).addSourceCommands,
    ),
    file('review', async () => (await import('./commands/review-command.ts')).addReviewCommand),
    file(
      'apply export',
      async () => (await import('./commands/catalog-file-commands.ts')).addCatalogFileCommands,
    ),
  ],
  'Credentials:': [
    file('secret', async () => (await import('./commands/secret-commands.ts')).addSecretCommands),
    file(
      'login logout connections',
      async () => (await import('./commands/login-commands.ts')).addLoginCommands,
    ),
  ],
  'Find and call tools:': [
    file('search', async () => (await import('./commands/search-command.ts')).addSearchCommand),
    file(
      'families tools show call',
      async () => (await import('./commands/tool-commands.ts')).addToolCommands,
    ),
    file(
      'prompts resources prompt read',
      async () => (await import('./commands/content-commands.ts')).addContentCommands,
    ),
    file('run', async () => (await import('./commands/run-command.ts')).addRunCommand),
  ],
  'Views and search quality:': [
    file('doctor', async () => (await import('./commands/doctor-command.ts')).addDoctorCommand),
    file('view', async () => (await import('./commands/view-commands.ts')).addViewCommands),
    file('tool family', async () => (await import('./commands/override-commands.ts')).addOverrideCommands),
    file('learned', async () => (await import('./commands/learned-commands.ts')).addLearnedCommands),
  ],
  'Access control:': [
    file('key', async () => (await import('./commands/key-commands.ts')).addKeyCommands),
    file('grants', async () => (await import('./commands/grant-commands.ts')).addGrantCommands),
    file('person', async () => (await import('./commands/person-commands.ts')).addPersonCommands),
    file('rules', async () => (await import('./commands/rule-commands.ts')).addRuleCommands),
    file('approvals', async () => (await import('./commands/approval-commands.ts')).addApprovalCommands),
  ],
  'Logs and backups:': [
    file('usage log', async () => (await import('./commands/activity-commands.ts')).addActivityCommands),
    file(
      'backup restore copy-to-postgres',
      async () => (await import('./commands/backup-commands.ts')).addBackupCommands,
    ),
  ],
}

/** With `name`, the program has that subcommand and those in the same file. Without it, or for an unknown one, it has all. */
export async function createProgram(runtime: Runtime, output: Output, name = ''): Promise<CliCommand> {
  const program = new CliCommand(runtime, output, 'toolprism')
    .description('A self-hosted MCP gateway: import APIs and MCP servers, and serve them as tools.')
    .explain('Run "toolprism <command> --help" to see the flags of a command.')
    .version(VERSION)
    .helpCommand(false)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => runtime.stdout.write(text),
      writeErr: (text) => runtime.stderr.write(text),
    })

  const named = Object.values(COMMAND_FILES)
    .flat()
    .find(({ names }) => names.includes(name))
  for (const [heading, files] of Object.entries(COMMAND_FILES)) {
    program.commandsGroup(heading)
    for (const { load } of files.filter((each) => !named || each === named)) {
      const addCommands = await load()
      addCommands(program)
    }
  }
  return program
}
