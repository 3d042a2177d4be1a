/** Writes the names and types of a reply on one line, such as `{total:number,items:[{id:number,user:{…}}]}`. */

import { shorten } from '../model/prose.ts'

export const OUTLINE_BYTES = 1000
/** The name that stands for every key of a map. */
export const ANY_KEY = '*'

const MAX_NAME_LENGTH = 60
const MAX_NESTED_LISTS = 4
const PLAIN_NAME = /^(?:[A-Za-z_]\w*|\*)$/
const CLOSED = '{…}'
const CLOSED_BYTES = Buffer.byteLength(CLOSED)
/** Room for the braces, and for `…999 more`. */
const CUT_BYTES = 20

/** What may stand at one place in a reply. Its parts are read only when they are asked for. */
export interface Shape {
  /** Such as `string` and `null`. */
  scalars: readonly string[]
  /** Given if it may be a list. It returns nothing if the items are unknown. */
  item?: (() => Shape | undefined) | undefined
  /** Given if it may be an object. */
  fields?: (() => ReadonlyMap<string, Shape>) | undefined
}

/** One place in the outline. `before` and `after` are written around its object, if it has one. */
interface Place {
  before: string
  after: string
  object?: Shape
  isInList: boolean
  parent?: Place
  /** Set once the object is opened. A field without a place is shown by its name alone. */
  shown?: { name: string; place?: Place }[]
}

/** Opens objects level by level, lists first, for as long as they fit. `maxDepth` counts objects, not lists. */
export function writeOutline(shape: Shape, maxBytes: number, maxDepth = Number.POSITIVE_INFINITY): string {
  const root = placeOf(shape)
  let room = maxBytes - Buffer.byteLength(textOf(root))
  let level = root.object ? [root] : []
  for (let depth = 0; depth < maxDepth && level.length > 0; depth++) {
    const lists = level.filter(({ isInList }) => isInList)
    const others = level.filter(({ isInList }) => !isInList)
    for (const places of [lists, others]) {
      for (const place of smallestFirst(places)) room -= openWithTypes(place, room)
      // An object that is too large for its types is still worth its names, while little else is shown.
      const tooLarge = places.find(({ shown }) => !shown)
      if (tooLarge && room > maxBytes / 2) room -= openWithNames(tooLarge, room)
    }
    level = objectsInside(level)
  }
  return textOf(root)
}

function objectsInside(places: Place[]): Place[] {
  const inner: Place[] = []
  for (const { shown = [] } of places) {
    for (const { place } of shown) if (place?.object && !isInsideItself(place)) inner.push(place)
  }
  return inner
}

function smallestFirst(places: Place[]): Place[] {
  const sized = places.map((place) => ({ place, size: place.object?.fields?.().size ?? 0 }))
  return sized.sort((a, b) => a.size - b.size).map(({ place }) => place)
}

function placeOf(shape: Shape, parent?: Place, lists = 0): Place {
  const item = lists < MAX_NESTED_LISTS ? shape.item?.() : undefined
  const inner = item && placeOf(item, parent, lists + 1)
  let scalars = ''
  for (const type of shape.scalars) scalars += `|${type}`
  if (inner?.object) {
    const after = `${inner.after}]${shape.fields ? `|${CLOSED}` : ''}${scalars}`
    return { before: `[${inner.before}`, after, object: inner.object, isInList: true, parent }
  }
  const list = shape.item ? `|[${inner ? textOf(inner) : ''}]` : ''
  if (shape.fields) return { before: '', after: list + scalars, object: shape, isInList: false, parent }
  return { before: (list + scalars).slice(1) || 'any', after: '', isInList: false }
}

function isInsideItself(place: Place): boolean {
  for (let outer = place.parent; outer; outer = outer.parent) if (outer.object === place.object) return true
  return false
}

/** Returns the bytes that it added: none if the fields do not all fit. */
function openWithTypes(outer: Place, room: number): number {
  const shown: Place['shown'] = []
  let added = '{'.length - CLOSED_BYTES
  for (const [key, shape] of outer.object?.fields?.() ?? []) {
    const name = nameOf(key)
    const place = placeOf(shape, outer)
    added += Buffer.byteLength(`${name}:${textOf(place)},`)
    if (added > room) return 0
    shown.push({ name, place })
  }
  outer.shown = shown
  return shown.length > 0 ? added : added + '}'.length
}

/** Only lists and objects keep their types. The names that do not fit are counted. */
function openWithNames(outer: Place, room: number): number {
  const fields = outer.object?.fields?.() ?? new Map<string, Shape>()
  const shown: Place['shown'] = []
  let used = CUT_BYTES
  for (const [key, shape] of fields) {
    const name = nameOf(key)
    const place = shape.item || shape.fields ? placeOf({ ...shape, scalars: [] }, outer) : undefined
    used += Buffer.byteLength(place ? `${name}:${textOf(place)},` : `${name},`)
    if (used > room) break
    shown.push({ name, place })
  }
  if (shown.length === 0) return 0
  if (shown.length < fields.size) shown.push({ name: `…${fields.size - shown.length} more` })
  const closedBytes = Buffer.byteLength(textOf(outer))
  outer.shown = shown
  return Buffer.byteLength(textOf(outer)) - closedBytes
}

/** Any other name is quoted, as `select` wants it. */
function nameOf(key: string): string {
  const isPlain = key.length <= MAX_NAME_LENGTH && PLAIN_NAME.test(key)
  return isPlain ? key : JSON.stringify(shorten(key, MAX_NAME_LENGTH))
}

function textOf({ before, after, object, shown }: Place): string {
  if (!shown) return object ? before + CLOSED + after : before
  const fields = shown.map(({ name, place }) => (place ? `${name}:${textOf(place)}` : name))
  return `${before}{${fields.join(',')}}${after}`
}

/** Reads a part of a shape once, however often it is asked for. */
export function once<T>(read: () => T): () => T {
  let kept: { value: T } | undefined
  return () => {
    kept ??= { value: read() }
    return kept.value
  }
}
