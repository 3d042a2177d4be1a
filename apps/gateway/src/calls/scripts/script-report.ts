/** What a model is told about a script, beside its value. */

import { shorten } from '@toolprism/catalog'
import type { Effect } from '../call-effect.ts'
import { joinArguments, sharedArguments } from './brief-arguments.ts'
import type { LeftCall, ScriptFailure } from './messages.ts'
import type { Write } from './script-calls.ts'

const MAX_SOURCE_LENGTH = 200
const ARGUMENTS_LENGTH = { least: 40, most: 300 }
const MAX_PLACES = 10
const EFFECTS: Effect[] = ['unknown', 'failed', 'done']
const NO_MODULES = 'A script has no network, files or modules. Reach an API with await call(name, args).'
/** For this error the engine gives the line of an earlier step. */
const FAILED_DESTRUCTURING = /^TypeError: cannot convert to object$/

/** For what models often expect of a script, and do not find. */
const HINTS: [RegExp, string][] = [
  [/'(fetch|require|process|XMLHttpRequest|Deno|axios)' is not defined|could not load module/, NO_MODULES],
  [FAILED_DESTRUCTURING, 'Look for a value that is taken apart with { … } but is null or undefined.'],
  [/'Buffer' is not defined/, 'For base64 of text, use toBase64(text) and fromBase64(base64).'],
  [/'(call_tool|callTool|tools|\w+_\w+)' is not defined/, 'A tool is called with await call(name, args).'],
  [/'structuredClone' is not defined/, 'Copy data with JSON.parse(JSON.stringify(value)).'],
]

export function describeFailure({ cause, line, isInterrupted }: ScriptFailure, code: string): string {
  const source = line ? (code.split('\n')[line - 1] ?? '').trim() : ''
  const isImport = cause.startsWith('SyntaxError') && /^(import|export)\b/.test(source)
  const hint = isImport ? NO_MODULES : HINTS.find(([pattern]) => pattern.test(cause))?.[1]
  const place = isInterrupted || FAILED_DESTRUCTURING.test(cause) ? 'At or after' : 'At'
  const lines = [
    `The script failed. ${cause}`,
    source && `${place} line ${line}: ${shorten(source, MAX_SOURCE_LENGTH)}`,
    hint,
  ]
  return lines.filter(Boolean).join('\n')
}

/** Each write, within about `room` bytes. `unsent` are the writes that still waited for their turn. */
export function describeWrites(writes: Write[], unsent: LeftCall[], room: number): string {
  if (writes.length + unsent.length === 0) return 'No write was sent.'
  const { least, most } = ARGUMENTS_LENGTH
  const length = Math.max(least, Math.min(most, Math.floor(room / writes.length)))
  const shared = sharedByTool(writes)
  const lineOf = ({ effect, evidence, tool, arguments: brief }: Write): string =>
    `${effect} (${evidence}): ${tool} ${joinArguments(brief, shared.get(tool) ?? new Set(), length)}`
  const lines = EFFECTS.flatMap((effect) => writes.filter((write) => write.effect === effect).map(lineOf))
  if (unsent.length > 0) lines.push(`failed (not sent): ${placesOf(unsent)}`)
  const has = (effect: Effect): boolean => writes.some((write) => write.effect === effect)
  const advice = [
    has('done') && 'Nothing was undone. Do not repeat the "done" writes in the next script.',
    has('unknown') && 'Check whether an unknown one took effect before you repeat it.',
  ]
  return [['Writes:', ...advice].filter(Boolean).join(' '), ...lines].join('\n')
}

export function describeLeftCalls(calls: LeftCall[]): string {
  const advice = 'Await every call: use for...of or Promise.all, not forEach.'
  return `These calls were not awaited, and the script ended without their replies: ${placesOf(calls)}. ${advice}`
}

export function describeLogs(logs: string[]): string {
  return logs.length > 0 ? `Logs:\n${logs.join('\n')}` : ''
}

function sharedByTool(writes: Write[]): Map<string, Set<string>> {
  const tools = new Set(writes.map(({ tool }) => tool))
  const argumentsOf = (tool: string): string[][] =>
    writes.filter((write) => write.tool === tool).map((write) => write.arguments)
  return new Map([...tools].map((tool) => [tool, sharedArguments(argumentsOf(tool))]))
}

function placesOf(calls: LeftCall[]): string {
  const counts = new Map<string, number>()
  for (const { tool, line } of calls) {
    const place = line ? `${tool} at line ${line}` : tool
    counts.set(place, (counts.get(place) ?? 0) + 1)
  }
  const places = [...counts].map(([place, count]) => (count > 1 ? `${place} (${count} calls)` : place))
  const more = places.length > MAX_PLACES ? ` and ${places.length - MAX_PLACES} more` : ''
  return places.slice(0, MAX_PLACES).join(', ') + more
}
