/** The short path for a call that may send progress or ask its user, such as one to an MCP source. */

import {
  CLIENT_CAPABILITIES_META_KEY,
  isInputRequiredResult,
  SERVER_INFO_META_KEY,
} from '@modelcontextprotocol/server'
import { type Signal, stringifyExact } from '@toolprism/catalog'
import type { QuestionMode, View } from '@toolprism/views'
import { callForClient } from './client-call.ts'
import { encodeAnswer } from './encode-answer.ts'
import { type ClientRequest, modesIn } from './forms/form-call.ts'
import type { Step } from './forms/held-call.ts'
import type { ServerOptions } from './sdk-server.ts'
import { errorAnswer, type PlainCall } from './short-path.ts'

export interface StreamedExchange {
  signal: Signal
  /** The view as it is now. */
  reopen(): Promise<View>
  /** What a 2025 client said when its session began. */
  sessionModes: readonly QuestionMode[]
  /** Takes the JSON of each message that goes ahead of the answer. */
  stream: { send(message: string): void }
}

/** The JSON-RPC answer. Undefined if the client has cancelled the call. */
export async function answerStreamedCall(
  { id, isModern, name, arguments: given, meta }: PlainCall,
  view: View,
  options: ServerOptions,
  { signal, reopen, sessionModes, stream }: StreamedExchange,
): Promise<string | Buffer | undefined> {
  const request: ClientRequest = {
    isInRounds: isModern,
    modes: isModern ? modesIn(meta[CLIENT_CAPABILITIES_META_KEY]) : sessionModes,
    send: async (message) => stream.send(stringifyExact({ jsonrpc: '2.0', ...message })),
  }
  const call = { request, meta, subject: [name, given], signal, view, reopen }
  let answer: string | Buffer
  try {
    const step = await callForClient(call, options.forms, (called, callOptions) =>
      called.call(name, given, callOptions),
    )
    const result = isModern ? inModernForm(step, options) : step
    answer = isInputRequiredResult(result)
      ? stringifyExact({ result, jsonrpc: '2.0', id })
      : encodeAnswer(result, id)
  } catch (error) {
    answer = errorAnswer(id, error, options)
  }
  return signal.aborted ? undefined : answer
}

function inModernForm(step: Step, { info }: ServerOptions): Step {
  const _meta = { [SERVER_INFO_META_KEY]: info, ...step._meta }
  return Object.assign({}, step, { resultType: step.resultType ?? 'complete', _meta }) as Step
}
