/**
 * How the gateway asks a client's user, for an approval and for a server alike. The question carries the secret of a
 * row in the database. The answer changes only that row, so it may reach any replica, and whoever waits reads it there.
 */

import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { asObject, asString, isObject, type JsonObject } from '@toolprism/catalog'
import type { QuestionMode, View } from '@toolprism/views'
import { hasNeededTool } from '../../calls/questions/still-allowed.ts'

const FIRST_POLL_MS = 20
const POLL_MS = 200
/** The id of a 2025 request: what is asked for, the secret of its row, and what makes the id unique. */
const REQUEST_ID = /^(approval|question):([\w-]{1,64}):/

type FormKind = 'approval' | 'question'

/** The caller of a request that may bring an answer. */
export interface Answerer {
  principalId: string
  hasTool(name: string): Promise<boolean>
}

/** What a client's request brings for questions, and the way back to that client. */
export interface ClientRequest {
  /** In 2026 a question is the result, and the client repeats the request with its answer. */
  isInRounds: boolean
  /** What the client can show. */
  modes: readonly QuestionMode[]
  /** A repeated 2026 request has these two. */
  requestState?: unknown
  inputResponses?: JsonObject | undefined
  /** Sends a notification, or with an id a request, ahead of the answer. */
  send(message: { id?: string; method: string; params?: JsonObject }): Promise<void>
}

/** A call during which its user may be asked. */
export interface FormCall extends Answerer {
  request: ClientRequest
  /** What the request names, with its arguments. A 2026 client must repeat it with its answer. */
  subject: unknown
}

export function answererOf(principalId: string, currentView: () => View | Promise<View>): Answerer {
  return {
    principalId,
    hasTool: async (name) => hasNeededTool(await currentView(), name),
  }
}

/** `elicitation: {}` means forms, as it did before there were other modes. */
export function modesIn(capabilities: unknown): QuestionMode[] {
  const { elicitation } = asObject(capabilities)
  if (!isObject(elicitation)) return []
  if (!('url' in elicitation)) return ['form']
  return 'form' in elicitation ? ['form', 'url'] : ['url']
}

/** Whether a message is a 2025 client's answer to a form. */
export function isFormAnswer(message: unknown): boolean {
  return isObject(message) && !('method' in message) && REQUEST_ID.test(asString(message.id))
}

/** For a message of which `isFormAnswer` is true. An error has no `result`. */
export function readFormAnswer(message: unknown): { kind: FormKind; secret: string; result: unknown } {
  const { id, result } = asObject(message)
  const [, kind, secret = ''] = REQUEST_ID.exec(asString(id)) ?? []
  return { kind: kind as FormKind, secret, result }
}

/** In 2025 a question is a request on the call's stream. Returns a function that withdraws the question. */
export async function showOnStream(
  { request }: FormCall,
  kind: FormKind,
  secret: string,
  params: JsonObject,
): Promise<() => Promise<void>> {
  const id = `${kind}:${secret}:${randomUUID()}`
  await request.send({ id, method: 'elicitation/create', params })
  return () => request.send({ method: 'notifications/cancelled', params: { requestId: id } }).catch(() => {})
}

/** Reads a row again and again, until the wait for it is over. Returns what was read last. */
export async function pollUntil<Row>(read: () => Promise<Row>, isOver: (row: Row) => boolean): Promise<Row> {
  for (let ms = FIRST_POLL_MS; ; ms = Math.min(2 * ms, POLL_MS)) {
    await sleep(ms)
    const row = await read()
    if (isOver(row)) return row
  }
}
