/** Writes a whole log as JSON lines or CSV, about a thousand rows at a time. */

import { pace } from '@toolprism/catalog'
import type { Batch } from '@toolprism/catalog/store'
import { z } from 'zod'
import { KeyLabels } from '../auth/key-labels.ts'
import type { Storage } from '../storage.ts'
import {
  type CallEntry,
  type ChangeEntry,
  callEntry,
  callFilters,
  changeEntry,
  eventsQuery,
  filterOf,
} from './usage.ts'

export const LOG_FORMATS = ['jsonl', 'csv'] as const
type LogFormat = (typeof LOG_FORMATS)[number]
export const LOG_MEDIA_TYPES = { jsonl: 'application/x-ndjson', csv: 'text/csv; charset=utf-8' }
const format = z.enum(LOG_FORMATS).default('jsonl').describe('JSON Lines or CSV')

export const callExportQuery = z.strictObject({ ...callFilters, format })
export const changeExportQuery = z.strictObject({ since: eventsQuery.shape.since, format })

const CALL_COLUMNS: (keyof CallEntry)[] = [
  'at',
  'key',
  'keyId',
  'tool',
  'method',
  'path',
  'outcome',
  'status',
  'reason',
  'rule',
  'approver',
  'script',
  'family',
  'client',
  'view',
  'requestId',
  'durationMs',
  'bytes',
  'arguments',
]
const CHANGE_COLUMNS: (keyof ChangeEntry)[] = ['at', 'actor', 'action', 'subject']

/** A file that is made while it is read. */
export class LogExport {
  readonly mediaType: string
  readonly fileName: string

  constructor(
    name: string,
    format: LogFormat,
    readonly pieces: AsyncIterable<string>,
  ) {
    this.mediaType = LOG_MEDIA_TYPES[format]
    this.fileName = `toolprism-${name}.${format}`
  }
}

export async function exportCalls(
  storage: Storage,
  query: z.infer<typeof callExportQuery>,
): Promise<LogExport> {
  const labels = await KeyLabels.read(storage)
  const filter = filterOf(query, storage.clock.now())
  const batches = allBatches((before = filter.before) =>
    storage.store.activity.callBatch({ ...filter, before }),
  )
  const pieces = write(batches, (call) => callEntry(call, labels), CALL_COLUMNS, query.format)
  return new LogExport('calls', query.format, pieces)
}

export async function exportChanges(
  storage: Storage,
  query: z.infer<typeof changeExportQuery>,
): Promise<LogExport> {
  const labels = await KeyLabels.read(storage)
  const { since } = filterOf(query, storage.clock.now())
  const batches = allBatches((before) => storage.store.activity.eventBatch({ since, before }))
  const pieces = write(batches, (event) => changeEntry(event, labels), CHANGE_COLUMNS, query.format)
  return new LogExport('changes', query.format, pieces)
}

/** Requests are served between them. */
async function* allBatches<Row>(read: (before?: number) => Promise<Batch<Row>>): AsyncGenerator<Row[]> {
  const yieldNow = pace()
  let before: number | undefined
  do {
    const { rows, next } = await read(before)
    yield rows
    before = next
    await yieldNow()
  } while (before !== undefined)
}

type Cell = string | number | null

async function* write<Row, Column extends string>(
  batches: AsyncIterable<Row[]>,
  entryOf: (row: Row) => Record<Column, Cell>,
  columns: Column[],
  format: LogFormat,
): AsyncGenerator<string> {
  const lineOf = (entry: Record<Column, Cell>): string =>
    format === 'csv' ? csvLine(columns.map((column) => entry[column])) : jsonLine(entry)
  if (format === 'csv') yield csvLine(columns)
  for await (const rows of batches) {
    if (rows.length > 0) yield rows.map((row) => lineOf(entryOf(row))).join('')
  }
}

/** In many countries a spreadsheet splits at semicolons, so a cell may also start after one, a tab or a line break. */
const FORMULA_START = /(^|[;\t\n])(?=(?:[^\S\t\n]|")*[=+\-@＝＋－＠])/g
/** These could make a terminal or a spreadsheet show other text than the log has. */
const CONTROLS = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu

function jsonLine(entry: object): string {
  const escaped = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`
  return `${JSON.stringify(entry).replace(CONTROLS, escaped)}\n`
}

/** RFC 4180, with an apostrophe before whatever a spreadsheet could take for a formula. */
export function csvLine(cells: readonly Cell[]): string {
  const texts = cells.map((cell) => {
    if (typeof cell !== 'string') return cell ?? ''
    const text = cell.replace(CONTROLS, '').replace(FORMULA_START, "$1'")
    return /[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
  })
  return `${texts.join(',')}\r\n`
}
