/** Rules say which calls may run. The first that matches decides. */
import { z } from 'zod'

const pattern = z.string().trim().min(1).max(200)
const caller = pattern.regex(/^[^*]*$/, 'takes no *. Name each caller, or leave "who" out for everyone')
/** An empty one, as from a variable without a value, would make a deny rule that denies nothing. */
const value = z.string().min(1, 'may not be empty').max(2000)
const MAX_RULES = 5000

function listOf(text: z.ZodString): z.ZodArray<z.ZodString> {
  return z.array(text).min(1).max(500)
}

export const ruleSchema = z
  .strictObject({
    who: listOf(caller).optional().describe('Key names, person:ID or group:NAME. By default, everyone'),
    tools: listOf(pattern).optional().describe('Patterns for tools. By default, every tool'),
    when: z
      .record(
        z.string().min(1).max(200),
        z.union([value, listOf(value)], 'must be a text, or a list of texts'),
      )
      .optional()
      .describe('For each argument, one or more patterns for its value'),
    effect: z
      .enum(['allow', 'deny', 'ask'], 'must be allow, deny or ask')
      .describe('What happens to a matching call; ask requires approval'),
    approver: z.literal('admin').optional().describe('For ask: only an admin may approve'),
  })
  .refine(({ effect, approver }) => !approver || effect === 'ask', {
    path: ['approver'],
    error: 'goes only with the effect ask',
  })
export type Rule = z.infer<typeof ruleSchema>

export const rulesSchema = z
  .array(ruleSchema, 'must be a list, with "- " before each rule')
  .max(MAX_RULES, `may have at most ${MAX_RULES} rules. One rule can name many callers, tools and values`)

/** What the rules say of one call. */
export interface Decision extends Pick<Rule, 'effect' | 'approver'> {
  /** How messages and the call log name what decided. Undefined if no rule matched. */
  rule?: string
}
