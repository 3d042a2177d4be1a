import { resolve } from 'node:path'
import { formatSize, ToolprismError } from '@toolprism/catalog'
import type { Settings } from '../../config/settings.ts'
import { masterKeyFile } from '../../credentials/master-key.ts'
import { closeWorkspace, openWorkspace } from '../../open-workspace.ts'
import { backUp, needsMasterKey, requireDatabaseFile } from '../../operations/backup.ts'
import { copyToPostgres, undoMove } from '../../operations/move.ts'
import { type RestoreReport, restore } from '../../operations/restore.ts'
import { upgradeStoredData } from '../../operations/upgrade/upgrade.ts'
import type { Workspace } from '../../workspace.ts'
import { act, type CliCommand, command, reporter } from '../command.ts'
import { count, printable } from '../output.ts'

function masterKeyPlace(settings: Settings): string {
  return settings.masterKey ? 'TOOLPRISM_MASTER_KEY' : masterKeyFile(settings)
}

export function addBackupCommands(program: CliCommand): void {
  addBackup(program)
  addRestore(program)
  addCopyToPostgres(program)
}

function addBackup(program: CliCommand): void {
  const { output, runtime } = program
  const backup = command(program, 'backup <file>', 'back up the SQLite database; safe while the gateway runs')
  backup.hook('preAction', () => {
    const settings = backup.settings()
    if (!settings.databaseUrl) requireDatabaseFile(settings)
  })
  act(backup, async ({ workspace, args: [file = ''], host, report }) => {
    const made = await runtime.delayExit(() => backUp(workspace, resolve(host.cwd, file)))
    report(made, () => `Wrote ${made.file} (${formatSize(made.bytes)}).`)
    if (await needsMasterKey(workspace))
      output.note(
        `Its credentials are encrypted. Keep the master key too: ${masterKeyPlace(workspace.settings)}`,
      )
  })
}

function addRestore(program: CliCommand): void {
  const { runtime } = program
  const restoring = command(
    program,
    'restore <file>',
    'restore a SQLite backup, and keep a copy of the current database',
  )
    .option('--without-unreadable', 'if the master key is lost, restore without the data that it encrypted')
    .option('--json', 'print the result as JSON')
  // It opens no workspace first, since the present database may be damaged.
  restoring.action(async (file: string, { withoutUnreadable }: { withoutUnreadable?: boolean }) => {
    const request = { backup: resolve(runtime.host.cwd, file), withoutUnreadable }
    await runtime.delayExit(async () => {
      const restored = await restore(restoring.settings(), request, runtime)
      reporter(restoring)(restored, () => printable(restoreText(restored)))
    })
  })
}

function restoreText(restored: RestoreReport): string {
  const { revision, sources, tools, keys, credentials, revivedKeys, lostKeys, keptIn } = restored
  const parts = [count(sources, 'source'), count(tools, 'tool'), count(keys.length, 'key')]
  const listing = (heading: string, names: string[] | null): string[] =>
    names?.length ? [`${heading}: ${names.join(', ')}`] : []
  return [
    `Restored revision ${revision}: ${parts.join(', ')} and ${count(credentials, 'credential')}.`,
    ...listing(
      'These keys did not work before the restore, and now work again. Revoke any that you do not want',
      revivedKeys,
    ),
    ...listing(
      'Any key that you revoked after the backup now works again. Check these keys',
      revivedKeys ? [] : keys,
    ),
    ...listing('These keys got back permissions that you removed after the backup', restored.widenedKeys),
    ...listing('These keys no longer work', lostKeys),
    ...listing(
      'These sources may have an outdated refresh token. If their calls fail, set their credentials again',
      restored.refreshTokens,
    ),
    ...listing('These sources need their credentials again', restored.lostCredentials),
    ...(keptIn ? [`The previous database was saved in ${keptIn}.`] : []),
  ].join('\n')
}

function addCopyToPostgres(program: CliCommand): void {
  const { output, runtime } = program
  const copy = command(program, 'copy-to-postgres', 'move the data from SQLite to PostgreSQL')
    .explain(
      'Copies the database in the data folder to the empty database at --database-url. The data folder then becomes read-only.',
    )
    .option('--undo', 'make the data folder writable again; nothing is copied back')
    .option('--json', 'print the result as JSON')
  const report = reporter(copy)

  async function undo(folder: Workspace): Promise<void> {
    const undone = await undoMove(folder)
    const caution =
      'Changes made in PostgreSQL were not copied back, so keys that you revoked there work here.'
    report(undone, () => `This data folder accepts changes again. ${caution}`)
  }

  async function copyFrom(folder: Workspace, target: Workspace): Promise<void> {
    const rows = await copyToPostgres(folder, target)
    const { revisions = 0, keys = 0, secrets = 0, calls = 0 } = rows
    const parts = [count(revisions, 'revision'), count(keys, 'key'), count(secrets, 'credential')]
    report({ rows }, () => `Copied ${parts.join(', ')} and ${count(calls, 'logged call')}.`)
    output.note('The data folder now refuses changes. Stop any gateway that still serves from it.')
    if (await needsMasterKey(folder))
      output.note(
        `Set TOOLPRISM_MASTER_KEY on every replica to the value in ${masterKeyPlace(folder.settings)}.`,
      )
  }

  copy.action(async (options: { undo?: boolean }) => {
    const settings = copy.settings()
    if (!settings.databaseUrl && !options.undo)
      throw new ToolprismError('invalid', 'Name the target with TOOLPRISM_DATABASE_URL or --database-url.')
    requireDatabaseFile(settings)
    const folder = await openWorkspace({ ...settings, databaseUrl: undefined }, 'cli', runtime)
    try {
      if (options.undo) return await undo(folder)
      await upgradeStoredData(folder)
      await copy.withWorkspace('cli', (target) => copyFrom(folder, target))
    } finally {
      await closeWorkspace(folder)
    }
  })
}
