/** Listing, reading and answering the calls that wait for a person. */

import { type JsonObject, parseExact, ToolprismError } from '@toolprism/catalog'
import type {
  ApprovalAnswer,
  ApprovalRecord,
  ApprovalState,
  ListedApproval,
  Store,
} from '@toolprism/catalog/store'
import { z } from 'zod'
import { PERSON_PREFIX, principalLabel } from '../auth/principal.ts'
import { approverOf } from '../calls/approvals/approvals.ts'
import { parseInput } from '../config/parse-input.ts'
import type { RequestContext } from '../request-context.ts'
import { inTransaction, logChange, type Workspace } from '../workspace.ts'

const MAX_REASON_LENGTH = 1000

export const answerSchema = z.strictObject({
  reason: z.string().max(MAX_REASON_LENGTH).optional().describe('A message for the model'),
})

type Reader = Pick<RequestContext, 'caller' | 'hasApprovalToken'>

export interface ApprovalSummary {
  id: string
  caller: string
  /** For people to read: a person's name and email address, or else the same as `caller`. */
  callerLabel: string
  tool: string
  /** With secrets hidden. */
  arguments: JsonObject
  rule: string
  adminOnly: boolean
  createdAt: string
  expiresAt: string
}

export interface ApprovalDetails extends ApprovalSummary {
  state: ApprovalState
  /** The whole request or script as plain text, with secrets hidden and invisible characters written out. */
  request: string
  approver: string | null
  reason: string | null
  /** Why the reader may not answer it. Null if they may. */
  refusal: string | null
}

async function summaryOf({ people }: Store, approval: ListedApproval): Promise<ApprovalSummary> {
  const { id, principalId, caller, tool, rule } = approval
  const person = principalId.startsWith(PERSON_PREFIX) ? await people.byId(principalId) : undefined
  return {
    id,
    caller,
    callerLabel: person?.profile.label ?? caller,
    tool,
    arguments: parseExact<JsonObject>(approval.arguments),
    rule,
    adminOnly: approval.adminOnly === 1,
    createdAt: new Date(approval.createdAt).toISOString(),
    expiresAt: new Date(approval.expiresAt).toISOString(),
  }
}

/** The waiting ones, oldest first. Only an admin sees those of others. */
export async function listApprovals({ store }: Workspace, { caller }: Reader): Promise<ApprovalSummary[]> {
  const waiting = await store.approvals.waiting(caller.admin ? undefined : caller.principal.id)
  return Promise.all(waiting.map((approval) => summaryOf(store, approval)))
}

export async function showApproval(
  workspace: Workspace,
  reader: Reader,
  id: string,
): Promise<ApprovalDetails> {
  const approval = await approvalWithId(workspace, reader, id)
  const { state, reason } = approval
  const approver = await approverOf(approval, workspace)
  const request = reader.caller.admin ? approval.request : approval.requestForCaller
  const summary = await summaryOf(workspace.store, approval)
  return { ...summary, state, request, approver, reason, refusal: refusalOf(approval, reader) }
}

export async function answerApproval(
  workspace: Workspace,
  reader: Reader,
  id: string,
  state: ApprovalAnswer['state'],
  input: z.input<typeof answerSchema>,
): Promise<ApprovalDetails> {
  const { reason = null } = parseInput(answerSchema, input)
  const approval = await approvalWithId(workspace, reader, id)
  const refusal = refusalOf(approval, reader)
  if (refusal) throw new ToolprismError('forbidden', refusal)
  const isRecorded = await recordAnswer(workspace, approval, {
    state,
    approver: principalLabel(reader.caller.principal),
    reason,
  })
  const details = await showApproval(workspace, reader, id)
  if (isRecorded) return details
  const answer = details.state === 'approved' || details.state === 'spent' ? 'approved' : 'denied'
  throw new ToolprismError('conflict', `${details.approver} has ${answer} this call already.`)
}

/** False unless the approval was waiting. It does not check who answers. */
export function recordAnswer(
  workspace: Workspace,
  approval: ApprovalRecord,
  answer: ApprovalAnswer,
): Promise<boolean> {
  const text = (answer.reason ?? '').slice(0, MAX_REASON_LENGTH)
  const reason =
    text
      .replace(/(?!\n)\p{Cc}/gu, ' ')
      .trim()
      .toWellFormed() || null
  const action = answer.state === 'approved' ? 'approval.approve' : 'approval.deny'
  return inTransaction(workspace, async (inside) => {
    const isRecorded = await inside.store.approvals.answer(approval, { ...answer, reason })
    if (isRecorded) await logChange(inside, action, `${approval.tool} for ${approval.caller}`)
    return isRecorded
  })
}

async function approvalWithId({ store }: Workspace, { caller }: Reader, id: string): Promise<ApprovalRecord> {
  const approval = /^\w+$/.test(id) ? await store.approvals.byId(id) : undefined
  if (approval && (caller.admin || approval.principalId === caller.principal.id)) return approval
  const cause = caller.admin
    ? 'It may have expired, or its key has ended.'
    : 'It may have expired, or need an admin key.'
  throw new ToolprismError('not_found', `There is no such approval. ${cause}`)
}

/** A local user has no key to tell the agent from the person, and can change the rules anyway. */
function refusalOf(approval: ApprovalRecord, { caller, hasApprovalToken }: Reader): string | null {
  const { id, kind } = caller.principal
  if (kind === 'local' || id !== approval.principalId) return null
  if (kind === 'key')
    return 'The key that made a call cannot answer it. Use an admin key that the agent does not have, or the command line.'
  if (caller.admin) return null
  if (approval.adminOnly) return 'Only an admin can answer this call.'
  if (hasApprovalToken) return null
  return 'Your agent could have this token too. Sign in to the console at your provider, use a token of the OAuth client that --approval-client names, or ask an admin.'
}
