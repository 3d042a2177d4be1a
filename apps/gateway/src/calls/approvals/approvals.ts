/** Lets a call pass once a person has approved it. All state is in the database, so any replica can go on. */

import { randomBytes } from 'node:crypto'
import { describeError, formatSize, jsonBytes, stringifyExact, ToolprismError } from '@toolprism/catalog'
import { type ApprovalRecord, BY_FORM } from '@toolprism/catalog/store'
import { KeyLabels } from '../../auth/key-labels.ts'
import type { Log } from '../../config/log.ts'
import type { RequestContext } from '../../request-context.ts'
import { isLoopback } from '../../upstream/address-guard.ts'
import type { ServingThread } from '../../workers/serving-thread.ts'
import type { Workspace } from '../../workspace.ts'
import type { CheckedCall } from '../call.ts'
import { DeniedError } from '../denied.ts'
import { ApprovalNeededError, waitingError } from './approval-needed.ts'
import { callFingerprint, destinationOf, fingerprintOf } from './fingerprint.ts'
import { shownCall } from './shown-request.ts'
import { type Shown, withInvisiblesShown } from './shown-text.ts'
import { Webhook } from './webhook.ts'

/** What a person is asked to allow. */
export interface Question {
  tool: string
  /** Of all that the answer depends on, apart from who asks and who may answer. */
  fingerprint: string
  rule: string | undefined
  adminOnly: boolean
  /** Called only for a new approval, since hiding secrets takes time. */
  show(): Shown
}

/** An approval that has been spent on this call. */
export interface Permit {
  approver: string | null
  /** What the approver said, for the model. */
  note?: string | undefined
  /** For when nothing was sent. If it fails, the approval stays spent. */
  giveBack(): Promise<void>
}

export class RefusedError extends DeniedError {
  constructor(
    readonly approval: ApprovalRecord,
    approver: string | null,
  ) {
    const { reason } = approval
    const why = reason ? ` Their reason: ${reason}` : ''
    super('forbidden', `Nothing was sent: ${approver} denied this call. Do not try it in another way.${why}`)
  }
}

/** A key is stored with the start of its id, which is shown only if another key has had its name. */
export async function approverOf({ approver }: ApprovalRecord, workspace: Workspace): Promise<string | null> {
  return approver && (await KeyLabels.read(workspace)).shortest(approver)
}

export function newFormSecret(): string {
  return randomBytes(18).toString('base64url')
}

export class Approvals {
  private readonly webhook: Webhook | undefined

  constructor(
    private readonly workspace: Workspace,
    private readonly thread: ServingThread,
    private readonly log: Log,
  ) {
    const { approvalWebhook } = workspace.settings
    this.webhook = approvalWebhook ? new Webhook(approvalWebhook, workspace, log) : undefined
  }

  /** For a call that the rules say must ask. Throws unless it is approved. */
  async permitCall(call: CheckedCall): Promise<Permit> {
    const { context, decision, tool } = call
    if (context.script) return permitInScript(call)
    const { maxApproval } = this.workspace.settings
    if (jsonBytes(call.arguments) > maxApproval) {
      const limit = `${formatSize(maxApproval)} of arguments (--max-approval)`
      throw new ToolprismError('too_large', `Nothing was sent. A call that needs approval may have ${limit}.`)
    }
    return this.permit(context, {
      tool: tool.name,
      fingerprint: callFingerprint(call),
      rule: decision.rule,
      adminOnly: decision.approver === 'admin',
      show: () => shownCall(call),
    })
  }

  /** Spends the question's approval. Throws if it is denied or waits, and makes one if there is none. */
  async permit(context: RequestContext, given: Question): Promise<Permit> {
    const { approvals } = this.workspace.store
    // A token that can approve must not approve its own call.
    const adminOnly = given.adminOnly || context.hasApprovalToken === true
    const fingerprint = fingerprintOf([context.caller.principal.id, adminOnly, given.fingerprint])
    for (;;) {
      const approval =
        (await approvals.openFor(fingerprint)) ??
        (await this.ask(context, { ...given, adminOnly, fingerprint }))
      if (approval.state === 'waiting')
        throw waitingError(approval, this.linkTo(approval, context.baseUrl), context)
      if (approval.state === 'denied') {
        // A user who declines in their client may change their mind in the next sentence.
        if (approval.approver?.endsWith(BY_FORM)) await approvals.closeDenial(approval.id)
        throw new RefusedError(approval, await approverOf(approval, this.workspace))
      }
      const permit = await this.permitOf(approval)
      if (await approvals.spend(approval.id)) return permit
    }
  }

  async close(): Promise<void> {
    await this.webhook?.close()
  }

  private async ask({ caller, baseUrl }: RequestContext, question: Question): Promise<ApprovalRecord> {
    const { store, settings, clock } = this.workspace
    const shown = await this.thread.run(caller.principal.id, () => question.show())
    const now = clock.now()
    const id = randomBytes(10).toString('hex')
    const approval = await store.approvals.add(
      {
        id,
        principalId: caller.principal.id,
        caller: withInvisiblesShown(caller.principal.name),
        fingerprint: question.fingerprint,
        tool: question.tool,
        arguments: stringifyExact(shown.arguments),
        request: withInvisiblesShown(shown.request),
        requestForCaller: withInvisiblesShown(shown.requestForCaller),
        rule: question.rule ?? 'a rule',
        adminOnly: Number(question.adminOnly),
        form: newFormSecret(),
        state: 'waiting',
        approver: null,
        reason: null,
        createdAt: now,
        expiresAt: now + settings.approvalTime,
      },
      settings.maxApprovals,
    )
    if (!approval) {
      const problem = `this call needs approval, and ${settings.maxApprovals} of your calls have unused approvals already (--max-approvals).`
      throw new ToolprismError(
        'rate_limited',
        `Nothing was sent: ${problem} Have those answered and repeat them first.`,
      )
    }
    // The caller chose the Host header, so only a link to the reader's own machine is passed on.
    const isLocal = baseUrl !== undefined && URL.canParse(baseUrl) && isLoopback(new URL(baseUrl).hostname)
    if (approval.id === id)
      this.webhook?.announce(approval, this.linkTo(approval, isLocal ? new URL(baseUrl).origin : undefined))
    return approval
  }

  private linkTo({ id }: ApprovalRecord, baseUrl: string | undefined): string | undefined {
    const base = this.workspace.settings.publicUrl ?? baseUrl
    return base && `${base}/#/approvals/${id}`
  }

  private async permitOf(approval: ApprovalRecord): Promise<Permit> {
    const { approver, reason } = approval
    return {
      approver,
      note: reason
        ? `${await approverOf(approval, this.workspace)} approved this, and said: ${reason}`
        : undefined,
      giveBack: () =>
        this.workspace.store.approvals
          .giveBack(approval)
          .catch((error) => this.log.warn({ cause: describeError(error) }, 'an unused approval stays spent')),
    }
  }
}

/** A script is approved before it runs. Its calls never wait. */
function permitInScript({ context, tool, decision, source, callable }: CheckedCall): Permit {
  const approval = context.scriptApproval
  const isCovered =
    approval?.destinations.get(tool.name) === destinationOf(source, callable) &&
    (approval.adminOnly || decision.approver !== 'admin')
  if (isCovered) return { approver: approval.approver, giveBack: async () => {} }
  const advice = `Call it outside a script, or run the script again with "${tool.name}" in writes.`
  throw new ApprovalNeededError(
    `Nothing was sent: this call needs approval (${decision.rule}), and the script has none for it. ${advice}`,
  )
}
