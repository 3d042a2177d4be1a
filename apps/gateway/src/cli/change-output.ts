import { describeRuleChange, type ToolChange } from '@toolprism/catalog'
import type { ChangeReport, SourceReport } from '../sources/changes/change-report.ts'
import { describeSecretChange } from '../sources/changes/change-report.ts'
import type { ContentCounts } from '../sources/changes/content-counts.ts'
import { describeGain } from '../sources/changes/describe-gain.ts'
import type { Invocation } from './command.ts'
import { count, printable } from './output.ts'
import { waitingLines } from './review-output.ts'
import { settingLine } from './setting-output.ts'

const MAX_LINES = 20
const MAX_SOURCES = 150
const MAX_ADDRESSES = 3
const SIGNS = { added: '+', changed: '~', removed: '-' }
/** The sections of a catalog file, as a report names one entry. */
const ENTRY_KINDS: Record<string, string> = {
  views: 'saved view',
  tools: 'settings of the tool',
  families: 'settings of the family',
}

function firstLines(lines: string[], max: number): string[] {
  return lines.length <= max
    ? lines
    : [...lines.slice(0, max), `  … and ${lines.length - max} more (--json lists all)`]
}

function changeLine({ name, change, breaking }: ToolChange): string {
  return `  ${SIGNS[change]} ${name}${breaking.length > 0 ? `  BREAKING: ${breaking.join('; ')}` : ''}`
}

function entryLine({ name, change }: ChangeReport['entries'][number]): string {
  const [section = '', key] = name.split(/\.(.*)/s)
  return `${ENTRY_KINDS[section]} ${key}: ${change}`
}

/** Follows the name of its source. */
export function contentText({ prompts, resources, resourceTemplates, notServed }: ContentCounts): string {
  const counts = [
    prompts > 0 && count(prompts, 'prompt'),
    resources === undefined ? 'resources' : resources > 0 && count(resources, 'resource'),
    resourceTemplates > 0 && count(resourceTemplates, 'resource template'),
  ]
  const text = counts.filter(Boolean).join(', ') || 'resources that it does not list'
  return `has ${text}${notServed ? `. ${notServed}` : ''}`
}

function sourceLines(source: SourceReport, changes: ToolChange[], isDryRun: boolean): string[] {
  const { name, status, tools, added, changed, removed, skipped, warnings, advice, addresses, foundAt } =
    source
  const more = addresses.length > MAX_ADDRESSES ? `, and ${addresses.length - MAX_ADDRESSES} more` : ''
  const hasToolChanges = added + changed + removed > 0
  const detail =
    status === 'updated' && hasToolChanges ? ` (${added} added, ${changed} changed, ${removed} removed)` : ''
  const shown = isDryRun || status === 'updated' ? changes : []
  return [
    `${name}: ${status}, ${count(status === 'removed' ? removed : tools, 'tool')}${detail}`,
    ...source.changedSettings.map((setting) => `  ${settingLine(setting)}`),
    ...(source.content ? [`  ${name} ${contentText(source.content)}`] : []),
    ...(foundAt ? [`  found its document at ${foundAt}`] : []),
    ...(addresses.length > 0 ? [`  calls go to ${addresses.slice(0, MAX_ADDRESSES).join(', ')}${more}`] : []),
    ...firstLines(
      shown.toSorted((a, b) => b.breaking.length - a.breaking.length).map(changeLine),
      isDryRun ? 1000 : MAX_LINES,
    ),
    ...firstLines(
      skipped.map(({ operation, reason }) => `  skipped ${operation}: ${reason}`),
      MAX_LINES,
    ),
    ...firstLines(
      warnings.map((warning) => `  warning: ${warning}`),
      10,
    ),
    ...advice.map((text) => `  ${name} ${text}`),
  ]
}

/** Prints what a change did, and makes the command fail if any of its inputs did. */
export function reportChanges(
  { report, output }: Pick<Invocation<unknown>, 'report' | 'output'>,
  change: ChangeReport,
  isDryRun = false,
): void {
  const { sources, failures, ignored } = change
  for (const line of firstLines(
    ignored.map(({ input, reason }) => `Ignored ${input}: ${reason}`),
    MAX_LINES,
  ))
    output.note(line)
  const ruleWarnings = (change.ruleWarnings ?? []).map((warning) => `warning: ${warning}`)
  for (const line of firstLines(ruleWarnings, MAX_LINES)) output.note(line)
  for (const { input, reason } of failures) output.note(`error: ${input}: ${reason}`)
  if (failures.length > 0) output.hasFailed = true

  report(change, () => {
    const bySource = new Map(sources.map(({ name }): [string, ToolChange[]] => [name, []]))
    for (const tool of change.changes) bySource.get(tool.source)?.push(tool)
    const notable =
      sources.length > MAX_SOURCES ? sources.filter((source) => source.skipped.length > 0) : sources
    const lines = notable.flatMap((source) => sourceLines(source, bySource.get(source.name) ?? [], isDryRun))
    const withAdvice = sources.filter((source) => source.advice.length > 0).length
    if (notable !== sources && withAdvice > 0)
      lines.push(`"toolprism sources" shows what is still to do for ${count(withAdvice, 'source')}.`)

    lines.push(...(change.gains ?? []).map((gain) => describeGain(gain, isDryRun)))
    lines.push(...(change.waiting ?? []).flatMap(waitingLines))

    lines.push(...firstLines(change.entries.map(entryLine), isDryRun ? 1000 : MAX_LINES))
    lines.push(...firstLines((change.rules ?? []).map(describeRuleChange), isDryRun ? 1000 : MAX_LINES))
    lines.push(...(change.keys ?? []).map(({ text }) => text))

    lines.push(...change.secrets.map((secret) => describeSecretChange(secret, isDryRun)))

    return printable([...lines, lastLine(change, isDryRun)].join('\n'))
  })
}

/** The totals of tools are left out where all are zero, since they would read as if nothing had happened. */
function lastLine(change: ChangeReport, isDryRun: boolean): string {
  const { added, changed, removed, skipped, failures, revision, published, preview, keys } = change
  const totals = [
    added + changed + removed + skipped > 0 &&
      `${count(added, 'tool')} added, ${changed} changed, ${removed} removed, ${skipped} skipped`,
    failures.length > 0 && `${count(failures.length, 'input')} failed`,
  ].filter(Boolean)
  const lead = totals.length > 0 ? `${totals.join('; ')}. ` : ''
  if (isDryRun) return `${lead}Dry run: nothing was stored.${preview ? ` Preview ${preview}.` : ''}`
  if (published) return `${lead}Revision ${revision}.`
  const hasChangedKeys = keys?.some(({ change }) => change === 'changed' || change === 'widened')
  return lead + (hasChangedKeys ? 'Only keys changed.' : 'The catalog is unchanged.')
}
