import { resolve } from 'node:path'
import { formatSize, ToolprismError } from '@toolprism/catalog'
import type { Settings } from '../../config/settings.ts'
import { masterKeyFile } from '../../credentials/master-key.ts'
import { backUp, copyToPostgres, needsMasterKey, requireDatabaseFile } from '../../operations/backup.ts'
import { act, type CliCommand, command } from '../command.ts'
import { count } from '../output.ts'

function masterKeyPlace(settings: Settings): string {
  return settings.masterKey ? 'TOOLPRISM_MASTER_KEY' : masterKeyFile(settings)
}

export function addBackupCommands(program: CliCommand): void {
  const { output } = program
  const backup = command(
    program,
    'backup <file>',
    'copy the SQLite database to a new file, also while serving',
  )
  backup.hook('preAction', () => {
    const settings = backup.settings()
    if (!settings.databaseUrl) requireDatabaseFile(settings)
  })
  act(backup, async ({ workspace, args: [file = ''], host, report }) => {
    const made = await backUp(workspace, resolve(host.cwd, file))
    report(made, () => `Wrote ${made.file} (${formatSize(made.bytes)}).`)
    if (await needsMasterKey(workspace))
      output.note(
        `Its credentials are encrypted. Keep the master key too: ${masterKeyPlace(workspace.settings)}`,
      )
  })

  const copy = command(
    program,
    'copy-to-postgres',
    "copy the data folder's database into the empty one at --database-url",
  )
  copy.hook('preAction', () => {
    const settings = copy.settings()
    if (!settings.databaseUrl)
      throw new ToolprismError('invalid', 'Name the target with TOOLPRISM_DATABASE_URL or --database-url.')
    requireDatabaseFile(settings)
  })
  act(copy, async ({ workspace, report }) => {
    const rows = await copyToPostgres(workspace)
    const { revisions = 0, keys = 0, secrets = 0, calls = 0 } = rows
    const parts = [count(revisions, 'revision'), count(keys, 'key'), count(secrets, 'credential')]
    report({ rows }, () => `Copied ${parts.join(', ')} and ${count(calls, 'logged call')}.`)
    if (await needsMasterKey(workspace))
      output.note(
        `Set TOOLPRISM_MASTER_KEY on every replica to what is in ${masterKeyPlace(workspace.settings)}.`,
      )
  })
}
