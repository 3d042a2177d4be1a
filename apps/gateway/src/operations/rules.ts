/**
 * Listing and changing the rules. A rule is named by its number or by its id. A number means the rule that had it when
 * the operation began, so a change never hits another rule because someone else was faster.
 */

import {
  type Catalog,
  type PreviewOptions,
  type Rule,
  ruleIds,
  ruleSchema,
  rulesSchema,
  ruleText,
  shorten,
  ToolprismError,
} from '@toolprism/catalog'
import { z } from 'zod'
import { parseInput } from '../config/parse-input.ts'
import { editCatalog } from '../edit-catalog.ts'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
import { type Expectation, requireAsExpected } from '../sources/changes/expectation.ts'
import { adviceOnRule } from '../sources/changes/rule-advice.ts'
import { refuseIdleRules, ruleWarnings } from '../sources/changes/rule-checks.ts'
import type { Workspace } from '../workspace.ts'

export interface RuleSummary extends Rule {
  /** From 1. */
  position: number
  /** It stays when the rule moves, and changes when the rule is edited. */
  id: string
  text: string
  /** Each ends a sentence that starts with the rule. */
  warnings: string[]
}

export const placeSchema = z.strictObject({
  position: z.int().positive().optional().describe("The rule's position, starting at 1"),
  before: z.string().optional().describe('Puts the rule before the rule with this ID or position'),
  after: z.string().optional().describe('Puts the rule after the rule with this ID or position'),
})
export type Place = z.infer<typeof placeSchema>

export interface RuleOptions extends PreviewOptions {
  expect?: Expectation
}

interface RuleEdit {
  /** The rule that is taken out of the list. */
  take?: string
  /** Gives what is put in, for what was taken. By default it goes where that was, or last. */
  put?(taken: Rule | undefined): Rule | undefined
  place?: Place
}

export async function listRules(workspace: Workspace): Promise<RuleSummary[]> {
  const catalog = await workspace.reader.latest()
  const { rules = [] } = catalog.manifest
  const ids = ruleIds(rules)
  const summaries = rules.map(
    (rule, index): RuleSummary => ({
      position: index + 1,
      id: ids[index] ?? '',
      ...rule,
      text: ruleText(rule),
      warnings: [],
    }),
  )
  for (const { position, problem } of await ruleWarnings(workspace, catalog))
    summaries[position - 1]?.warnings.push(problem)
  return summaries
}

export function addRule(
  workspace: Workspace,
  rule: unknown,
  place: Place,
  options: PreviewOptions,
): Promise<ChangeReport> {
  return editRules(workspace, 'add a rule', { put: () => parseInput(ruleSchema, rule), place }, options)
}

export function replaceRule(
  workspace: Workspace,
  name: string,
  rule: unknown,
  place: Place,
  options: RuleOptions,
): Promise<ChangeReport> {
  return editRules(
    workspace,
    'edit a rule',
    { take: name, put: () => parseInput(ruleSchema, rule), place },
    options,
  )
}

export async function moveRule(
  workspace: Workspace,
  name: string,
  place: Place,
  options: RuleOptions,
): Promise<ChangeReport> {
  if (countGiven(place) === 0)
    throw new ToolprismError(
      'invalid',
      'Say where the rule goes: a position, or before or after another rule.',
    )
  return editRules(workspace, 'move a rule', { take: name, put: (taken) => taken, place }, options)
}

export function removeRule(workspace: Workspace, name: string, options: RuleOptions): Promise<ChangeReport> {
  return editRules(workspace, 'remove a rule', { take: name }, options)
}

async function editRules(
  workspace: Workspace,
  summary: string,
  { take, put, place = {} }: RuleEdit,
  { dryRun, preview, expect }: RuleOptions,
): Promise<ChangeReport> {
  const { position, before, after } = parseInput(placeSchema, place)
  if (countGiven(place) > 1)
    throw new ToolprismError('invalid', 'Give only one of position, before and after.')
  const editor = await editCatalog(workspace, { dryRun, preview })
  const [takenId, besideId] = [take, before ?? after].map((name) =>
    name === undefined ? undefined : idOf(name, editor.base),
  )
  let placed = -1
  editor.edit((manifest) => {
    const rules = manifest.rules ?? []
    const ids = ruleIds(rules)
    const from = takenId ? indexOf(takenId, ids) : rules.length
    const beside = besideId ? indexOf(besideId, ids) + (after ? 1 : 0) : undefined
    const [taken] = rules.splice(from, 1)
    if (take) requireAsExpected('rule', take, { ...taken, id: takenId, position: from + 1 }, expect)
    const rule = put?.(taken)
    if (position !== undefined && position > rules.length + 1) throw pastTheEnd(rules.length + 1)
    if (rule && ruleIds([rule])[0] !== ruleIds(taken && [taken])[0]) refuseCopy(rule, ids)
    if (rule) {
      // Taking the rule out has moved up those after it.
      if (beside !== undefined) placed = beside > from ? beside - 1 : beside
      else placed = position === undefined ? from : position - 1
      rules.splice(placed, 0, rule)
    }
    manifest.rules = rules.length > 0 ? parseInput(rulesSchema, rules, 'rules') : undefined
  })
  editor.require(refuseIdleRules)
  const publication = await editor.publish(summary)
  const report = await reportChange(workspace, editor.base, publication)
  const warnings = [...(report.ruleWarnings ?? []), ...(await adviceOnRule(publication.catalog, placed))]
  return warnings.length > 0 ? { ...report, ruleWarnings: warnings } : report
}

function countGiven(place: Place): number {
  return Object.values(place).filter((value) => value !== undefined).length
}

function idOf(name: string, { manifest }: Catalog): string {
  const id = /^\d+$/.test(name) ? ruleIds(manifest.rules)[Number(name) - 1] : /^r[\w-]{10,}$/.exec(name)?.[0]
  if (id) return id
  throw new ToolprismError(
    'not_found',
    `There is no rule "${shorten(name, 80)}". "toolprism rules list" gives their numbers and ids.`,
  )
}

function indexOf(id: string, ids: string[]): number {
  if (ids.includes(id)) return ids.indexOf(id)
  throw new ToolprismError(
    'conflict',
    `No rule has the id ${shorten(id, 80)}, so nothing was done. Someone may have edited or removed it meanwhile.`,
  )
}

/** A command that is run twice must not leave a second rule, which would outlast the removal of the first. */
function refuseCopy(rule: Rule, ids: string[]): void {
  const index = ids.indexOf(ruleIds([rule])[0] ?? '')
  if (index >= 0)
    throw new ToolprismError(
      'conflict',
      `Rule ${index + 1} says exactly this already, so nothing was changed.`,
    )
}

function pastTheEnd(last: number): ToolprismError {
  const problem = `may be at most ${last}`
  return new ToolprismError('invalid', `The position ${problem}.`, {
    fields: [{ path: ['position'], problem }],
  })
}
