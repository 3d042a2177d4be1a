/**
 * The questions that a server asks over one connection. A 2026 server asks in its answer to a request, so the caller
 * is known. A 2025 server sends a request of its own, which names no call. That is relayed only where it cannot be
 * meant for anyone else.
 */

import {
  CLIENT_CAPABILITIES_META_KEY,
  type Client,
  type ElicitResult,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/client'
import { asObject, type JsonObject, mapValues, Stopper } from '@toolprism/catalog'
import { InFlight } from '../workers/in-flight.ts'
import { type Asker, InputNeededError, type Obstacle } from './input-needed.ts'
import type { Roots } from './roots.ts'
import type { ServerMessage } from './server-request.ts'

const CANCELLED: ElicitResult = { action: 'cancel' }

export interface QuestionOptions {
  /** False if the server is to be told that nobody can be asked. */
  isOn: boolean
  /** Whether all calls over the connection are the same caller's. */
  hasOneCaller: boolean
  roots: Roots
  redact<T>(value: T): T
}

export class ServerQuestions {
  /** Each one aborts when its request has ended. */
  private readonly running = new InFlight<Asker, [Asker, Stopper]>()
  private readonly withdrawing = new AbortController()

  /** For a client that is not connected yet. Many servers list a tool that asks only if they are told that it may. */
  constructor(
    private readonly client: Client,
    private readonly options: QuestionOptions,
  ) {
    if (!options.isOn) return
    client.registerCapabilities({ elicitation: { form: {}, url: {} } })
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
      this.relay(params, mcpReq.signal),
    )
  }

  /** `send` must set `allowInputRequired`. Throws an `InputNeededError` if the request is to be repeated with input. */
  async during<Result>(
    asker: Asker,
    message: ServerMessage,
    send: (message: ServerMessage) => Promise<Result>,
  ): Promise<Result> {
    const isModern = this.client.getProtocolEra() === 'modern'
    const ended = isModern ? undefined : new Stopper()
    if (ended) this.running.set(asker, [asker, ended])
    let result: Result
    try {
      result = await send(isModern ? this.forRound(message, asker) : message)
    } catch (error) {
      throw error instanceof ProtocolError ? this.readRefusal(error, asker) : error
    } finally {
      this.running.delete(asker)
      // Making an error for each call would be slow, and most ask nothing.
      if (asker.isAsking) ended?.abort()
    }
    if (!isModern || !isInputRequiredResult(result)) return result
    throw this.inputNeeded(result.inputRequests ?? {}, result.requestState)
  }

  /** For a 2026 task, which waits while its user is asked. Without all the answers, the call's result says why. */
  async answerTask(asker: Asker, requests: JsonObject, ended: AbortSignal): Promise<JsonObject | undefined> {
    const { questions, resume, obstacle } = this.inputNeeded(requests, undefined).needed
    if (obstacle) {
      asker.explain(obstacle)
      return undefined
    }
    const signal = AbortSignal.any([ended, this.withdrawing.signal])
    const answers: [string, ElicitResult][] = []
    for (const [name, params] of Object.entries(questions)) {
      const answer = await asker.ask(params, signal)
      if (!answer) return undefined
      answers.push([name, answer])
    }
    return { ...resume?.inputResponses, ...Object.fromEntries(answers) }
  }

  /** For a connection that is being replaced: the next one must not wait for a person. */
  withdraw(): void {
    this.withdrawing.abort()
  }

  /** A 2026 server is told with each request what that caller's client can show. */
  private forRound(message: ServerMessage, { modes, input }: Asker): ServerMessage {
    const { params } = message
    const { isOn, roots } = this.options
    const capabilities = {
      ...(isOn && modes.length > 0 && { elicitation: Object.fromEntries(modes.map((mode) => [mode, {}])) }),
      ...(roots.list.roots.length > 0 && { roots: {} }),
    }
    const _meta = { ...asObject(params._meta), [CLIENT_CAPABILITIES_META_KEY]: capabilities }
    return { ...message, params: { ...params, ...input, _meta } } as ServerMessage
  }

  private inputNeeded(requests: JsonObject, requestState: string | undefined): InputNeededError {
    const { roots, redact } = this.options
    const ofMethod = (method: string): JsonObject =>
      Object.fromEntries(
        Object.entries(requests).filter(([, request]) => asObject(request).method === method),
      )
    const questions = mapValues(ofMethod('elicitation/create'), (request) => redact(asObject(request).params))
    const inputResponses = mapValues(ofMethod('roots/list'), () => roots.list)
    const known = Object.keys(questions).length + Object.keys(inputResponses).length
    return new InputNeededError({
      questions,
      resume: { inputResponses, requestState },
      obstacle: known < Object.keys(requests).length ? 'sampling' : this.obstacleTo(questions),
    })
  }

  private readRefusal(error: ProtocolError, asker: Asker): Error {
    const { elicitations, requiredCapabilities } = asObject(error.data)
    if (error.code === ProtocolErrorCode.MissingRequiredClientCapability) {
      const { elicitation, sampling } = asObject(requiredCapabilities)
      if (elicitation) asker.explain(this.options.isOn ? 'client' : 'turned off')
      if (sampling) asker.explain('sampling')
    }
    const asksForLinks =
      error.code === ProtocolErrorCode.UrlElicitationRequired && Array.isArray(elicitations)
    if (!asksForLinks || elicitations.length === 0) return error
    // The server has not run the request, and wants it again once the user has opened these.
    const questions = Object.fromEntries(
      elicitations.map((params, at) => [
        `link${at + 1}`,
        { ...asObject(this.options.redact(params)), mode: 'url' },
      ]),
    )
    return new InputNeededError({ questions, resume: undefined, obstacle: this.obstacleTo(questions) })
  }

  private obstacleTo(questions: JsonObject): Obstacle | undefined {
    return this.options.isOn || Object.keys(questions).length === 0 ? undefined : 'turned off'
  }

  private async relay(params: unknown, cancelled: AbortSignal): Promise<ElicitResult> {
    const calls = this.running.values()
    // A call that waits for its user is not the one that asks now, unless it is alone.
    const candidates = calls.length === 1 ? calls : calls.filter(([asker]) => !asker.isAsking)
    const [only] = candidates
    if (!this.options.hasOneCaller || !only || candidates.length > 1) {
      for (const [asker] of candidates) asker.explain(this.options.hasOneCaller ? 'several calls' : 'shared')
      return CANCELLED
    }
    const [asker, ended] = only
    const signal = AbortSignal.any([cancelled, ended.abortSignal, this.withdrawing.signal])
    return (await asker.ask(this.options.redact(params), signal)) ?? CANCELLED
  }
}
