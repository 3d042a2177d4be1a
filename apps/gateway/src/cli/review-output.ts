/** A change that waits, for a terminal. The texts have their invisible characters written out already. */

import type { TextChange } from '../operations/review/edition-texts.ts'
import type { Review } from '../operations/review/review.ts'
import type { LinePair } from '../operations/review/side-by-side.ts'
import { describeGain } from '../sources/changes/describe-gain.ts'
import type { WaitingChange } from '../sources/changes/waiting-change.ts'
import { count, printable } from './output.ts'

const INDENT = '    '
/** The indent, and the mark between the two sides. */
const MARGINS = 7
const MIN_WIDTH = 20
/** Outside a terminal, the old side is padded to this, and no line is broken. */
const PIPED_WIDTH = 60

/** What waits, and why that matters. */
export function waitingLines(change: WaitingChange): string[] {
  const { source, isRejected, added, changed, removed, newReads, newHarmless, gains } = change
  const tools = `${count(added.length, 'tool')} added, ${changed.length} changed, ${removed.length} removed`
  return [
    `${source}: ${isRejected ? 'a rejected change is not published' : 'a change waits for review'} (${tools})`,
    ...newReads.map((tool) => `  ${tool} would be marked read-only. It is a write tool now.`),
    ...newHarmless.map(
      (tool) => `  ${tool} would no longer be marked destructive, and so may run without approval.`,
    ),
    ...gains.map((gain) => `  ${describeGain(gain, true)}`),
  ]
}

/** `columns` is the terminal's width, if there is one. */
export function reviewText(review: Review, columns: number | undefined): string {
  const { blocked, texts } = review
  const sides = new Sides(columns)
  const lines = [
    ...waitingLines(review),
    ...(blocked.length > 0 ? [`  Blocked tools: ${blocked.join(', ')}`] : []),
    '',
    sides.line('PUBLISHED', ' ', 'NEW'),
    ...texts.flatMap((text) => textLines(text, sides)),
  ]
  return printable(lines.join('\n'))
}

function textLines({ kind, name, change, fields }: TextChange, sides: Sides): string[] {
  const fieldLines = fields.flatMap((field) => [
    `  ${field.name.replace(/\s/g, ' ')}`,
    ...field.passages.flatMap((pairs, index) => [
      ...(index > 0 ? [sides.line('…', ' ', '…')] : []),
      ...pairs.flatMap((pair) => sides.linesOf(pair)),
    ]),
  ])
  return ['', `${kind} ${name}: ${change}`, ...fieldLines]
}

/** Two columns, with the marks of `diff --side-by-side` between them. */
class Sides {
  private readonly width: number

  constructor(private readonly columns: number | undefined) {
    this.width = columns ? Math.max(MIN_WIDTH, Math.floor((columns - MARGINS) / 2)) : PIPED_WIDTH
  }

  linesOf(pair: LinePair): string[] {
    const [left, right] = [this.wrapped(pair.before), this.wrapped(pair.after)]
    const length = Math.max(left.length, right.length)
    return Array.from({ length }, (_, at) => this.line(left[at] ?? '', markOf(pair), right[at] ?? ''))
  }

  line(left: string, mark: string, right: string): string {
    return `${INDENT}${left.padEnd(this.width)} ${mark} ${right}`.trimEnd()
  }

  /** Broken after a space where there is one, and otherwise anywhere. */
  private wrapped(line: string | null): string[] {
    const text = (line ?? '').replaceAll('\t', '  ')
    if (!this.columns) return [text]
    const piece = new RegExp(`.{1,${this.width}}$|.{1,${this.width - 1}} |.{${this.width}}`, 'gsu')
    return text.match(piece) ?? ['']
  }
}

function markOf({ before, after }: LinePair): string {
  if (before === null) return '>'
  if (after === null) return '<'
  return before === after ? ' ' : '|'
}
