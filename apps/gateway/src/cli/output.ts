/** Text for a terminal. Whatever came from a document or an upstream loses its control characters. */
import type { Runtime } from './runtime.ts'

/** Bidirectional controls can make a terminal show text in another order than it has. */
const CONTROLS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu

export function printable(text: string): string {
  return text.replace(CONTROLS, '')
}

/** The same value, with every control character escaped. */
export function printableJson(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** The first `toLocaleString` of a process loads locale data, which takes as long as a short command's work. */
function withCommas(amount: number): string {
  if (!Number.isSafeInteger(amount)) return amount.toLocaleString('en-US')
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',')
}

export function count(amount: number, noun: string): string {
  return `${withCommas(amount)} ${noun}${amount === 1 ? '' : 's'}`
}

export function shortTime(iso: string | null): string {
  return iso ? `${iso.slice(0, 10)} ${iso.slice(11, 19)}Z` : ''
}

type Cell = string | number | null | undefined

/** Columns as wide as their content, numbers to the right. */
function formatTable(headings: string[], rows: Cell[][]): string {
  const cellText = (cell: Cell): string =>
    typeof cell === 'number' ? withCommas(cell) : printable(cell ?? '').replace(/\s+/g, ' ')
  const lines = [headings, ...rows.map((row) => row.map(cellText))]
  const widths = headings.map((_, column) =>
    lines.reduce((max, line) => Math.max(max, line[column]?.length ?? 0), 0),
  )
  const pad = (text: string, column: number): string =>
    typeof rows[0]?.[column] === 'number'
      ? text.padStart(widths[column] ?? 0)
      : text.padEnd(widths[column] ?? 0)
  return lines.map((line) => line.map(pad).join('  ').trimEnd()).join('\n')
}

const PROGRESS_LINE_MS = 1000
const CLEAR_LINE = '\r\x1b[K'

/** Results go to stdout, and everything else to stderr. */
export class Output {
  /** Set by a command that ends in order, but must exit with a failure. */
  hasFailed = false

  constructor(private readonly runtime: Pick<Runtime, 'stdout' | 'stderr' | 'clock'>) {}

  get isTerminal(): boolean {
    return this.runtime.stdout.isTTY === true
  }

  write(text: string): void {
    this.runtime.stdout.write(this.isTerminal ? printable(text) : text)
  }

  /** Only for output that is no terminal. */
  writeBytes(bytes: Uint8Array): void {
    this.runtime.stdout.write(bytes)
  }

  note(text: string): void {
    this.runtime.stderr.write(`${printable(text)}\n`)
  }

  /** The text of a table. With no rows, `empty` is noted instead. */
  table(headings: string[], rows: Cell[][], empty: string): string {
    if (rows.length > 0) return formatTable(headings, rows)
    this.note(empty)
    return ''
  }

  /** One line that is rewritten on a terminal, and a line a second elsewhere. Short work shows nothing. */
  progress(): { show(done: number, total: number, label: string): void; end(): void } {
    const { stderr, clock } = this.runtime
    let shownAt = clock.monotonic.now()
    return {
      show: (done, total, label) => {
        const line = printable(`[${done + 1}/${total}] ${label}`)
        if (stderr.isTTY) stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns ?? 0) - 1))
        else if (clock.monotonic.now() - shownAt >= PROGRESS_LINE_MS) {
          shownAt = clock.monotonic.now()
          this.note(line)
        }
      },
      end: () => {
        if (stderr.isTTY) stderr.write(CLEAR_LINE)
      },
    }
  }
}
