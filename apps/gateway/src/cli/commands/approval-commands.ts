import { stringifyExact } from '@toolprism/catalog'
import { withInvisiblesShown } from '../../calls/approvals/shown-text.ts'
import {
  type ApprovalDetails,
  answerApproval,
  listApprovals,
  showApproval,
} from '../../operations/approvals.ts'
import { commandLineContext } from '../../request-context.ts'
import { act, type CliCommand, command } from '../command.ts'
import { shortTime } from '../output.ts'

const ANSWERS = [
  {
    verb: 'approve',
    state: 'approved',
    description: 'approve a waiting call; it runs once, when the client retries it',
  },
  { verb: 'deny', state: 'denied', description: 'deny a waiting call' },
] as const

function detailsText({
  caller,
  tool,
  rule,
  state,
  approver,
  reason,
  expiresAt,
  request,
}: ApprovalDetails): string {
  const standing =
    state === 'waiting' ? `Waiting until ${shortTime(expiresAt)}.` : `It is ${state}. ${approver} answered.`
  return [
    `${caller} calls ${tool} (${rule}).`,
    standing,
    ...(reason ? [`Reason: ${reason}`] : []),
    '',
    request,
  ].join('\n')
}

export function addApprovalCommands(program: CliCommand): void {
  const { output } = program
  const approvals = program.command('approvals').description('approve or deny calls that need approval')

  act(
    command(approvals, 'list', 'list the calls that are waiting for approval'),
    async ({ workspace, report }) => {
      const waiting = await listApprovals(workspace, commandLineContext())
      const rows = waiting.map(({ id, caller, tool, expiresAt, arguments: given }) => [
        id,
        caller,
        tool,
        shortTime(expiresAt),
        withInvisiblesShown(stringifyExact(given)).replace(/^(.{80}).+/su, '$1… (truncated)'),
      ])
      report(waiting, () =>
        output.table(
          ['ID', 'CALLER', 'TOOL', 'EXPIRES', 'ARGUMENTS'],
          rows,
          'No call is waiting for approval.',
        ),
      )
    },
  )

  act(
    command(approvals, 'show <id>', 'show the full request that a call would send'),
    async ({ workspace, args: [id = ''], report }) => {
      const approval = await showApproval(workspace, commandLineContext(), id)
      report(approval, () => detailsText(approval))
    },
  )

  for (const { verb, state, description } of ANSWERS) {
    const answer = command(approvals, `${verb} <id>`, description).option(
      '--reason <text>',
      'a message for the model',
    )
    act<{ reason?: string }>(answer, async ({ workspace, args: [id = ''], options: { reason }, report }) => {
      const approval = await answerApproval(workspace, commandLineContext(), id, state, { reason })
      report(approval, () => detailsText(approval))
    })
  }
}
