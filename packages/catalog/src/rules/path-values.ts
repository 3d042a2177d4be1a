/** What the other values of a path can do to one of them, on a server that decodes a path before it routes. */

import type { Budget } from '../model/budget.ts'
import { isObject } from '../model/json.ts'
import type { HttpOperation, Parameter } from '../model/operation.ts'
import type { BoundArguments } from '../requests/bind-arguments.ts'
import { PATH_SEGMENT, PLACEHOLDER } from '../requests/path-template.ts'
import { scalarText } from '../requests/styles.ts'
import { climbs, decodings } from './readings.ts'

/** A path value with a slash, or one after it. A part of it may land in the place of a later value. */
export interface Shift {
  name: string
  text: string
}

/** The parameters of a path, as they stand to one of them. */
export interface PathNeighbours {
  all: Parameter[]
  earlier: Parameter[]
  /** Those of its segment, as in `{base}...{head}`, and the texts between them. */
  sharing: Parameter[]
  joints: string[]
}

/** Undefined if the parameter is not in the path itself. */
export function neighboursOf(
  own: Parameter,
  { path, parameters }: HttpOperation,
): PathNeighbours | undefined {
  const inPath = parameters.filter((parameter) => parameter.in === 'path')
  const named = (placeholder: string): Parameter[] =>
    inPath.filter(({ name }) => name === placeholder || name === placeholder.replace(/[=:].*|\.{3}$/s, ''))
  const segments = [...path.replace(/[?#].*/s, '').matchAll(PATH_SEGMENT)].map(([, , segment = '']) => {
    const pieces = segment.split(PLACEHOLDER)
    return {
      sharing: pieces.filter((_, at) => at % 2 === 1).flatMap(named),
      joints: pieces.slice(1, -1).filter((_, at) => at % 2 === 1),
    }
  })
  const all = segments.flatMap(({ sharing }) => sharing)
  const segment = segments.find(({ sharing }) => sharing.includes(own))
  return segment && { all, earlier: all.slice(0, all.indexOf(own)), ...segment }
}

/** Undefined if nobody can tell which value the server will find in the parameter's place. */
export function shiftsBefore(
  { all, earlier, sharing, joints }: PathNeighbours,
  { parameters, fixed }: BoundArguments,
  steps: Budget,
): Shift[] | undefined {
  const shifts: Shift[] = []
  for (const parameter of all) {
    if (fixed.includes(parameter)) continue
    const value = parameters.get(parameter) ?? ''
    const isEarlier = earlier.includes(parameter)
    const texts =
      typeof value === 'object' ? (isObject(value) ? Object.entries(value) : [value]).flat() : [value]
    if (isEarlier && texts.length === 0) return undefined
    for (const text of texts.map(scalarText)) {
      const forms = decodings(text, steps)
      if (!forms || forms.some(climbs) || (isEarlier && text === '')) return undefined
      const hasJoint = (form: string): boolean => joints.some((joint) => form.includes(joint))
      if (sharing.includes(parameter) && forms.some(hasJoint)) return undefined
      // A value with a fixed number of segments leaves the others where they belong.
      const hasFixedLength = parameter.segments?.includes('**') === false && forms.length === 1
      const moves = !hasFixedLength && forms.some((form) => /[/\\]/.test(form))
      if (isEarlier && (moves || shifts.length > 0)) shifts.push({ name: parameter.name, text })
    }
  }
  return shifts
}
