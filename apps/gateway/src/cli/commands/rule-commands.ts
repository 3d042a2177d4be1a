import { groupBy, type PreviewOptions, withoutUndefined } from '@toolprism/catalog'
import { InvalidArgumentError } from 'commander'
import { parseInput } from '../../config/parse-input.ts'
import { checkRules, OUTCOMES, type RuleCheck, ruleCheckSchema } from '../../operations/check-rules.ts'
import { addRule, listRules, moveRule, type Place, removeRule, replaceRule } from '../../operations/rules.ts'
import { commandLineContext } from '../../request-context.ts'
import { reportChanges } from '../change-output.ts'
import { act, type CliCommand, command } from '../command.ts'
import { addPreviewOptions, collectSome, type ExpectFlag, expectOption } from '../options.ts'
import { printable } from '../output.ts'

type Condition = [name: string, value: string]

interface RuleFlags extends PreviewOptions, ExpectFlag, Place {
  who?: string[]
  tools?: string[]
  when?: Condition[]
  approver?: string
}

function collectCondition(text: string, earlier: Condition[] = []): Condition[] {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? []
  if (!name || !value) throw new InvalidArgumentError('Write it as NAME=VALUE.')
  return [...earlier, [name.trim(), value]]
}

function parsePosition(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('A position is a number from 1.')
  return Number(text)
}

function ruleOf(effect: string | undefined, { who, tools, when, approver }: RuleFlags): object {
  const conditions = [...groupBy(when ?? [], ([name]) => name)].map(([name, given]) => {
    const values = given.map(([, value]) => value)
    return [name, values.length > 1 ? values : values[0]]
  })
  return withoutUndefined({ who, tools, when: when && Object.fromEntries(conditions), effect, approver })
}

function placeOf({ position, before, after }: Place): Place {
  return { position, before, after }
}

function addPlaceOptions(command: CliCommand): CliCommand {
  addPreviewOptions(command)
  return command
    .option('--before <rule>', 'put the rule before the rule with this number or ID')
    .option('--after <rule>', 'put the rule after the rule with this number or ID')
}

function addRuleOptions(command: CliCommand): CliCommand {
  command
    .explain('The effect is allow, deny or ask. With ask, a matching call waits for approval.')
    .option('--who <callers>', 'key names, person:ID or group:NAME (default: everyone)', collectSome)
    .option(
      '--tools <patterns>',
      'a name, operation ID, "DELETE /path", family or family/group; * is a wildcard (default: all)',
      collectSome,
    )
    .option(
      '--when <name=value>',
      'only when this argument matches this pattern; repeat for more arguments or values',
      collectCondition,
    )
    .option('--approver <who>', 'for an ask rule: set to "admin" so that only an admin may approve')
    .option('--position <number>', "the rule's position in the list, starting at 1", parsePosition)
  return addPlaceOptions(command)
}

/** What would happen, and under it why. */
function checkText({ effect, reason }: RuleCheck): string {
  const outcome = OUTCOMES[effect]
  return `${effect}: ${outcome}\n${reason.slice(0, -outcome.length).trim()}`
}

export function addRuleCommands(program: CliCommand): void {
  const { output } = program
  const rules = program
    .command('rules')
    .description('manage the rules that allow, deny or require approval for calls')

  act(
    command(rules, 'list', 'list the rules in order; the first matching rule applies'),
    async ({ workspace, report }) => {
      const listed = await listRules(workspace)
      for (const { position, warnings } of listed)
        for (const warning of warnings) output.note(`warning: Rule ${position} ${warning}`)
      const rows = listed.map(({ position, id, text }) => [position, id, text])
      report(listed, () =>
        output.table(
          ['NUMBER', 'ID', 'RULE'],
          rows,
          'No rules, so every call in scope runs. Add one with "toolprism rules add".',
        ),
      )
    },
  )

  const add = addRuleOptions(
    command(rules, 'add <effect>', 'add an allow, deny or ask rule, at the end by default'),
  )
  act<RuleFlags>(add, async (invocation) => {
    const {
      workspace,
      args: [effect],
      options,
    } = invocation
    const { dryRun, preview } = options
    const change = await addRule(workspace, ruleOf(effect, options), placeOf(options), { dryRun, preview })
    reportChanges(invocation, change, dryRun)
  })

  const replace = addRuleOptions(
    command(rules, 'replace <rule> <effect>', 'replace the rule with this number or ID'),
  )
  act<RuleFlags>(replace.addOption(expectOption()), async (invocation) => {
    const {
      workspace,
      args: [name = '', effect],
      options,
    } = invocation
    const change = await replaceRule(workspace, name, ruleOf(effect, options), placeOf(options), {
      ...options,
      expect: options.expect?.fields,
    })
    reportChanges(invocation, change, options.dryRun)
  })

  const move = addPlaceOptions(command(rules, 'move', 'move a rule to another position'))
  move
    .argument('<rule>', "the rule's number or ID")
    .argument('[position]', "the rule's new position in the list, starting at 1", parsePosition)
    .addOption(expectOption())
  act<RuleFlags>(move, async (invocation) => {
    const { workspace, options } = invocation
    const [name, position] = move.processedArgs
    const change = await moveRule(workspace, name, placeOf({ ...options, position }), {
      ...options,
      expect: options.expect?.fields,
    })
    reportChanges(invocation, change, options.dryRun)
  })

  const check = command(
    rules,
    'check <tool> [json]',
    'show which rule applies to a call, without making the call',
    ['ask'],
  )
    .option('--key <name>', 'check as this key (default: the command-line user)')
    .option('--person <id>', 'check as this person')
    .option('--group <names>', 'check as a person in these groups', collectSome)
  act<{ key?: string; person?: string; group?: string[] }>(
    check,
    async ({ workspace, args: [tool, json], options: { key, person, group }, report }) => {
      const question = parseInput(ruleCheckSchema, { tool, arguments: json, key, person, groups: group })
      const answer = await check.withGateway(workspace, (gateway) =>
        checkRules(gateway, commandLineContext(), question),
      )
      report(answer, () => printable(checkText(answer)))
    },
  )

  const remove = command(rules, 'remove <rule>', 'remove the rule with this number or ID')
  addPreviewOptions(remove.addOption(expectOption()))
  act<RuleFlags>(remove, async (invocation) => {
    const {
      workspace,
      args: [name = ''],
      options,
    } = invocation
    const change = await removeRule(workspace, name, { ...options, expect: options.expect?.fields })
    reportChanges(invocation, change, options.dryRun)
  })
}
