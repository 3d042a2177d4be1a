/** Says what would become of a call. Nothing is sent, counted or logged. */

import { type Catalog, type Decision, isObject, ruleText, ToolprismError } from '@toolprism/catalog'
import type { KeyRecord } from '@toolprism/catalog/store'
import { Selection, scopesOf, toolNamed } from '@toolprism/views'
import { z } from 'zod'
import { keyStatus } from '../auth/key-status.ts'
import { type Caller, keyPrincipal, personPrincipal } from '../auth/principal.ts'
import { keyNamed } from '../auth/principal-names.ts'
import { ruleNamesOf } from '../auth/rule-names.ts'
import { decideCall } from '../calls/decide-call.ts'
import type { Gateway } from '../gateway.ts'
import type { RequestContext } from '../request-context.ts'
import type { Workspace } from '../workspace.ts'

export const ruleCheckSchema = z
  .strictObject({
    tool: z.string().min(1).max(200).describe("The tool's name"),
    arguments: z
      .union([z.record(z.string(), z.unknown()), z.string()])
      .optional()
      .describe('The arguments, as an object or as JSON text'),
    key: z.string().optional().describe('Check as this key. By default, the key of this request'),
    person: z.string().min(1).optional().describe('Check as the person with this ID'),
    groups: z.array(z.string().min(1)).max(500).optional().describe('Check as a person in these groups'),
  })
  .refine(
    ({ key, person, groups }) => key === undefined || !(person || groups),
    'Give a key or a person, not both',
  )
type RuleQuestion = z.infer<typeof ruleCheckSchema>

export interface RuleCheck extends Pick<Decision, 'effect' | 'approver'> {
  /** What decides, as the call log names it. Null if no rule does. */
  rule: string | null
  /** That rule's number. */
  position: number | null
  reason: string
}

/** The last sentence of each `reason`. */
export const OUTCOMES = {
  allow: 'The call would run.',
  deny: 'The call would be refused.',
  ask: 'The call would wait for approval.',
}

export async function checkRules(
  gateway: Gateway,
  asking: RequestContext,
  question: RuleQuestion,
): Promise<RuleCheck> {
  await gateway.catchUp()
  const { workspace } = gateway
  const key = question.key === undefined ? undefined : await keyNamed(workspace, question.key)
  const caller = key ? keyCaller(key) : (personCaller(workspace, question) ?? asking.caller)
  const { plan, host } = await gateway.view({ ...asking, caller })
  const { catalog } = plan.selection
  const tool = toolNamed(Selection.of(catalog, []), question.tool)
  if (key && keyStatus(key, workspace.clock.now()) === 'expired')
    return refusedBeforeRules(`The key ${key.name} has expired`)
  if (!Selection.of(catalog, scopesOf(catalog, caller)).tool(tool.name))
    return refusedBeforeRules(`${tool.name} is outside the scope of ${caller.principal.name}`)

  const given =
    typeof question.arguments === 'string'
      ? await host.parseJson(question.arguments)
      : (question.arguments ?? {})
  if (!isObject(given)) throw new ToolprismError('invalid', 'The arguments must be a JSON object.')
  const decision = await decideCall(
    catalog,
    ruleNamesOf(caller),
    { tool, arguments: given },
    workspace.settings,
  )
  return explained(decision, catalog)
}

function explained(decision: Decision, { manifest }: Catalog): RuleCheck {
  const answer = (position: number | null, cause: string): RuleCheck => ({
    ...decision,
    rule: decision.rule ?? null,
    position,
    reason: `${cause} ${OUTCOMES[decision.effect]}`,
  })
  if (!decision.rule) return answer(null, 'No rule matches.')
  const position = Number(/^rule (\d+)$/.exec(decision.rule)?.[1])
  const rule = manifest.rules?.[position - 1]
  if (!rule) return answer(null, `${decision.rule} decides.`)
  return answer(position, `Rule ${position} decides: ${ruleText(rule)}.`)
}

function refusedBeforeRules(cause: string): RuleCheck {
  const reason = `${cause}, so no rule is looked at. ${OUTCOMES.deny}`
  return { effect: 'deny', rule: null, position: null, reason }
}

function keyCaller(key: KeyRecord): Caller {
  const { admin, scope, view } = key
  return { principal: keyPrincipal(key), admin, scope, view }
}

/** A person's scope comes with their token, so here they have every tool. */
function personCaller({ settings }: Workspace, { person, groups }: RuleQuestion): Caller | undefined {
  if (!person && !groups) return undefined
  return {
    principal: personPrincipal(settings.oidcIssuer ?? '', person ?? ''),
    admin: false,
    scope: {},
    groups: groups ?? [],
  }
}
