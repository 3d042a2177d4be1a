/** What a model is told about a catalog that it cannot see. Each text has a size that no catalog changes. */
import type { FamilyTally, Selection } from './selection.ts'

export function describeToolCount({ tools }: Selection): string {
  return `${tools.length.toLocaleString('en-US')} API tool${tools.length === 1 ? '' : 's'}`
}

/** The families, largest first, within a byte budget. While there is room, each names its main groups. */
export function describeFamilies({ families }: Selection, budget: number): string {
  const largest = [...families.values()].sort((a, b) => b.tools - a.tools)
  if (largest.length === 0) return 'none yet'
  const mayFitGroups = largest.length * 12 < budget
  for (const groups of mayFitGroups ? [12, 6, 3, 2] : []) {
    const text = largest.map((family) => withGroups(family, groups)).join(', ')
    if (text.length <= budget) return text
  }
  const names: string[] = []
  let room = budget - ' and 100000 more'.length
  for (const { name } of largest) {
    room -= name.length + 2
    if (room < 0) return `${names.join(', ')} and ${largest.length - names.length} more`
    names.push(name)
  }
  return names.join(', ')
}

function withGroups(family: FamilyTally, maxGroups: number): string {
  const names = mainGroups(family)
  return names.length > 0 ? `${family.name} (${names.slice(0, maxGroups).join(', ')})` : family.name
}

/** Selections share their tallies, so a family's groups are sorted once for all of them. */
const mainGroupsByFamily = new WeakMap<FamilyTally, string[]>()

function mainGroups(family: FamilyTally): string[] {
  let names = mainGroupsByFamily.get(family)
  if (!names) {
    const main = family.groups.filter(({ name }) => name !== family.name && name !== 'general')
    names = main.sort((a, b) => b.tools - a.tools).map(({ name }) => name)
    mainGroupsByFamily.set(family, names)
  }
  return names
}

/** Summaries that read like a query, the best kind first. */
const EXAMPLE_FORMS = [
  /^(Search|Create|Send|List|Get|Find)( [A-Za-z]{1,12}){2,3}\.?$/,
  /^[A-Za-z]{1,12}( [A-Za-z]{1,12}){1,4}\.?$/,
]

/** Queries that would find real tools of this selection, from different families. */
export function exampleQueries(selection: Selection): string {
  for (const form of EXAMPLE_FORMS) {
    const examples = examplesLike(form, selection)
    if (examples.length > 0) return examples.join(' or ')
  }
  return `'${selection.tools[0]?.name.replaceAll('_', ' ') ?? 'calendar create event'}'`
}

function examplesLike(form: RegExp, { tools, families }: Selection): string[] {
  const best = new Map<string, string>()
  for (const { family, summary, deprecated } of tools) {
    if (deprecated || !form.test(summary)) continue
    const known = best.get(family)
    if (!known || summary.length < known.length) best.set(family, summary)
  }
  return [...best]
    .filter(([family]) => family.length <= 20)
    .sort(([a], [b]) => (families.get(b)?.tools ?? 0) - (families.get(a)?.tools ?? 0))
    .slice(0, 2)
    .map(([family, summary]) => `'${family} ${summary.toLowerCase().replace('.', '')}'`)
}
