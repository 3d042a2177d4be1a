import { createKey, type KeySummary, listKeys, revokeKey } from '../../operations/keys.ts'
import { act, type CliCommand, command } from '../command.ts'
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

function scopeText({ admin, families, view, readOnly }: KeySummary): string {
  return (
    [admin && 'admin', families.join(','), view && `view ${view}`, readOnly && 'read-only']
      .filter(Boolean)
      .join(', ') || 'all tools'
  )
}

export function addKeyCommands(program: CliCommand): void {
  const { output } = program
  const key = program.command('key').description('make, list and revoke the keys that clients use')
  const create = command(key, 'create <name>', 'make a key and print it, once')
    .option('--admin', 'may use the management API and the admin pages')
    .option('--family <names>', 'only these families, or family/group', collectSome)
    .option('--view <name>', 'only the tools of this saved view')
    .option('--read-only', 'only tools that change nothing')
    .option('--rate <rate>', 'upstream calls per s, min, hour or day, such as 100/min')
    .option('--expires <duration>', 'how long it lasts, such as 30d')
  act<KeyFlags>(create, async ({ workspace, args: [name = ''], options, report }) => {
    const { admin, family, view, readOnly, rate, expires } = options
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

  act(command(key, 'list', 'list the keys'), async ({ workspace, report }) => {
    const keys = await listKeys(workspace)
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

  const revoke = command(key, 'revoke <name>', 'revoke a key; running gateways refuse it within two seconds')
  revoke.addOption(expectOption())
  act<ExpectFlag>(revoke, async ({ workspace, args: [name = ''], options, report }) => {
    report(await revokeKey(workspace, name, options.expect?.fields), () => `Revoked ${name}.`)
  })
}
