/** An operation's path, such as `/repos/{owner}/{repo}`, taken apart once for all its calls. */

import type { HttpOperation } from '../model/operation.ts'
import { percentEncode } from './styles.ts'

export const PLACEHOLDER = /\{([^{}]+)\}/g
/** A slash inside a placeholder does not end the segment. */
export const PATH_SEGMENT = /(\/?)((?:\{[^{}]*\}|[^/])+)/g

/** Encoded text at the even places, and the names of placeholders at the odd ones. */
export type Pieces = readonly string[]

interface Segment {
  /** The slashes before its own, as in `a//b`. */
  before: string
  slash: string
  pieces: Pieces
  isAtEnd: boolean
}

export interface PathTemplate {
  segments: Segment[]
  /** The slashes after the last segment. */
  end: string
  /** A query that is written into the path. */
  query: string
}

const templates = new WeakMap<HttpOperation, PathTemplate>()

export function templateOf(operation: HttpOperation): PathTemplate {
  const known = templates.get(operation)
  if (known) return known
  const [template = ''] = operation.path.split('#')
  const [path = '', query = ''] = template.split(/\?(.*)/)
  const segments: Segment[] = []
  let read = 0
  for (const match of path.matchAll(PATH_SEGMENT)) {
    const [whole, slash = '', segment = ''] = match
    const before = path.slice(read, match.index)
    read = match.index + whole.length
    segments.push({ before, slash, pieces: piecesOf(segment), isAtEnd: read === path.length })
  }
  const parsed = { segments, end: path.slice(read), query }
  templates.set(operation, parsed)
  return parsed
}

export function piecesOf(template: string): Pieces {
  return template.split(PLACEHOLDER).map((piece, at) => (at % 2 === 1 ? piece : encodeLiteral(piece)))
}

export function fillPieces(pieces: Pieces, fill: (name: string) => string): string {
  return pieces.reduce((text, piece, at) => text + (at % 2 === 1 ? fill(piece) : piece), '')
}

/** Encodes what a document wrote into a path key, leaving alone what is already encoded. */
function encodeLiteral(text: string): string {
  return text.replace(/[^\w\-.~!$&'()*+,;=:@/?%[\]{}]+|%(?![\da-f]{2})/gi, percentEncode)
}
