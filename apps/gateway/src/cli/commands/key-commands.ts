import { getOwn, ToolprismError, withoutUndefined } from '@toolprism/catalog'
import { type KeySummary, listKeys } from '../../operations/list-keys.ts'
import { act, actOnStorage, type CliCommand, command } from '../command.ts'
import { collectSome, type ExpectFlag, expectOption } from '../options.ts'
import { shortTime } from '../output.ts'

interface KeyFlags {
  admin?: boolean
  family?: string[]
  view?: string
  readOnly?: boolean
  rate?: string
  expires?: string
}

/** The field that each flag sets. */
const FIELDS_OF_FLAGS = {
  family: 'families',
  view: 'view',
  'read-only': 'readOnly',
  rate: 'rate',
  expires: 'expires',
}

function addLimitOptions(command: CliCommand): CliCommand {
  return command
    .option(
      '--family <names>',
      'only these families or groups (family/group), separated by commas',
      collectSome,
    )
    .option('--view <name>', 'only the tools in this saved view')
    .option('--read-only', 'only read-only tools')
    .option('--rate <rate>', 'rate limit for tool calls per s, min, hour or day, such as 100/min')
    .option('--expires <duration>', 'expire the key after this time from now, such as 30d')
}

function changesOf({ family, view, readOnly, rate, expires }: KeyFlags, unset: string[] = []): object {
  const changes: Record<string, unknown> = withoutUndefined({
    families: family,
    view,
    readOnly,
    rate,
    expires,
  })
  const flags = Object.keys(FIELDS_OF_FLAGS).join(', ')
  for (const flag of new Set(unset)) {
    const field = getOwn(FIELDS_OF_FLAGS, flag)
    if (!field) throw new ToolprismError('invalid', `--unset takes ${flags}, and not "${flag}".`)
    if (field in changes)
      throw new ToolprismError('invalid', `${flag} is both set and unset. Give only one of the two.`)
    changes[field] = null
  }
  if (Object.keys(changes).length === 0)
    throw new ToolprismError('invalid', `Say what to set or to --unset: ${flags}.`)
  return changes
}

function scopeText({ admin, families, view, readOnly }: KeySummary): string {
  return (
    [admin && 'admin', families.join(','), view && `view ${view}`, readOnly && 'read-only']
      .filter(Boolean)
      .join(', ') || 'all tools'
  )
}

export function addKeyCommands(program: CliCommand): void {
  const { output } = program
  const key = program.command('key').description('manage the keys that clients authenticate with')
  const create = addLimitOptions(
    command(key, 'create <name>', 'create a key and print it; it cannot be shown again').option(
      '--admin',
      "allow the management API and the console's admin pages",
    ),
  )
  act<KeyFlags>(create, async ({ workspace, args: [name = ''], options, report }) => {
    const { admin, family, view, readOnly, rate, expires } = options
    const { createKey } = await import('../../operations/keys.ts')
    const created = await createKey(workspace, {
      name,
      admin,
      families: family,
      view,
      readOnly,
      rate,
      expires,
    })
    for (const warning of created.warnings) output.note(`warning: ${warning}`)
    if (output.isTerminal) output.note('Keep this key now. It is not stored, and cannot be shown again.')
    report(created, () => created.key)
  })

  const set = addLimitOptions(
    command(key, 'set <name>', "change a key's scope or limits; its token stays the same"),
  )
    .option('--unset <flags>', 'remove these limits, such as read-only,expires', collectSome)
    .addOption(expectOption())
    .explain('Only the options that you give are changed.')
  act<KeyFlags & ExpectFlag & { unset?: string[] }>(
    set,
    async ({ workspace, args: [name = ''], options, report }) => {
      const { updateKey } = await import('../../operations/keys.ts')
      const saved = await updateKey(
        workspace,
        name,
        changesOf(options, options.unset),
        options.expect?.fields,
      )
      for (const warning of saved.warnings) output.note(`warning: ${warning}`)
      const limits = [scopeText(saved), saved.rate, saved.expiresAt && `until ${shortTime(saved.expiresAt)}`]
      report(saved, () => `${name}: ${limits.filter(Boolean).join(', ')}`)
    },
  )

  actOnStorage(command(key, 'list', 'list the keys'), async ({ storage, report }) => {
    const keys = await listKeys(storage)
    const rows = keys.map((k) => [
      k.name,
      k.status,
      scopeText(k),
      k.rate,
      shortTime(k.createdAt),
      shortTime(k.expiresAt),
    ])
    report(keys, () =>
      output.table(
        ['NAME', 'STATUS', 'SCOPE', 'RATE', 'CREATED', 'EXPIRES'],
        rows,
        'No keys yet. Make one with "toolprism key create NAME".',
      ),
    )
  })

  const revoke = command(key, 'revoke <name>', 'revoke a key; takes effect within two seconds')
  revoke.addOption(expectOption())
  act<ExpectFlag>(revoke, async ({ workspace, args: [name = ''], options, report }) => {
    const { revokeKey } = await import('../../operations/keys.ts')
    const revoked = await revokeKey(workspace, name, options.expect?.fields)
    for (const warning of revoked.warnings ?? []) output.note(`warning: ${warning}`)
    report(revoked, () => `Revoked ${name}.`)
  })
}
