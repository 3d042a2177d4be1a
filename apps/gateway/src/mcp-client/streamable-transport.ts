import {
  isJsonContentType,
  type JSONRPCMessage,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client'
import { cancelled } from '@toolprism/catalog'
import { InFlight } from '../workers/in-flight.ts'
import { deliver, eventText } from './exact-replies.ts'
import type { HttpAnswer } from './http-answer.ts'
import { HttpRefusal } from './http-refusal.ts'
import { REQUEST_HEADER } from './running-calls.ts'
import type { ServerHttp } from './server-http.ts'

/** The code of the error that stands in for an answer which can no longer come. */
export const STREAM_ENDED = -32099
/** A server should end a stream after its answer. Of those that it has not ended, only the newest stay open. */
const MAX_ANSWERED_STREAMS = 16

type SendOptions = NonNullable<Parameters<StreamableHTTPClientTransport['send']>[1]>

interface RequestStream {
  controller: AbortController
  /** Then there is nothing to abort. */
  hasEnded: boolean
  /** The SDK reads these again when it resumes the stream. */
  sdkOptions: SendOptions
}

/**
 * Ties each call to its stream. Alone, the SDK waits out the timeout when a stream ends without an answer,
 * and leaves open the stream of a cancelled 2025 call, and each one that the server does not end.
 */
export class StreamableTransport extends StreamableHTTPClientTransport {
  /** By the request's id as text, since some servers give it back as one. */
  private readonly streams = new InFlight<string, RequestStream>()
  private readonly answered: RequestStream[] = []

  constructor(
    url: URL,
    private readonly http: ServerHttp,
  ) {
    super(url, { fetch: (address, init = {}) => this.exchange(address, init) })
  }

  /** The client calls this before its own handler. */
  override onmessage = (message: JSONRPCMessage): void => {
    if (!('id' in message) || 'method' in message) return
    const stream = this.streams.get(String(message.id))
    if (!stream) return
    this.streams.delete(String(message.id))
    this.answered.push(stream)
    const oldest = this.answered.length > MAX_ANSWERED_STREAMS ? this.answered.shift() : undefined
    if (oldest && !oldest.hasEnded) oldest.controller.abort('answered')
  }

  override async send(message: JSONRPCMessage, options?: SendOptions): Promise<void> {
    const method = 'method' in message ? message.method : ''
    if (method === 'notifications/cancelled' && 'params' in message) {
      const id = String(message.params?.requestId)
      return super.send(message, options).finally(() => this.endStream(id))
    }
    if (!method || !('id' in message) || options?.onRequestStreamEnd || method === 'subscriptions/listen')
      return super.send(message, options)

    const id = String(message.id)
    const controller = new AbortController()
    // A 2026 request is cancelled by this signal, and not by a notification.
    options?.requestSignal?.throwIfAborted()
    options?.requestSignal?.addEventListener('abort', () => this.endStream(id), { once: true })
    // The client ignores a second answer to the same request.
    const onRequestStreamEnd = (): void =>
      this.onmessage({
        jsonrpc: '2.0',
        id: message.id,
        error: { code: STREAM_ENDED, message: 'stream ended' },
      })
    // Only a call's request has headers of its own.
    const headers = options?.headers && { [REQUEST_HEADER]: id, ...options.headers }
    // The SDK would join this signal with the connection's, and Node keeps a record of each such pair until the
    // connection ends. So a call's signal is added only in `exchange`, after that step.
    const requestSignal = headers ? undefined : controller.signal
    const sdkOptions = Object.assign({}, options, { headers, requestSignal, onRequestStreamEnd })
    this.streams.set(id, { controller, hasEnded: false, sdkOptions })
    await super.send(message, sdkOptions).catch((error) => {
      this.streams.delete(id)
      throw method === 'server/discover' ? forNegotiation(error) : error
    })
  }

  override close(): Promise<void> {
    for (const { controller } of [...this.streams.values(), ...this.answered]) controller.abort()
    return super.close()
  }

  /**
   * The SDK would read an answer through several web streams. So the answer to a call is read here, and the SDK is told
   * only what it has left to do.
   */
  private async exchange(address: string | URL, init: RequestInit): Promise<Response> {
    const id = init.headers instanceof Headers ? init.headers.get(REQUEST_HEADER) : null
    if (id === null) return this.http.fetch(address, init)
    // This is the connection's signal.
    init.signal?.throwIfAborted()
    const stream = this.streams.get(id)
    if (!stream) throw cancelled()
    const { signal } = stream.controller
    stream.sdkOptions.requestSignal = signal
    const answer = await this.http.send(address, { ...init, signal })
    if (answer.status !== 200) return answer.toResponse()
    if (answer.isStream) {
      const resumption = await this.deliverEvents(answer)
      // Without an answer, the SDK resumes the stream if it can, and otherwise calls `onRequestStreamEnd`.
      if (this.streams.get(id))
        return new Response(resumption, { headers: { 'content-type': 'text/event-stream' } })
    } else if (isJsonContentType(answer.header('content-type'))) {
      for (const message of await answer.messages()) deliver(this, message)
    } else return answer.toResponse()
    stream.hasEnded = true
    return new Response(null, { status: 202 })
  }

  /** Until the stream ends or breaks. Returns an event without a message, which says where and when to resume. */
  private async deliverEvents(answer: HttpAnswer): Promise<string> {
    const resumption = new Map<string, string>()
    try {
      for await (const event of answer.events()) {
        for (const [name, value] of event.fields) if (name !== 'event' && value) resumption.set(name, value)
        const message = answer.messageOf(event)
        if (message) deliver(this, message)
      }
    } catch (error) {
      this.onerror?.(new Error('A stream broke.', { cause: error }))
    }
    return eventText({ fields: resumption, data: '', isMessage: true })
  }

  private endStream(id: string): void {
    this.streams.get(id)?.controller.abort()
    this.streams.delete(id)
  }
}

/** The SDK learns from the refusal of its first request which protocol version to use, and needs it as its own error. */
function forNegotiation(error: unknown): unknown {
  if (!(error instanceof HttpRefusal) || error.state !== 'not_understood') return error
  const { status, rpcError } = error.facts
  const text = JSON.stringify({ error: rpcError })
  return new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, error.message, { status, text })
}
