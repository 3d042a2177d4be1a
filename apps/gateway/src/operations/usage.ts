/** The operations that read the call log and the log of changes. */

import { durationSchema, parseDuration, percentEncode } from '@toolprism/catalog'
import type { CallFilter, CallRecord, ChangeEvent, Outcome } from '@toolprism/catalog/store'
import { z } from 'zod'
import { KeyLabels, parseKeyLabel } from '../auth/key-labels.ts'
import type { Storage } from '../storage.ts'

export const OUTCOMES = [
  'ok',
  'upstream_error',
  'failed',
  'invalid',
  'rate_limited',
  'cancelled',
  'unknown',
  'unknown_tool',
  'denied',
  'needs_approval',
] satisfies Outcome[]

const filters = {
  since: durationSchema.optional().describe('Only entries from this recent period, such as 24h'),
  key: z.string().optional().describe('Only calls by this key. Use NAME#ID if several keys had the name'),
  family: z.string().optional().describe('Only calls to this family'),
  tool: z.string().optional().describe('Only calls to this tool'),
}
const limit = (fallback: number): z.ZodDefault<z.ZodCoercedNumber> =>
  z.coerce.number().int().min(1).max(10_000).default(fallback).describe('Maximum rows to return')

export const usageQuery = z.strictObject({
  ...filters,
  by: z.enum(['key', 'family', 'tool']).default('key').describe('What to group the calls by'),
  limit: limit(1000),
})
export const callFilters = {
  ...filters,
  outcome: z
    .enum([...OUTCOMES, 'not_ok'])
    .optional()
    .describe('Only this outcome. not_ok matches every outcome except ok'),
  method: z
    .string()
    .trim()
    .regex(/^[\w-]{1,40}$/, 'must be an HTTP method, such as DELETE')
    .optional()
    .describe('Only this HTTP method'),
  path: z
    .string()
    .trim()
    .max(500)
    .optional()
    .describe('Only calls whose path contains this text, such as /repos/acme/site'),
  contains: z
    .string()
    .max(200)
    .optional()
    .describe('Only calls with all these words in their text fields, such as the tool, path or reason'),
  before: z.iso.datetime().optional().describe('Only calls before this time'),
}
export const callsQuery = z.strictObject({
  ...callFilters,
  offset: z.coerce.number().int().min(0).optional().describe('The number of calls to skip'),
  limit: limit(50),
})
export const seriesQuery = z.strictObject({
  ...filters,
  since: durationSchema.default('24h').describe('The period to cover'),
})
export const eventsQuery = z.strictObject({ since: filters.since, limit: limit(50) })

const STEPS_MS = [60_000, 300_000, 900_000, 3_600_000, 21_600_000, 86_400_000]
const MAX_POINTS = 120

export function filterOf(query: z.infer<z.ZodObject<typeof callFilters>>, now: number): CallFilter {
  const { since, before, key, family, tool, outcome, method, path, contains } = query
  return {
    ...parseKeyLabel(key),
    family,
    tool,
    outcome,
    since: since === undefined ? undefined : Math.max(0, now - (parseDuration(since) ?? 0)),
    before: before === undefined ? undefined : Date.parse(before),
    method: method?.toUpperCase(),
    pathParts: path ? spellingsOf(path) : [],
    words: contains?.match(/[^\s\p{Cc}]+/gu) ?? [],
  }
}

/** The log has a path as it was sent, so `team/app` may be there as `team%2Fapp`. */
function spellingsOf(path: string): string[] {
  const text = path.replace(/\p{Cc}/gu, ' ').toWellFormed()
  return [...new Set([text, percentEncode(text), text.split('/').map(percentEncode).join('/')])]
}

export interface UsageRow {
  name: string
  calls: number
  successes: number
  failures: number
  bytes: number
  averageMs: number
}

export async function sumUsage(
  { store, clock }: Storage,
  query: z.infer<typeof usageQuery>,
): Promise<UsageRow[]> {
  const rows = await store.activity.usage(query.by, filterOf(query, clock.now()), query.limit)
  const labels = await KeyLabels.read({ store })
  return rows.map(({ durationMs, principalId, ...row }) => ({
    ...row,
    name: principalId ? labels.ofCaller(row.name, principalId) : row.name,
    failures: row.calls - row.successes,
    averageMs: Math.round(durationMs / row.calls),
  }))
}

export type CallEntry = Omit<CallRecord, 'id' | 'at' | 'principalId'> & { at: string; keyId: string }

export function callEntry({ id: _, principalId, ...call }: CallRecord, labels: KeyLabels): CallEntry {
  return {
    ...call,
    at: new Date(call.at).toISOString(),
    key: labels.ofCaller(call.key, principalId),
    keyId: principalId,
    approver: call.approver && labels.shortest(call.approver),
  }
}

export async function listCalls(storage: Storage, query: z.infer<typeof callsQuery>): Promise<CallEntry[]> {
  const { store, clock } = storage
  const calls = await store.activity.calls(filterOf(query, clock.now()), query.limit, query.offset)
  const labels = await KeyLabels.read(storage)
  return calls.map((call) => callEntry(call, labels))
}

export interface Series {
  stepMs: number
  /** Only the periods that had a call. */
  points: { at: string; calls: number; failures: number }[]
}

export async function callSeries(
  { store, clock }: Storage,
  query: z.infer<typeof seriesQuery>,
): Promise<Series> {
  const span = parseDuration(query.since) ?? 0
  const stepMs = STEPS_MS.find((step) => span / step <= MAX_POINTS) ?? 86_400_000
  const totals = await store.activity.series(stepMs, filterOf(query, clock.now()))
  const points = totals.map(({ at, calls, successes }) => ({
    at: new Date(at).toISOString(),
    calls,
    failures: calls - successes,
  }))
  return { stepMs, points }
}

export type ChangeEntry = Omit<ChangeEvent, 'at'> & { at: string }

export function changeEntry(event: ChangeEvent, labels: KeyLabels): ChangeEntry {
  return { ...event, at: new Date(event.at).toISOString(), actor: labels.shortest(event.actor) }
}

export async function listEvents(
  storage: Storage,
  query: z.infer<typeof eventsQuery>,
): Promise<ChangeEntry[]> {
  const { store, clock } = storage
  const events = await store.activity.events(query.limit, filterOf(query, clock.now()).since)
  const labels = await KeyLabels.read(storage)
  return events.map((event) => changeEntry(event, labels))
}
