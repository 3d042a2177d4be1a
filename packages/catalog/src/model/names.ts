import { digest } from './json.ts'

export const TOOL_NAME = /^[a-z][a-z0-9_]{0,47}$/
/** The gateway's own tools. No imported tool gets one of these names. */
export const BUILT_IN_TOOL_NAMES = ['search_tools', 'get_tool', 'call_tool', 'read_result'] as const
const MAX_NAME_LENGTH = 48
const MAX_PREFIX_LENGTH = 20
const HASH_LENGTH = 4
const FILLER = new Set('a an the of for to in on by with and or from using api rest controller'.split(' '))

export function snakeCase(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([a-z0-9])(?=[A-Z])|([A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])/g, '$1$2_')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean)
    .join('_')
}

/** A name for a source or family. Empty if the text has no Latin letter or digit. */
export function identifier(text: string): string {
  return snakeCase(text)
    .replace(/^(?=\d)/, 'api_')
    .slice(0, 64)
    .replace(/_$/, '')
}

/** What tells one operation of a source from another. */
export interface Identity {
  original: string
  method: string
  path: string
}

export interface GivenName extends Identity {
  name: string
}

export interface NamingOptions {
  source: string
  prefix: boolean
  /** Every name that this source's operations have had. */
  incumbents: readonly GivenName[]
  /** Names that a catalog file fixes, by `identityKey`. */
  pinned: Readonly<Record<string, string>>
  takenElsewhere: (name: string) => boolean
}

export function identityKey({ original, method, path }: Identity): string {
  return method ? `${method} ${path}` : original
}

/** Names operations, in order. An operation that had a name keeps it, even if its id or its path changed. */
export function nameTools(operations: readonly Identity[], options: NamingOptions): string[] {
  const names: (string | undefined)[] = operations.map(() => undefined)
  const used = new Set<string>(BUILT_IN_TOOL_NAMES)
  // One pass: each operation that has no name yet takes the proposed one, if that is valid and free.
  const assignNames = (
    propose: (operation: Identity) => string | undefined,
    reserved?: Set<string>,
  ): void => {
    operations.forEach((operation, index) => {
      if (names[index]) return
      const name = propose(operation)
      if (!name || !TOOL_NAME.test(name) || used.has(name) || reserved?.has(name)) return
      if (options.takenElsewhere(name)) return
      names[index] = name
      used.add(name)
    })
  }

  const pinned = new Map(Object.entries(options.pinned))
  assignNames((operation) => pinned.get(identityKey(operation)))
  // Earlier names are matched by both id and path first, then by either.
  const matchKeys: ((operation: Identity) => string)[] = [
    (operation) => `${operation.original} ${identityKey(operation)}`,
    (operation) => operation.original,
    identityKey,
  ]
  for (const keyOf of matchKeys) {
    const unused = options.incumbents.filter((given) => !used.has(given.name) && keyOf(given))
    // Reversed, so that the first of two names with one key wins.
    const previousNames = new Map(unused.toReversed().map((given) => [keyOf(given), given.name]))
    assignNames((operation) => previousNames.get(keyOf(operation)))
  }

  // A new operation never takes the name of an operation that has gone: callers would reach the wrong endpoint.
  const reserved = new Set(options.incumbents.map((given) => given.name))
  assignNames((operation) => plainName(operation, options), reserved)
  for (let attempt = 0; names.includes(undefined); attempt++) {
    assignNames((operation) => hashedName(operation, options, attempt), reserved)
  }
  return names.map(String)
}

/** The name that an operation gets when nothing is in its way. */
export function defaultName(operation: Identity, options: Pick<NamingOptions, 'source' | 'prefix'>): string {
  const plain = plainName(operation, options)
  return TOOL_NAME.test(plain) ? plain : hashedName(operation, options, 0)
}

function plainName(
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
