import { listGrants, revokeGrant } from '../../operations/grants.ts'
import { commandLineContext } from '../../request-context.ts'
import { act, type CliCommand, command } from '../command.ts'
import { shortTime } from '../output.ts'

export function addGrantCommands(program: CliCommand): void {
  const { output } = program
  const grants = program.command('grants').description('list and sign out clients that signed in with OAuth')

  const list = command(grants, 'list', 'list the signed-in clients').option(
    '--key <name>',
    'only the clients of this key or person (oidc:SUBJECT)',
  )
  act<{ key?: string }>(list, async ({ workspace, options: { key }, report }) => {
    const found = await listGrants(workspace, commandLineContext().caller, { key })
    const rows = found.map(({ id, callerLabel, client, sentTo, route, createdAt, refreshedAt }) => [
      id,
      callerLabel,
      client,
      sentTo,
      route,
      shortTime(createdAt),
      shortTime(refreshedAt),
    ])
    const titles = ['ID', 'CALLER', 'CLIENT', 'SENT TO', 'VIEW', 'SIGNED IN', 'REFRESHED']
    report(found, () => output.table(titles, rows, 'No client is signed in.'))
  })

  const revoke = command(grants, 'revoke <id>', 'sign a client out; takes effect within two seconds')
  act(revoke, async ({ workspace, args: [id = ''], report }) => {
    report(await revokeGrant(workspace, commandLineContext().caller, id), () => `Revoked ${id}.`)
  })
}
