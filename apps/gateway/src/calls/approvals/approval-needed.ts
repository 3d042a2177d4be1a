/** The end of a call that waits for a person, as an error and as a result. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { ToolprismError } from '@toolprism/catalog'
import type { ApprovalRecord } from '@toolprism/catalog/store'
import { errorResult } from '@toolprism/views'
import type { RequestContext } from '../../request-context.ts'
import { rememberLink } from '../consent/consent-advice.ts'

/** Not in the result itself, where an upstream could forge it and a model could read the form's secret. */
const awaited = new WeakMap<CallToolResult, ApprovalRecord>()

export class ApprovalNeededError extends ToolprismError {
  /** There is no approval for a call inside a script, which cannot wait. */
  constructor(
    message: string,
    readonly approval?: ApprovalRecord,
  ) {
    super('forbidden', message)
  }
}

/** Like `errorResult`. It remembers the approval or the link, so that an MCP client can be asked for it. */
export function failureResult(error: unknown): CallToolResult {
  const result = errorResult(error)
  if (error instanceof ApprovalNeededError && error.approval) awaited.set(result, error.approval)
  rememberLink(result, error)
  return result
}

/** The approval that a result waits for, if the caller's own user may give it. */
export function approvalForForm(result: CallToolResult): ApprovalRecord | undefined {
  const approval = awaited.get(result)
  return approval?.adminOnly ? undefined : approval
}

export function waitingError(
  approval: ApprovalRecord,
  link: string | undefined,
  { isReadByPerson }: RequestContext,
): ApprovalNeededError {
  const { id, rule, adminOnly } = approval
  const where = link ? `at ${link}` : `with "toolprism approvals approve ${id}"`
  const problem = `Nothing was sent: this call needs ${adminOnly ? "an admin's approval" : 'approval'} (${rule}).`
  const mustApprove = `must approve it ${where}`
  // An agent with a shell reads this too, so it must not be told to approve its own call.
  const forPerson = [
    `${adminOnly ? 'An admin' : 'A person'} ${mustApprove}`,
    'Then run the same command again.',
  ]
  const forModel = [
    `Tell your user that ${adminOnly ? 'an admin' : 'a person'} ${mustApprove}`,
    'Do not approve it yourself. Afterwards, repeat the call with exactly the same arguments, and it runs once.',
  ]
  return new ApprovalNeededError([problem, ...(isReadByPerson ? forPerson : forModel)].join('\n'), approval)
}
