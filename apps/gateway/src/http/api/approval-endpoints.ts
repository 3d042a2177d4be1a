import { answerApproval, answerSchema, listApprovals, showApproval } from '../../operations/approvals.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

/** The console has these too, for callers who are no admins. Each operation checks who asks. */
export const APPROVAL_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listApprovals',
    method: 'GET',
    path: '/approvals',
    summary: 'List the calls that are waiting for approval',
    command: 'approvals list',
    run: async ({ workspace, context }) => ({ approvals: await listApprovals(workspace, context) }),
  }),
  documented({
    id: 'showApproval',
    method: 'GET',
    path: '/approvals/{name}',
    summary: 'Get an approval, with the request that the call would send',
    command: 'approvals show',
    run: ({ workspace, context, name }) => showApproval(workspace, context, name),
  }),
  documented({
    id: 'approveCall',
    method: 'POST',
    path: '/approvals/{name}/approve',
    summary: 'Approve a waiting call, so that it runs once when the client retries it',
    command: 'approvals approve',
    input: answerSchema,
    run: ({ workspace, context, name, input }) => answerApproval(workspace, context, name, 'approved', input),
  }),
  documented({
    id: 'denyCall',
    method: 'POST',
    path: '/approvals/{name}/deny',
    summary: 'Deny a waiting call',
    command: 'approvals deny',
    input: answerSchema,
    run: ({ workspace, context, name, input }) => answerApproval(workspace, context, name, 'denied', input),
  }),
]
