/** Turns the end of a script into its result. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { type Signal, ToolprismError } from '@toolprism/catalog'
import { calledTool, type ScriptRequest } from '@toolprism/views'
import type { CallContext } from '../../request-context.ts'
import { type PresentParts, presentReply } from '../present-reply.ts'
import { noteBlocks, textIn } from '../results/blocks.ts'
import { runShaping } from '../results/run-shaping.ts'
import type { KeptNote } from '../results/show-text.ts'
import type { TextOrBytes } from '../results/whole-reply.ts'
import { LAST_REPLY_JOB } from './last-reply.ts'
import type { ScriptEnd } from './messages.ts'
import type { ScriptCallParts, ScriptCalls } from './script-calls.ts'
import { describeFailure, describeLeftCalls, describeLogs, describeWrites } from './script-report.ts'

const NO_VALUE = 'The script returned nothing. End it with "return" and a value.'
const UNSENT_WRITES = 'It ended before some of its writes were sent.'
const MIN_VALUE_BYTES = 1000

type ReportParts = PresentParts & Pick<ScriptCallParts, 'onError'>

export interface FinishedScript {
  request: ScriptRequest
  /** The tools of `writes`. */
  declared: ReadonlySet<string>
  end: ScriptEnd
  calls: ScriptCalls
  logs: string[]
  signal: Signal
}

export async function presentScript(
  script: FinishedScript,
  context: CallContext,
  parts: ReportParts,
): Promise<CallToolResult> {
  const { request, declared, end, calls, logs } = script
  const { resultLimit, selection } = context.plan
  const unsent = end.leftCalls.filter(
    ({ tool, wasStarted }) => !wasStarted && calledTool(selection, tool)?.readOnly === false,
  )
  const writes = describeWrites(calls.writes, unsent, resultLimit / 4)
  // After a failure, calls are left as a matter of course.
  const left = end.failure || end.leftCalls.length === 0 ? '' : describeLeftCalls(end.leftCalls)
  const failure = end.failure ?? (unsent.length > 0 ? { cause: UNSENT_WRITES } : undefined)
  // A link is checked against one tool, and a script's result may come from many.
  const unlinked = { ...context, baseUrl: undefined }

  if (failure) {
    const sections = [
      describeFailure(failure, request.code),
      left,
      ...calls.sourceNotes,
      declared.size + calls.writes.length > 0 && writes,
      await describeLastReply(script, context, parts),
      describeLogs(logs),
    ]
    const text = sections.filter(Boolean).join('\n')
    return present({ text, mediaType: 'text/plain', isError: true }, script, unlinked, parts)
  }

  const hasDoubtfulWrite = calls.writes.some(({ effect }) => effect !== 'done')
  const notes = [
    !end.value && logs.length === 0 && NO_VALUE,
    left,
    ...calls.sourceNotes,
    (hasDoubtfulWrite || (left && calls.writes.length > 0)) && writes,
    describeLogs(logs),
  ].filter((note) => typeof note === 'string')
  const room = Math.max(MIN_VALUE_BYTES, resultLimit - Buffer.byteLength(notes.join('\n')))
  const { content, ...rest } = await present(
    { text: end.value ?? 'null', mediaType: 'application/json', isError: false },
    script,
    { ...unlinked, plan: { ...context.plan, resultLimit: room } },
    parts,
  )
  // A `select` that fails is an error too, and the script must not be run again for it.
  if (rest.isError && calls.writes.length > 0 && !notes.includes(writes)) notes.unshift(writes)
  return { content: [...content, ...noteBlocks(...notes)], ...rest }
}

/** As any reply: what is too long is cut, and kept. It is kept under the names of all the tools that it may come from. */
function present(
  { text, mediaType, isError }: { text: TextOrBytes; mediaType: string; isError: boolean },
  { request, calls, signal }: FinishedScript,
  context: CallContext,
  parts: PresentParts,
): Promise<CallToolResult> {
  const reply = { body: { type: 'text' as const, mediaType, text }, notes: [], isError, bytes: text.length }
  const tool = { name: [...calls.tools].join(' ') }
  // The report of a cancelled script is still read on the command line.
  const call = {
    tool,
    select: request.select,
    signal: signal.aborted ? new AbortController().signal : signal,
  }
  return presentReply(reply, call, context, parts)
}

async function describeLastReply(
  { calls, signal }: FinishedScript,
  context: CallContext,
  { capacity, results, onError }: ReportParts,
): Promise<string> {
  if (!calls.lastReply || signal.aborted) return ''
  const { tool, page, reply } = calls.lastReply
  const work = { callerId: context.caller.principal.id, signal, select: undefined, bytes: reply.bytes }
  try {
    const { outline, mediaType, bytes } = await runShaping(
      LAST_REPLY_JOB,
      { body: reply.body },
      work,
      capacity,
    )
    const subject = page ? `Page ${page} of ${tool}` : `The last reply, from ${tool},`
    const note = `${subject} has this shape: ${outline}.`
    const kept: KeptNote = { type: 'kept', reason: 'failure', mediaType, body: bytes, note, role: 'note' }
    return textIn(await results.keepWithNote(kept, tool, context)) ?? ''
  } catch (error) {
    // The rest of the report lists the writes, so even a bug here must not lose it.
    const isKnown = error instanceof ToolprismError
    if (!isKnown) onError(error)
    return `The last reply, from ${tool}, cannot be shown.${isKnown ? ` ${error.message}` : ''}`
  }
}
