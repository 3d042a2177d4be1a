import { ruleSchema } from '@toolprism/catalog'
import { z } from 'zod'
import { anyObject, component, flag, integer, text, texts, time } from './fields.ts'

const key = component('Key', 'A key, without its token', {
  id: text('A later key with the same name gets a different ID. The ID is not a secret'),
  name: text(),
  status: z.enum(['active', 'expired', 'revoked']),
  admin: flag("Whether the key may use the management API and the console's admin pages"),
  families: texts('The families and groups that the key is limited to. Empty if it has no such limit'),
  view: text('The saved view that the key is limited to').nullable(),
  readOnly: flag('Whether the key is limited to read-only tools'),
  rate: text("The key's own rate limit, such as 100/min").nullable(),
  createdAt: time(),
  expiresAt: time().nullable(),
  revokedAt: time().nullable(),
})

const callerLabel = text("The person's name and email address, or the key's name")

const grant = component('Grant', 'An MCP client that signed in with OAuth', {
  id: text(),
  caller: text('The key or person that approved the client'),
  callerLabel,
  client: text('The name that the client gave'),
  publishedBy: text(
    "The host of the client's metadata document. Null if the client registered itself",
  ).nullable(),
  sentTo: text('The host or app scheme that received the authorization code'),
  route: text('The route that the client may use. /mcp means every route'),
  createdAt: time(),
  refreshedAt: time(),
  expiresAt: time('When the grant expires, unless the client refreshes its token'),
})

const person = component('Person', 'A person who has used company sign-in', {
  name: text('oidc:SUBJECT, as in the call log'),
  label: text('The name or email address, for display only'),
  status: z
    .enum(['active', 'ended', 'revoked'])
    .describe('An `ended` person can sign in again. A `revoked` person cannot'),
  groups: texts(),
  hasOmittedGroups: flag('Whether the provider left the groups out of its token'),
  isRechecked: flag('Whether the gateway has a refresh token to check the account with the provider'),
  signedInAt: time(),
  confirmedAt: time('When the provider last confirmed the account').nullable(),
})

const rule = component('Rule', 'A rule that allows, denies or requires approval for calls', {
  id: text('Stays the same when the rule moves, and changes when the rule is edited'),
  position: integer('Starts at 1'),
  ...ruleSchema.shape,
  text: text('The rule, in words'),
  warnings: texts('Warnings about tools, arguments and callers that the rule names but that do not exist'),
})

const approval = component('Approval', 'A call that needs approval', {
  id: text(),
  caller: text('The key or person that made the call'),
  callerLabel,
  tool: text(),
  arguments: anyObject('The arguments, with secrets redacted'),
  rule: text('The rule that requires the approval'),
  adminOnly: flag('Whether only an admin may approve the call'),
  createdAt: time(),
  expiresAt: time(),
})

const approvalDetails = component(
  'ApprovalDetails',
  'A call that needs approval, with its request and decision',
  {
    ...approval.shape,
    state: z
      .enum(['waiting', 'approved', 'denied', 'spent', 'declined'])
      .describe('After `spent` or `declined`, the same call needs a new approval'),
    request: text('The full request or script as text, with secrets redacted'),
    approver: text('Who approved or denied the call').nullable(),
    reason: text("The approver's message").nullable(),
    refusal: text('Why you may not approve or deny the call. Null if you may').nullable(),
  },
)

export const ACCESS_RESPONSES = {
  listKeys: z.object({ keys: z.array(key) }),
  createKey: key.extend({ key: text('The secret token. It cannot be shown again'), warnings: texts() }),
  updateKey: key.extend({ warnings: texts() }),
  revokeKey: z.object({ revoked: text("The key's name"), warnings: texts().optional() }),

  listGrants: z.object({ grants: z.array(grant) }),
  revokeGrant: z.object({ revoked: text("The grant's ID") }),

  listPeople: z.object({ people: z.array(person) }),
  revokePerson: z.object({ revoked: text("The person's name") }),
  allowPerson: z.object({ allowed: text("The person's name") }),

  listRules: z.object({ rules: z.array(rule) }),
  checkRules: z.object({
    effect: ruleSchema.shape.effect,
    approver: ruleSchema.shape.approver,
    rule: text('The rule that applies, as the call log names it. Null if no rule applies').nullable(),
    position: integer("The rule's position").nullable(),
    reason: text('The result, in words'),
  }),

  listApprovals: z.object({ approvals: z.array(approval) }),
  showApproval: approvalDetails,
  approveCall: approvalDetails,
  denyCall: approvalDetails,
}
