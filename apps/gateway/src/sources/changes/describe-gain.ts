/** The console uses this too, so it imports nothing. */

const MAX_NAMED_TOOLS = 10

/** Each kind of thing that has tools, as a report names one of them and several. */
const NOUNS = {
  views: ['view', 'views'],
  keys: ['key', 'keys'],
  groups: ['group', 'groups'],
  people: ['person', 'people'],
  scopes: ['OAuth scope', 'OAuth scopes'],
} as const

export type HolderKind = keyof typeof NOUNS

/** Those who gain the same tools of a source. */
export interface ToolGain extends Partial<Record<HolderKind, string[]>> {
  source: string
  tools: string[]
  views: string[]
  keys: string[]
  /** Whether callers who need no key are among them. They are named only if they leave out other tools. */
  local?: boolean
  /** Whether these leave out other tools of the source, and so may not be meant to have the new ones. */
  excludesOthers: boolean
}

/** Names all of them. */
export function describeGain(gain: ToolGain, isToCome: boolean): string {
  const { source, tools, local, excludesOthers } = gain
  const kinds = (Object.keys(NOUNS) as HolderKind[]).filter((kind) => gain[kind]?.length)
  const isOne = !local && kinds.flatMap((kind) => gain[kind]).length === 1
  const holders = [...kinds.map((kind) => named(kind, gain[kind])), ...(local ? ['local callers'] : [])]
  const verb = isToCome ? 'would get' : isOne ? 'gets' : 'get'
  const more = tools.length > MAX_NAMED_TOOLS ? ` and ${tools.length - MAX_NAMED_TOOLS} more` : ''
  const warning = excludesOthers
    ? ` Check this, because ${isOne ? 'it has' : 'they have'} no access to some other tools of ${source}.`
    : ''
  return `The ${holders.join(' and the ')} ${verb} access to ${tools.slice(0, MAX_NAMED_TOOLS).join(', ')}${more}.${warning}`
}

function named(kind: HolderKind, names: string[] = []): string {
  const [one, several] = NOUNS[kind]
  return `${names.length === 1 ? one : several} ${names.join(', ')}`
}
