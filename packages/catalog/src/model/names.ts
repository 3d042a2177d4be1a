import {
  canHaveMoved,
  type Identity,
  identityKey,
  reusableIds,
  unversionedKey,
  withoutParameterNames,
} from './identity.ts'
import { digest, groupBy } from './json.ts'
import { snakeCase } from './snake-case.ts'

export { type Identity, identityKey, snakeCase }

export const TOOL_NAME = /^[a-z][a-z0-9_]{0,47}$/
/** The gateway's own tools. No imported tool gets one of these names. */
export const BUILT_IN_TOOL_NAMES = ['search_tools', 'get_tool', 'call_tool', 'read_result'] as const
const MAX_NAME_LENGTH = 48
/** How much of its source's name a shortened name keeps. */
export const MAX_PREFIX_LENGTH = 20
const HASH_LENGTH = 4
const FILLER = new Set('a an the of for to in on by with and or from using api rest controller'.split(' '))

/** A name for a source or family. Empty if the text has no Latin letter or digit. */
export function identifier(text: string): string {
  return snakeCase(text)
    .replace(/^(?=\d)/, 'api_')
    .slice(0, 64)
    .replace(/_$/, '')
}

export interface GivenName extends Identity {
  name: string
  /** The operation ids that stand for this tool in a pattern. Left out if that is just `original`. */
  heldIds?: string[] | undefined
}

/** Only the part of a tool that is kept when the tool goes. */
export function givenNameOf({ name, original, method, path, heldIds }: GivenName): GivenName {
  return { name, original, method, path, ...(heldIds && { heldIds }) }
}

export interface NamingOptions {
  source: string
  prefix: boolean
  /** The names that this source's operations have now. */
  incumbents: readonly GivenName[]
  /** The names that they had before that. */
  retired: readonly GivenName[]
  /** Names that a catalog file fixes, by `identityKey`. */
  pinned: Readonly<Record<string, string>>
  takenElsewhere: (name: string) => boolean
}

/** An operation with an empty key matches nothing. */
type KeyOf = (operation: Identity) => string

const idAndEndpoint: KeyOf = (operation) => `${operation.original} ${identityKey(operation)}`
const endpointShape: KeyOf = (operation) => withoutParameterNames(identityKey(operation))
const idAndShape: KeyOf = (operation) =>
  endpointShape(operation) && `${operation.original} ${endpointShape(operation)}`

/**
 * Names operations, in order. A name stays with its endpoint, whatever happens to the ids. It follows an id to
 * another path only if the endpoint has plainly moved, because keys and views give rights by name.
 */
export function nameTools(operations: readonly Identity[], options: NamingOptions): string[] {
  const { incumbents, retired, pinned } = options
  const naming = new Naming(operations, options.takenElsewhere)
  givePinnedNames(naming, pinned)
  for (const earlier of [incumbents, retired]) {
    naming.inherit(earlier, idAndEndpoint)
    naming.inherit(earlier, identityKey)
  }
  followChangedPaths(naming, options)

  // A new operation never takes the name of an operation that has gone: callers would reach the wrong endpoint.
  const reserved = new Set([...incumbents, ...retired].map(({ name }) => name).concat(Object.values(pinned)))
  const unlessReserved = (name: string): string | undefined => (reserved.has(name) ? undefined : name)
  naming.give((operation) => unlessReserved(plainName(operation, options)))
  for (let attempt = 0; naming.unnamed().length > 0; attempt++) {
    naming.give((operation) => unlessReserved(hashedName(operation, options, attempt)))
  }
  return naming.names.map(String)
}

/** The names given so far. */
class Naming {
  readonly names: (string | undefined)[]
  private readonly used = new Set<string>(BUILT_IN_TOOL_NAMES)

  constructor(
    readonly operations: readonly Identity[],
    private readonly takenElsewhere: (name: string) => boolean,
  ) {
    this.names = operations.map(() => undefined)
  }

  unnamed(): Identity[] {
    return this.operations.filter((_, index) => !this.names[index])
  }

  /** Each operation that has no name yet takes the proposed one, if that is valid and free. */
  give(propose: (operation: Identity) => string | undefined): void {
    this.operations.forEach((operation, index) => {
      if (this.names[index]) return
      const name = propose(operation)
      if (!name || !TOOL_NAME.test(name) || this.used.has(name) || this.takenElsewhere(name)) return
      this.names[index] = name
      this.used.add(name)
    })
  }

  /** Gives each operation the first free name that has its key. */
  inherit(earlier: readonly GivenName[], keyOf: KeyOf): void {
    const candidates = this.freeByKey(earlier, keyOf)
    if (candidates.size === 0) return
    this.give((operation) => candidates.get(keyOf(operation))?.shift()?.name)
  }

  /** Gives a name only where one operation and one free name have a key, so that nothing is guessed. */
  inheritIfSure(
    earlier: readonly GivenName[],
    keyOf: KeyOf,
    fits: (from: Identity, to: Identity) => boolean = () => true,
  ): void {
    const candidates = this.freeByKey(earlier, keyOf)
    if (candidates.size === 0) return
    const rivals = groupBy(this.unnamed(), keyOf)
    this.give((operation) => {
      const key = keyOf(operation)
      const [given, another] = candidates.get(key) ?? []
      const isSure = given && !another && rivals.get(key)?.length === 1
      return isSure && fits(given, operation) ? given.name : undefined
    })
  }

  private freeByKey(earlier: readonly GivenName[], keyOf: KeyOf): Map<string, GivenName[]> {
    const free = earlier.filter((given) => !this.used.has(given.name) && keyOf(given))
    return groupBy(free, keyOf)
  }
}

function givePinnedNames(naming: Naming, pinned: NamingOptions['pinned']): void {
  const pins = new Map(Object.entries(pinned))
  if (pins.size === 0) return
  naming.give((operation) => pins.get(identityKey(operation)))
  // A pin also holds after its path's parameters were renamed.
  const present = new Set(naming.operations.map(identityKey))
  const unmatched = [...pins]
    .filter(([key]) => !present.has(key))
    .map(([key, name]): GivenName => {
      const [method = '', ...path] = key.split(' ')
      return { name, original: '', method, path: path.join(' ') }
    })
  naming.inheritIfSure(unmatched, endpointShape)
}

/** Passes on the names of endpoints that are no longer in the document as they were written. */
function followChangedPaths(naming: Naming, { incumbents, retired }: NamingOptions): void {
  if (incumbents.length + retired.length === 0) return
  const present = new Set(naming.operations.map(identityKey))
  const isGone = (given: GivenName): boolean => !present.has(identityKey(given))
  const justGone = incumbents.filter(isGone)
  for (const earlier of [justGone, retired.filter(isGone)]) {
    naming.inheritIfSure(earlier, idAndShape)
    naming.inheritIfSure(earlier, endpointShape)
    naming.inheritIfSure(earlier, unversionedKey)
  }
  if (justGone.length === 0) return
  const reusable = new Set([...reusableIds(incumbents), ...reusableIds(naming.operations)])
  naming.inheritIfSure(justGone, ({ original }) => (reusable.has(original) ? '' : original), canHaveMoved)
}

/** The name that an operation gets when nothing is in its way. */
export function defaultName(operation: Identity, options: Pick<NamingOptions, 'source' | 'prefix'>): string {
  const plain = plainName(operation, options)
  return TOOL_NAME.test(plain) ? plain : hashedName(operation, options, 0)
}

export function plainName(
  operation: Identity,
  { source, prefix }: Pick<NamingOptions, 'source' | 'prefix'>,
): string {
  const stem = snakeCase(operation.original) || stemFromPath(operation)
  if (!prefix) return stem.replace(/^(?=\d)/, 'api_')
  return `${stem}_`.startsWith(`${source}_`) ? stem : `${source}_${stem}`
}

function stemFromPath({ method, path }: Identity): string {
  return snakeCase(`${method.toLowerCase()} ${path.replaceAll('{', ' by ')}`) || 'tool'
}

function hashedName(
  operation: Identity,
  options: Pick<NamingOptions, 'source' | 'prefix'>,
  attempt: number,
): string {
  const seed = [options.source, operation.original, identityKey(operation), attempt].join('\n')
  const hash = digest(seed, attempt === 0 ? HASH_LENGTH : HASH_LENGTH * 2)
  const maxLength = MAX_NAME_LENGTH - hash.length - 1
  const plain = plainName(operation, options)
  if (plain.length <= maxLength) return `${plain}_${hash}`

  const prefix = options.prefix ? options.source.slice(0, MAX_PREFIX_LENGTH) : ''
  const words = plain.slice(options.prefix ? options.source.length + 1 : 0).split('_')
  const name = `${prefix} ${wordsThatFit(words, maxLength - prefix.length - 1).join(' ')}`
  return `${identifier(identifier(name).slice(0, maxLength)) || 'tool'}_${hash}`
}

/** Ids put their verb first or last, and their most specific noun near the end, so words in the middle are dropped. */
function wordsThatFit(words: readonly string[], maxLength: number): string[] {
  const [first = '', ...others] = new Set(words.filter((word) => word && !FILLER.has(word)))
  const tail: string[] = []
  let length = first.length
  for (const word of others.reverse()) {
    if (length + word.length + 1 > maxLength) continue
    tail.unshift(word)
    length += word.length + 1
  }
  return [first, ...tail]
}

export function byName(a: { name: string }, b: { name: string }): number {
  if (a.name < b.name) return -1
  return a.name > b.name ? 1 : 0
}
