/** Parses long JSON in short steps: `JSON.parse` gets a few members at a time, and the large containers are built here. */

import { type MemberPath, parseExact, parseExactAt } from './exact-json.ts'
import type { JsonObject } from './json.ts'
import { endOfString } from './json-text.ts'

export const PARSE_STEP_LENGTH = 16_384
const BLANK = /^[ \t\n\r]*$/

/** An array or object whose end has not been reached. */
interface Container {
  parent: Container | undefined
  /** Where its opening bracket is, and its last comma so far. */
  start: number
  lastComma: number
  /** Where the members that are not parsed yet begin. */
  unparsed: number
  /** Whether that is straight after a member, and not after a comma. */
  isAfterMember: boolean
  /** Only a large container is built here. A small one is parsed with its neighbours. */
  built?: unknown[] | JsonObject
  paths?: readonly MemberPath[]
}

/** Gives what `parseExactAt` gives, or throws a `SyntaxError`. An empty path makes every number exact. */
export function* parseInSteps(
  text: string,
  paths: readonly MemberPath[],
  stepLength = PARSE_STEP_LENGTH,
): Generator<void, unknown> {
  if (text.length <= stepLength) return parseAt(text, paths)
  const builder = new Builder(text, paths)
  let open: Container | undefined
  for (let at = 0; at < text.length; at++) {
    const character = text[at]
    if (character === '"') {
      at = endOfString(text, at)
    } else if (character === '[' || character === '{') {
      open = { parent: open, start: at, lastComma: at, unparsed: at + 1, isAfterMember: false }
    } else if (character === ',' && open) {
      open.lastComma = at
      if (!open.isAfterMember && at - open.unparsed <= stepLength) continue
      builder.addMembers(open, at)
      yield
    } else if ((character === ']' || character === '}') && open) {
      const closed = open
      open = closed.parent
      if (at - closed.start <= stepLength) continue
      builder.close(closed, at)
      if (!open) return closed.built
      yield
    }
  }
  if (open) throw notJson()
  return parseAt(text, paths)
}

class Builder {
  constructor(
    private readonly text: string,
    private readonly paths: readonly MemberPath[],
  ) {}

  /** Adds the members up to a comma or to the closing bracket. */
  addMembers(container: Container, end: number): void {
    const members = this.text.slice(container.unparsed, end)
    const isEmptyContainer = container.unparsed === container.start + 1 && this.text[end] !== ','
    if (BLANK.test(members) !== container.isAfterMember && !isEmptyContainer) throw notJson()
    const built = this.builtOf(container)
    const parsed = parseAt(Array.isArray(built) ? `[${members}]` : `{${members}}`, this.pathsOf(container))
    if (Array.isArray(built)) for (const item of parsed as unknown[]) built.push(item)
    else for (const [name, value] of Object.entries(parsed as JsonObject)) setMember(built, name, value)
    container.unparsed = end + 1
    container.isAfterMember = false
  }

  /** Finishes a large container, and puts it into its parent. */
  close(container: Container, end: number): void {
    const { text } = this
    const { parent, start } = container
    if (text[end] !== (this.isArray(container) ? ']' : '}')) throw notJson()
    this.addMembers(container, end)
    if (!parent) {
      if (BLANK.test(text.slice(0, start)) && BLANK.test(text.slice(end + 1))) return
      throw notJson()
    }
    if (parent.isAfterMember) throw notJson()
    if (parent.lastComma >= parent.unparsed) this.addMembers(parent, parent.lastComma)
    const [built, name] = [this.builtOf(parent), this.nameOf(container, parent)]
    if (Array.isArray(built)) built.push(container.built)
    else setMember(built, name, container.built)
    parent.unparsed = end + 1
    parent.isAfterMember = true
  }

  private isArray({ start }: Container): boolean {
    return this.text[start] === '['
  }

  private builtOf(container: Container): unknown[] | JsonObject {
    container.built ??= this.isArray(container) ? [] : {}
    return container.built
  }

  /** Reads what stands between the parent's last comma and this member. An array's item has no name. */
  private nameOf({ start }: Container, parent: Container): string {
    const before = this.text.slice(parent.lastComma + 1, start)
    if (!this.isArray(parent)) return Object.keys(JSON.parse(`{${before}[]}`))[0] ?? ''
    if (BLANK.test(before)) return ''
    throw notJson()
  }

  /** The exact parts, as seen from a container. Only in the outermost array do they start at each item. */
  private pathsOf(container: Container): readonly MemberPath[] {
    const { parent } = container
    if (!parent) return this.paths
    if (container.paths) return container.paths
    const outer = this.pathsOf(parent)
    if (isAllExact(outer)) return outer
    const name = this.nameOf(container, parent)
    const inner = this.isArray(parent)
      ? outer
      : outer.filter(([first]) => first === name).map((path) => path.slice(1))
    container.paths = this.isArray(container) && !isAllExact(inner) ? [] : inner
    return container.paths
  }
}

function isAllExact(paths: readonly MemberPath[]): boolean {
  return paths.some((path) => path.length === 0)
}

function parseAt(text: string, paths: readonly MemberPath[]): unknown {
  return isAllExact(paths) ? parseExact(text) : parseExactAt(text, paths)
}

/** Assigning to `__proto__` would set the prototype. */
function setMember(object: JsonObject, name: string, value: unknown): void {
  if (name !== '__proto__') object[name] = value
  else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true })
}

function notJson(): SyntaxError {
  return new SyntaxError('The text is not JSON.')
}
