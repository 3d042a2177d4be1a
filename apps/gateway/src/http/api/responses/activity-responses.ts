import { z } from 'zod'
import { OUTCOMES } from '../../../operations/usage.ts'
import { component, integer, text, time } from './fields.ts'

const call = component('Call', 'An entry of the call log', {
  at: time('When the call started'),
  requestId: text(),
  key: text('The name of the key or person that made the call'),
  keyId: text('The ID of that key or person'),
  client: text("The client's name"),
  view: text('The route that the client used'),
  family: text(),
  tool: text(),
  method: text('The HTTP method of the request to the source').nullable(),
  path: text('The path of that request, without the query and with secrets redacted').nullable(),
  outcome: z.enum(OUTCOMES),
  status: integer("The HTTP status of the source's response").nullable(),
  reason: text('Why the call did not succeed').nullable(),
  rule: text('The rule that applied').nullable(),
  approver: text('Who approved the call').nullable(),
  script: text('The start of the SHA-256 hash of the script that made the call').nullable(),
  durationMs: z.number(),
  bytes: integer('The size of the response'),
  arguments: text('The arguments as JSON text, if `--log-arguments` is on').nullable(),
})

const change = component('Change', 'An entry of the change log', {
  at: time(),
  actor: text('Who made the change'),
  action: text('The kind of change'),
  subject: text('What was changed'),
})

const usage = component('Usage', 'The call totals of one key, family or tool', {
  name: text(),
  calls: integer(),
  successes: integer(),
  failures: integer(),
  bytes: integer('The total size of the responses'),
  averageMs: z.number().describe('The average duration of a call, in milliseconds'),
})

const lesson = component('Lesson', 'Search words that led a caller to a tool', {
  tool: text(),
  words: text(),
  key: text('The key or person that searched'),
  at: time(),
})

export const ACTIVITY_RESPONSES = {
  sumUsage: z.object({ usage: z.array(usage) }),
  usageOverTime: z.object({
    stepMs: integer('The length of each period, in milliseconds'),
    points: z
      .array(z.object({ at: time('The start of the period'), calls: integer(), failures: integer() }))
      .describe('Only the periods that had calls'),
  }),
  listCalls: z.object({ calls: z.array(call) }),
  listChanges: z.object({ changes: z.array(change) }),
  exportCalls: z.array(call),
  exportChanges: z.array(change),

  listLessons: z.object({ lessons: z.array(lesson) }),
  forgetLessons: z.object({ forgotten: integer('The number of deleted lessons') }),
}
