import { hostname } from 'node:os'
import { digest } from '@toolprism/catalog'
import { Option } from 'commander'
import type { HostEnvironment } from '../../config/host-access.ts'
import { decideChange, nothingWaits, showChange, type Verdict } from '../../operations/review/review.ts'
import { reportChanges } from '../change-output.ts'
import { act, type CliCommand, command, type Invocation } from '../command.ts'
import { reviewText } from '../review-output.ts'

interface ReviewFlags {
  accept?: boolean
  reject?: boolean
  id?: string
}

export function addReviewCommand(program: CliCommand): void {
  const reviewing = command(program, 'review <source>', "show, accept or reject a source's waiting change", [
    'history',
  ])
    .option('--accept', 'accept and publish the change')
    .addOption(
      new Option('--reject', 'keep the current tools, and do not offer this change again').conflicts(
        'accept',
      ),
    )
    .option('--id <id>', 'fail unless the waiting change has this ID (default: the change that you saw last)')

  act<ReviewFlags>(reviewing, (invocation) => {
    const { accept, reject } = invocation.options
    const columns = program.output.isTerminal ? program.runtime.stdout.columns : undefined
    const memo = shownMemo(invocation.args[0] ?? '', program.runtime.host)
    if (!accept && !reject) return show(invocation, memo, columns)
    return decide(invocation, accept ? 'accept' : 'reject', memo, columns)
  })
}

/** A decision without `--id` is about the change that was shown last to this user, whatever other admins have seen since. */
function shownMemo(source: string, { home }: HostEnvironment): string {
  return `change of ${source} that was shown to ${digest(`${hostname()} ${home}`, 12)}`
}

async function show(
  invocation: Invocation<ReviewFlags>,
  memo: string,
  columns: number | undefined,
): Promise<void> {
  const { workspace, args, report } = invocation
  const [name = ''] = args
  const review = await showChange(workspace, name)
  if (review) await workspace.store.database.set(memo, review.id)
  report({ waiting: review ?? null }, () => {
    if (!review) return nothingWaits(name).message
    const commandFor = (verdict: Verdict): string => `toolprism review ${name} --${verdict} --id ${review.id}`
    const rejecting = review.isRejected ? '' : `\nTo reject it:  ${commandFor('reject')}`
    return `${reviewText(review, columns)}\n\nTo publish it: ${commandFor('accept')}${rejecting}`
  })
}

async function decide(
  invocation: Invocation<ReviewFlags>,
  verdict: Verdict,
  memo: string,
  columns: number | undefined,
): Promise<void> {
  const { workspace, args, options, output } = invocation
  const [name = ''] = args
  const { database } = workspace.store
  let id = options.id ?? (await database.get(memo))
  if (id === undefined) {
    // Nothing was shown, so at least the output says what was decided on.
    const review = await showChange(workspace, name)
    if (!review) throw nothingWaits(name)
    output.note(`${reviewText(review, columns)}\n`)
    id = review.id
  }
  const report = await decideChange(workspace, name, verdict, id)
  await database.delete(memo)
  reportChanges(invocation, report)
}
