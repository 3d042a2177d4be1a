/** What a client calls a view. Each view has a name of its own, so that a client can hold several. */
import { createHash } from 'node:crypto'
import { MODES } from '@toolprism/catalog'
import { splitNames, type ViewAddress } from '@toolprism/views'
import { DEFAULT_SERVER_NAME } from './client-configurations.ts'

/** Model APIs take names of 64 characters, and a tool's name leaves room for `mcp__toolprism__` and no more. */
const ROOM_BESIDE_ANY_TOOL = DEFAULT_SERVER_NAME.length
const ROOM_BESIDE_BUILT_IN_TOOLS = 36
const BUILT_IN_MODES = ['agent', 'code']
const HASH_LENGTH = 4

export function serverNameOf(address: ViewAddress): string {
  return namingOf(address).name
}

function namingOf(address: ViewAddress): { name: string; isHashed: boolean } {
  const [, kind, ...steps] = address.path.split('/').filter(Boolean)
  const isSaved = kind === 'view'
  const mode = isSaved || kind === 'family' ? address.mode : (address.mode ?? kind)
  const scope = [...splitNames(steps.join('/')), ...splitNames(address.family)]
  const words = mode ? [...scope, mode] : scope
  if (words.length === 0) return { name: DEFAULT_SERVER_NAME, isHashed: false }

  // A saved view may pin any tool.
  const listsAnyTool = isSaved || !BUILT_IN_MODES.includes(mode ?? '')
  const room = listsAnyTool ? ROOM_BESIDE_ANY_TOOL : ROOM_BESIDE_BUILT_IN_TOOLS
  const readable = [listsAnyTool ? 'tp' : DEFAULT_SERVER_NAME, ...words].join('-')
  const isUnambiguous = !isSaved && scope.length <= 1 && scope.every(isPlainWord)
  if (isUnambiguous && readable.length <= room) return { name: readable, isHashed: false }

  const hash = createHash('sha256')
    .update(JSON.stringify([isSaved, scope, mode]))
    .digest('hex')
  const parts = (listsAnyTool ? words.join('-') : readable).match(/[a-z\d]+/g) ?? ['tp']
  const start = parts.join('-').slice(0, room - HASH_LENGTH - 1)
  return { name: `${start.replace(/-$/, '')}-${hash.slice(0, HASH_LENGTH)}`, isHashed: true }
}

/** Whether a view's name ends in a hash, because its readable name is too long or ambiguous. */
export function hasHashedName(address: ViewAddress): boolean {
  return namingOf(address).isHashed
}

/** Whether a family's name can be read as nothing else: not as two families, a group or a mode. */
function isPlainWord(family: string): boolean {
  return /^[a-z\d]+$/.test(family) && !MODES.some((mode) => mode === family)
}
