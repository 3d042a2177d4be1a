/** A 2026 client's retry with the answers to a server's questions. It may reach any replica, and may be repeated. */

import { parseExact, type Signal, ToolprismError } from '@toolprism/catalog'
import type { QuestionRecord } from '@toolprism/catalog/store'
import type { RoundInput } from '@toolprism/views'
import { WRITE_CAUTION } from '../../calls/call-effect.ts'
import { type FormCall, pollUntil } from './form-call.ts'
import { HeldCall, type HolderParts, type Outcome, type RunCall, type Step } from './held-call.ts'
import { answersIn } from './open-questions.ts'

/** A holder takes an answer within a moment. After this long, a call that any replica can resume goes on here. */
const TAKE_OVER_MS = 2000
/** After this long without a sign of life, the holder counts as stopped. */
const SILENCE_MS = 20_000
/** A collected result is kept this much longer, for a client that did not receive it. */
const REPEAT_MS = 60_000

export async function collectStep(
  id: string,
  call: FormCall,
  { run, signal }: { run: RunCall; signal: Signal },
  parts: HolderParts,
): Promise<Step> {
  const { workspace, open } = parts
  const { store, clock } = workspace
  const asked = await open.find(id, call)
  if (!asked) throw unknownStateError()
  const mayGoOn = await open.answer(asked, call, call.request.inputResponses)
  if (!mayGoOn) throw new ToolprismError('not_found', 'The key has lost this tool or its source meanwhile.')

  for (let seen = asked; ; ) {
    const since = clock.monotonic.now()
    const patienceMs = seen.resume === null ? SILENCE_MS : TAKE_OVER_MS
    const hasChanged = (row: QuestionRecord): boolean =>
      row.expiresAt !== seen.expiresAt || row.isTaken !== seen.isTaken
    const row = await pollUntil(
      () => store.questions.get(id),
      (latest) =>
        latest?.outcome !== null ||
        hasChanged(latest) ||
        signal.aborted ||
        clock.monotonic.now() - since >= patienceMs,
    )
    // A client cancels by leaving. A request that ends because this replica stops can be repeated on another.
    if (signal.aborted && !open.isClosed) await endCall(id, 'The client cancelled this call.', parts)
    signal.throwIfAborted()
    if (!row) throw unknownStateError()
    if (row.outcome) {
      await store.questions.keepUntil(id, Math.min(row.expiresAt, clock.now() + REPEAT_MS))
      return stepIn(row.outcome)
    }
    if (!hasChanged(row)) await replaceHolder(row, call, run, parts)
    seen = row
  }
}

export function unknownStateError(): ToolprismError {
  return new ToolprismError(
    'invalid',
    'This requestState has expired, or belongs to another request. Nothing was sent for this one.',
  )
}

/** Taking the answer first makes sure that a holder which was only slow does not send it too. */
async function replaceHolder(
  row: QuestionRecord,
  call: FormCall,
  run: RunCall,
  parts: HolderParts,
): Promise<void> {
  const { workspace, open } = parts
  const { questions } = workspace.store
  const { id, resume, answer, isTaken } = row
  if (!isTaken && !(await questions.take(id, open.expiresAt))) return
  if (resume && answer) {
    const { requestState, inputResponses }: RoundInput = JSON.parse(resume)
    const given = { requestState, inputResponses: { ...answersIn(answer), ...inputResponses } }
    return new HeldCall(call, given, parts).takeOver(id, run)
  }
  const when = isTaken ? 'after the server had the answer' : 'before the server got the answer'
  await endCall(id, `The replica that ran this call stopped ${when}.`, parts)
}

/** Unless the call has an outcome already. A holder that finds this one in the row cancels the call. */
async function endCall(id: string, reason: string, { workspace, open }: HolderParts): Promise<void> {
  const outcome: Outcome = { error: { code: 'upstream', message: `${reason} ${WRITE_CAUTION}` } }
  await workspace.store.questions.setOutcome(id, JSON.stringify(outcome), open.expiresAt)
}

function stepIn(stored: string): Step {
  const outcome = parseExact<Outcome>(stored)
  if ('error' in outcome) throw new ToolprismError(outcome.error.code, outcome.error.message)
  return outcome.step
}
