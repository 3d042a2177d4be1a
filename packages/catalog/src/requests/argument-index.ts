/** Which tools of an edition have an argument of some name. Rules can then be matched without reading each operation. */

import { crc32 } from 'node:zlib'
import type { Operation } from '../model/operation.ts'
import type { SchemaSet } from '../schemas/schema-set.ts'
import { sendsMembers } from './argument-format.ts'
import type { Argument } from './arguments.ts'
import { bodyParts } from './body-members.ts'
import { asHeader, namesOf } from './presets.ts'

/** Its name among an edition's segments. */
export const ARGUMENT_INDEX = 'arguments'
/**
 * An index of another version is built again. This is a fingerprint of the code that gives arguments their names.
 * `argument-index.test.ts` fails with the new one when that code changes.
 */
export const ARGUMENT_INDEX_VERSION = '57bc2c290cb9'

/** The fields of a larger body are left out, so that many tools with one huge body cannot make the index huge. */
const MAX_MEMBERS = 500
const CHECKSUM_BYTES = 4

/** Each name with the positions of its tools in the edition. */
type Positions = [name: string, positions: number[]][]

export interface ArgumentIndex {
  /** Of arguments, and of the fields that are sent under their own names. */
  names: Positions
  /** Of header arguments, as `asHeader` writes them. */
  headers: Positions
  /** The positions of the tools that have names which are not here. */
  incomplete: number[]
}

export interface ToolArguments {
  operation: Operation
  /** With the preset ones too. */
  all: readonly Argument[]
  schemas: SchemaSet
}

/** Takes all the tools of an edition, in their order. */
export class ArgumentIndexWriter {
  private readonly names = new Map<string, number[]>()
  private readonly headers = new Map<string, number[]>()
  private readonly incomplete: number[] = []
  private position = -1

  add(tool: ToolArguments): void {
    this.position++
    for (const argument of tool.all) {
      const { target } = argument
      for (const name of namesOf(argument)) this.file(this.names, name)
      if (typeof target === 'object' && target.in === 'header') this.file(this.headers, asHeader(target.name))
      if (!sendsMembers(argument, tool)) continue
      const members = memberNames(argument, tool.schemas)
      if (!members) this.incomplete.push(this.position)
      for (const name of members ?? []) this.file(this.names, name)
    }
  }

  get index(): ArgumentIndex {
    return { names: [...this.names], headers: [...this.headers], incomplete: this.incomplete }
  }

  /** A checksum, and then the index as JSON. */
  finish(): Uint8Array {
    const json = Buffer.from(JSON.stringify(this.index))
    return Buffer.concat([checksumOf(json), json])
  }

  private file(table: Map<string, number[]>, name: string): void {
    const positions = table.get(name)
    if (!positions) table.set(name, [this.position])
    else if (positions.at(-1) !== this.position) positions.push(this.position)
  }
}

/** Undefined if the bytes are damaged. */
export function decodeArgumentIndex(bytes: Uint8Array): ArgumentIndex | undefined {
  const json = bytes.subarray(CHECKSUM_BYTES)
  const isWhole = json.length > 0 && checksumOf(json).equals(bytes.subarray(0, CHECKSUM_BYTES))
  return isWhole ? JSON.parse(Buffer.from(json).toString()) : undefined
}

/**
 * The positions of the tools that have a name for sure, and of those that may have it. Only its operation tells
 * whether a tool with `owner` has `owner.id`. No other tool has the name.
 */
export function toolsWithArgument(index: ArgumentIndex, name: string): Record<'sure' | 'possible', number[]> {
  const positions = (table: Positions, matches: (known: string) => boolean): number[] =>
    table.filter(([known]) => matches(known)).flatMap(([, found]) => found)
  const header = asHeader(name)
  const outer = name.includes('.') ? positions(index.names, (known) => name.startsWith(`${known}.`)) : []
  return {
    sure: [
      ...positions(index.names, (known) => known === name),
      ...positions(index.headers, (known) => known === header),
    ],
    possible: [...outer, ...index.incomplete],
  }
}

/** Undefined if they are too many, or if the schema is nested too deep to be read. */
function memberNames({ name, original, schema }: Argument, schemas: SchemaSet): string[] | undefined {
  try {
    const members = new Set<string>()
    for (const { properties = {} } of bodyParts(schema, schemas)) {
      for (const member of Object.keys(properties)) {
        members.add(member)
        if (members.size > MAX_MEMBERS) return undefined
      }
    }
    // A rule reads `body.id` as the field `id` of `body`, never as a field with a dot in its name.
    return [...members].filter(
      (member) => !member.startsWith(`${name}.`) && !member.startsWith(`${original}.`),
    )
  } catch (error) {
    if (error instanceof RangeError) return undefined
    throw error
  }
}

function checksumOf(json: Uint8Array): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES)
  checksum.writeUInt32BE(crc32(json))
  return checksum
}
