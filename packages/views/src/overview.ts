/** What a model is told about a catalog that it cannot see. Each text has a size that no catalog changes. */
import type { FamilyTally, Selection } from './selection.ts'

export function describeToolCount({ size }: Selection): string {
  return `${size.toLocaleString('en-US')} API tool${size === 1 ? '' : 's'}`
}

export function largestFirst({ families }: Selection): FamilyTally[] {
  return [...families.values()].sort((a, b) => b.tools - a.tools)
}

/** The families, largest first, within a byte budget. While there is room, each names its main groups. */
export function describeFamilies(selection: Selection, budget: number): string {
  const largest = largestFirst(selection)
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
    const main = family.groups().filter(({ name }) => name !== family.name && name !== 'general')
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

/** The shortest summary of that form in each of the two largest families that have one. */
function examplesLike(form: RegExp, selection: Selection): string[] {
  const examples: string[] = []
  for (const { name } of largestFirst(selection).filter((family) => family.name.length <= 20)) {
    const [shortest] = selection
      .toolsOf(name)
      .filter(({ summary, deprecated }) => !deprecated && form.test(summary))
      .sort((a, b) => a.summary.length - b.summary.length)
    if (shortest) examples.push(`'${name} ${shortest.summary.toLowerCase().replace('.', '')}'`)
    if (examples.length === 2) break
  }
  return examples
}
