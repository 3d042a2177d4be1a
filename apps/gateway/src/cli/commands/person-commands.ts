import { shorten } from '@toolprism/catalog'
import { allowPerson, listPeople, revokePerson } from '../../operations/people.ts'
import { act, type CliCommand, command } from '../command.ts'
import { shortTime } from '../output.ts'

export function addPersonCommands(program: CliCommand): void {
  const { output } = program
  const person = program.command('person').description('manage the people who use company sign-in')

  act(command(person, 'list', 'list the people who have signed in'), async ({ workspace, report }) => {
    const people = await listPeople(workspace)
    const rows = people.map(({ name, label, status, groups, signedInAt }) => [
      name,
      label,
      status,
      shorten(groups.join(','), 60),
      shortTime(signedInAt),
    ])
    report(people, () =>
      output.table(['NAME', 'WHO', 'STATUS', 'GROUPS', 'SIGNED IN'], rows, 'Nobody has signed in yet.'),
    )
  })

  const revoke = command(person, 'revoke <name>', "revoke a person's access, and delete their credentials")
  act(revoke, async ({ workspace, args: [name = ''], report }) => {
    const revoked = await revokePerson(workspace, name)
    report(revoked, () => `Revoked ${name}. They cannot sign in until you run "toolprism person allow".`)
  })

  const allow = command(person, 'allow <name>', 'let a revoked person sign in again')
  act(allow, async ({ workspace, args: [name = ''], report }) => {
    report(await allowPerson(workspace, name), () => `${name} can sign in again.`)
  })
}
