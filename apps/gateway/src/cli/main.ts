#!/usr/bin/env node
import { ToolprismError } from '@toolprism/catalog'
import { Command } from 'commander'
import { packageVersion } from '../config/package-files.ts'
import { addActivityCommands } from './commands/activity-commands.ts'
import { addCatalogFileCommands } from './commands/catalog-file-commands.ts'
import { addClientCommands } from './commands/client-commands.ts'
import { addImportCommand } from './commands/import-command.ts'
import { addKeyCommands } from './commands/key-commands.ts'
import { addOwnerCommands } from './commands/owner-commands.ts'
import { addSecretCommands } from './commands/secret-commands.ts'
import { addServeCommand } from './commands/serve-command.ts'
import { addSourceCommands } from './commands/source-commands.ts'
import { addToolCommands } from './commands/tool-commands.ts'
import { note } from './output.ts'

const program = new Command('toolprism')
  .description('One catalog of API endpoints, many MCP views of it.')
  .version(packageVersion())
  .helpCommand(false)

program.commandsGroup('Serving:')
addServeCommand(program)
addClientCommands(program)

program.commandsGroup('Sources:')
addImportCommand(program)
addSourceCommands(program)
addSecretCommands(program)
addCatalogFileCommands(program)

program.commandsGroup('Tools:')
addToolCommands(program)
addOwnerCommands(program)

program.commandsGroup('Hosting:')
addKeyCommands(program)
addActivityCommands(program)

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

try {
  await program.parseAsync()
} catch (error) {
  if (!(error instanceof ToolprismError)) throw error
  note(`error: ${error.message}`)
  process.exitCode = 1
}
