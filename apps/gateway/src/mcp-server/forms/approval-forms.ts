/**
 * Asks a client's user to approve a call. A form carries a secret of its approval, and an answer changes only that
 * row. So an answer may reach any replica, counts once, and cannot be moved to other arguments.
 */

import type { CallToolResult, InputRequiredResult } from '@modelcontextprotocol/server'
import { asObject, asString, isText, type Signal } from '@toolprism/catalog'
import { type ApprovalRecord, type ApprovalStanding, BY_FORM } from '@toolprism/catalog/store'
import { keyPrincipal, principalLabel } from '../../auth/principal.ts'
import { approvalForForm } from '../../calls/approvals/approval-needed.ts'
import { newFormSecret } from '../../calls/approvals/approvals.ts'
import { recordAnswer } from '../../operations/approvals.ts'
import type { Workspace } from '../../workspace.ts'
import { type FormCall, pollUntil, showOnStream } from './form-call.ts'

const MAX_SHOWN_LENGTH = 4000
const FORM_NAME = 'approval'

/** Some clients accept a form without fields by themselves, so this one has a box that must be ticked. */
const FIELDS = {
  type: 'object' as const,
  properties: {
    approve: { type: 'boolean' as const, title: 'Approve this call' },
    reason: { type: 'string' as const, title: 'A note for the agent (optional)' },
  },
  required: ['approve'],
}

interface ApprovableCall extends FormCall {
  signal: Signal
  run(): Promise<CallToolResult>
  /** Makes the call again, by the rules as they are then. */
  repeat(): Promise<CallToolResult>
}

export class ApprovalForms {
  /** The approvals whose 2025 form is open here. One form for each bounds the calls that wait. */
  private readonly shown = new Set<string>()
  private isClosed = false

  constructor(private readonly workspace: Workspace) {}

  call(call: ApprovableCall): Promise<CallToolResult | InputRequiredResult> {
    return call.request.isInRounds ? this.callInRounds(call) : this.callWithStream(call)
  }

  /** For when no answer can arrive any more. Each call that waits for a form ends, and says where to approve it. */
  close(): void {
    this.isClosed = true
  }

  /** 2026: the form is the result, and the client repeats the call with its answer. */
  private async callInRounds(call: ApprovableCall): Promise<CallToolResult | InputRequiredResult> {
    const { request, principalId, run } = call
    const secret = request.requestState
    const answered = isText(secret)
      ? await this.record(secret, request.inputResponses?.[FORM_NAME], principalId)
      : undefined
    const result = await run()
    const approval = approvalForForm(result)
    if (!approval || approval.id === answered?.id || !call.request.modes.includes('form')) return result
    return {
      resultType: 'input_required',
      inputRequests: { [FORM_NAME]: formOf(approval) },
      requestState: approval.form,
    }
  }

  /** 2025: the form is a request on the call's stream. The SDK would expect the answer on this replica. */
  private async callWithStream(call: ApprovableCall): Promise<CallToolResult> {
    const { signal, run, repeat } = call
    const result = await run()
    const approval = approvalForForm(result)
    if (!approval || !call.request.modes.includes('form')) return result
    if (this.isClosed || this.shown.has(approval.id)) return result

    const show = async (): Promise<ApprovalStanding | undefined> => {
      const withdraw = await showOnStream(call, 'approval', approval.form, formOf(approval).params)
      const standing = await this.waitForAnswer(approval, signal)
      const hasReplied = standing && (standing.form !== approval.form || standing.approver?.endsWith(BY_FORM))
      if (!hasReplied) await withdraw()
      return standing
    }
    this.shown.add(approval.id)
    const latest = await show().finally(() => this.shown.delete(approval.id))
    return latest && latest.state !== 'waiting' && !signal.aborted ? repeat() : result
  }

  private waitForAnswer({ id, form }: ApprovalRecord, signal: Signal): Promise<ApprovalStanding | undefined> {
    const { store, settings, clock } = this.workspace
    const deadline = clock.monotonic.now() + settings.formTime
    return pollUntil(
      () => store.approvals.standingOf(id),
      (latest) => {
        const isShown = latest?.state === 'waiting' && latest.form === form
        return !isShown || signal.aborted || this.isClosed || clock.monotonic.now() >= deadline
      },
    )
  }

  /** Anything but a clear yes or no leaves the approval waiting. Returns the approval that the secret belongs to. */
  async record(secret: string, response: unknown, principalId: string): Promise<ApprovalRecord | undefined> {
    const { approvals, keys } = this.workspace.store
    const approval = /^[\w-]{1,64}$/.test(secret) ? await approvals.byForm(secret) : undefined
    if (approval?.principalId !== principalId || approval.adminOnly) return undefined
    const { action, content } = asObject(response)
    const { approve, reason } = asObject(content)
    if (action === 'decline' || (action === 'accept' && typeof approve === 'boolean')) {
      const state = action === 'accept' && approve ? 'approved' : 'denied'
      const key = await keys.byId(principalId)
      const approver = (key ? principalLabel(keyPrincipal(key)) : approval.caller) + BY_FORM
      await recordAnswer({ ...this.workspace, actor: approver }, approval, {
        state,
        approver,
        reason: asString(reason),
      })
    } else {
      await approvals.replaceForm(approval.id, newFormSecret())
    }
    return approval
  }
}

function formOf({ id, tool, rule, requestForCaller: request }: ApprovalRecord) {
  const isCut = request.length > MAX_SHOWN_LENGTH
  const lines = [
    `Toolprism: ${tool} needs your approval (${rule}).`,
    isCut &&
      `CUT: this shows only ${MAX_SHOWN_LENGTH} of ${request.length} characters. An admin can read all of approval ${id}.`,
    `\n${request.slice(0, MAX_SHOWN_LENGTH).toWellFormed()}${isCut ? '\n[cut]' : ''}`,
  ]
  const message = lines.filter(Boolean).join('\n')
  return {
    method: 'elicitation/create' as const,
    params: { mode: 'form' as const, message, requestedSchema: FIELDS },
  }
}
