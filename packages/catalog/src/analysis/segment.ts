/**
 * A segment is the inverted index of up to 256 tools. It never changes, and it is searched in the form in which it
 * is stored. In it, a tool is known by its position, and a word or a term by its number.
 */
import { crc32 } from 'node:zlib'
import type { ToolAction } from './tool-action.ts'

/** Few enough that loading one segment does not hold up requests, and that a position fits in a byte. */
export const TOOLS_PER_SEGMENT = 256

/** The lists that each tool has, in order. `terms` holds numbers of terms, and the others numbers of words. */
export const LIST = { terms: 0, words: 1, name: 2, summary: 3, path: 4, firstKeyword: 5 } as const

export const ACTIONS: readonly ToolAction[] = [
  'get',
  'list',
  'search',
  'create',
  'update',
  'delete',
  'act',
  'upsert',
  'unknown',
]

const COLUMNS = [
  // By word, and then by term: where its text starts in `texts`. One more entry says where the last one ends.
  'textStarts',
  // By word: its term, and how many tools have it.
  'termOfWord',
  'wordCounts',
  // By term: where its postings start. One more entry says where the last ones end.
  'postingStarts',
  // By posting: the position of a tool that has the term, and the term's weight in that tool.
  'postingTools',
  'postingWeights',
  // By tool: its first list. By list: its first item. Both have one more entry, for the end.
  'firstLists',
  'listStarts',
  'listItems',
  // By tool.
  'actions',
  'pathParameterCounts',
  'hasTextBody',
  'argumentsKeys',
] as const
export type ColumnName = (typeof COLUMNS)[number]

const ARRAYS = { Uint8Array, Uint16Array, Uint32Array, Float32Array }
type ArrayType = keyof typeof ARRAYS
type Column = Uint8Array | Uint16Array | Uint32Array | Float32Array

/** `texts` has the words and terms in one string, since most of them are known already when a segment is loaded. */
export type Segment = Readonly<{ texts: string } & Record<ColumnName, Column>>

interface Header {
  texts: string
  columns: [type: ArrayType, length: number][]
}

/** The checksum of all that follows it, and the length of the header. */
const PREFIX_BYTES = 8

/** After the prefix come the header, as JSON, and then each column. Each starts at a multiple of 4 bytes. */
export function encodeSegment(texts: string, columns: Record<ColumnName, number[]>): Uint8Array {
  const header: Header = { texts, columns: [] }
  const arrays = COLUMNS.map((name) => {
    const type = name === 'postingWeights' ? 'Float32Array' : smallestType(columns[name])
    header.columns.push([type, columns[name].length])
    return new Uint8Array(new ARRAYS[type](columns[name]).buffer)
  })
  const json = Buffer.from(JSON.stringify(header))
  const parts = [json, ...arrays]
  const bytes = new Uint8Array(parts.reduce((size, part) => size + padded(part.length), PREFIX_BYTES))
  let offset = PREFIX_BYTES
  for (const part of parts) {
    bytes.set(part, offset)
    offset += padded(part.length)
  }
  const prefix = new Uint32Array(bytes.buffer, 0, 2)
  prefix[1] = json.length
  prefix[0] = checksumOf(bytes)
  return bytes
}

/** Undefined if the bytes are damaged, or come from a processor with the other byte order. It copies no column. */
export function decodeSegment(stored: Uint8Array): Segment | undefined {
  if (stored.length < PREFIX_BYTES) return undefined
  const bytes = stored.byteOffset % 4 === 0 ? stored : new Uint8Array(stored)
  const buffer = bytes.buffer as ArrayBuffer
  const [checksum, jsonLength = 0] = new Uint32Array(buffer, bytes.byteOffset, 2)
  if (checksum !== checksumOf(bytes) || jsonLength === 0) return undefined

  let offset = bytes.byteOffset + PREFIX_BYTES
  const { texts, columns }: Header = JSON.parse(Buffer.from(buffer, offset, jsonLength).toString())
  offset += padded(jsonLength)
  const arrays = columns.map(([type, length], at) => {
    const array = new ARRAYS[type](buffer, offset, length)
    offset += padded(array.byteLength)
    return [COLUMNS[at], array]
  })
  return { texts, ...Object.fromEntries(arrays) }
}

export function wordAt({ texts, textStarts }: Segment, number: number): string {
  return texts.slice(textStarts[number], textStarts[number + 1])
}

export function termAt(segment: Segment, number: number): string {
  return wordAt(segment, segment.termOfWord.length + number)
}

/** What the numbers in one of a tool's lists stand for. */
export function itemsOf<Item>(
  { firstLists, listStarts, listItems }: Segment,
  position: number,
  list: number,
  byNumber: readonly (Item | undefined)[],
): Item[] {
  const at = (firstLists[position] ?? 0) + list
  const end = listStarts[at + 1] ?? 0
  const items: Item[] = []
  for (let place = listStarts[at] ?? 0; place < end; place++) {
    const item = byNumber[listItems[place] ?? 0]
    if (item) items.push(item)
  }
  return items
}

/** The numbers in one of a tool's lists. */
export function listOf(
  { firstLists, listStarts, listItems }: Segment,
  position: number,
  list: number,
): Column {
  const at = (firstLists[position] ?? 0) + list
  return listItems.subarray(listStarts[at], listStarts[at + 1])
}

export function keywordCountOf({ firstLists }: Segment, position: number): number {
  return (firstLists[position + 1] ?? 0) - (firstLists[position] ?? 0) - LIST.firstKeyword
}

function smallestType(values: readonly number[]): ArrayType {
  let greatest = 0
  for (const value of values) if (value > greatest) greatest = value
  if (greatest < 2 ** 8) return 'Uint8Array'
  return greatest < 2 ** 16 ? 'Uint16Array' : 'Uint32Array'
}

function checksumOf(bytes: Uint8Array): number {
  return crc32(bytes.subarray(4))
}

function padded(length: number): number {
  return Math.ceil(length / 4) * 4
}
