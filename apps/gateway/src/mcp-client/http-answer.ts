/** What an MCP server answers over HTTP. Its body is read once, within the reply limit. */

import type { Readable } from 'node:stream'
import type { JSONRPCMessage } from '@modelcontextprotocol/client'
import type { Dispatcher } from 'undici'
import { decompressing } from '../upstream/decompress.ts'
import { type SizeLimit, tooLarge } from '../upstream/read-body.ts'
import { SourceError } from '../upstream/source-error.ts'
import {
  type Answering,
  checkedMessage,
  eventText,
  markReply,
  messageIn,
  parseReply,
  readEvents,
  readJsonBody,
  type ServerEvent,
} from './exact-replies.ts'
import type { Intake } from './large-messages.ts'
import type { OutputReader } from './server-output.ts'

export const BROKEN = 'The connection broke before the server answered.'
const WITHOUT_BODY = [204, 205, 304]

/** The same for all answers of a connection. */
export interface ReadingOptions {
  limit: SizeLimit
  output: OutputReader
  /** Ends the connection, and fails its running requests with this cause. */
  abort(failure: SourceError): void
}

interface AnsweredRequest {
  intake: Intake
  answering: Answering | undefined
  signal: AbortSignal | null | undefined
}

export class HttpAnswer {
  readonly status: number
  readonly isStream: boolean
  private readonly body: Readable

  constructor(
    private readonly response: Dispatcher.ResponseData,
    private readonly request: AnsweredRequest,
    private readonly options: ReadingOptions,
  ) {
    this.status = response.statusCode
    this.isStream = this.header('content-type')?.toLowerCase().includes('text/event-stream') ?? false
    // Whoever reads the body gets its error from the loop.
    this.body = decompressing(response.body, this.header('content-encoding')).on('error', () => {})
  }

  header(name: string): string | undefined {
    const value = this.response.headers[name]
    return Array.isArray(value) ? value.join(', ') : value
  }

  events(): AsyncGenerator<ServerEvent> {
    const { intake, answering } = this.request
    return readEvents(this.options.output.readBody(this.chunks()), intake, answering)
  }

  messageOf({ isMessage, data }: ServerEvent): JSONRPCMessage | undefined {
    return isMessage && data ? messageIn(data, this.request.answering) : undefined
  }

  /** For a body that is one JSON text. Throws if it holds anything but messages. */
  async messages(): Promise<JSONRPCMessage[]> {
    const { intake, answering } = this.request
    const reply = parseReply(await readJsonBody(this.chunks(), intake), answering)
    return (Array.isArray(reply) ? reply : [reply]).map(checkedMessage)
  }

  /** For when the status is the answer: a body that is endless, slow or broken gives what has come of it. */
  async start(maxBytes: number, maxMs: number): Promise<string> {
    const timer = setTimeout(() => this.body.destroy(), maxMs)
    const chunks: Buffer[] = []
    let length = 0
    const collect = async (): Promise<void> => {
      for await (const chunk of this.body) {
        chunks.push(chunk)
        length += chunk.length
        if (length >= maxBytes) break
      }
    }
    await collect().catch(() => {})
    clearTimeout(timer)
    return Buffer.concat(chunks).toString('utf8', 0, maxBytes)
  }

  /** For the SDK to read. */
  toResponse(): Response {
    const { status, body } = this
    const headers = new Headers()
    for (const name of Object.keys(this.response.headers)) headers.set(name, this.header(name) ?? '')
    if (WITHOUT_BODY.includes(status)) {
      body.destroy()
      return new Response(null, { status, headers })
    }
    const texts = this.texts()
    const stream = new ReadableStream<Uint8Array>({
      async pull(output) {
        const { done, value } = await texts.next()
        if (done) output.close()
        else output.enqueue(Buffer.from(value))
      },
      async cancel() {
        body.destroy()
        await texts.return(undefined)
      },
    })
    return new Response(stream, { status, headers })
  }

  private async *texts(): AsyncGenerator<string> {
    const { intake, answering } = this.request
    if (!this.isStream) yield markReply(await readJsonBody(this.chunks(), intake), answering)
    else
      for await (const event of this.events())
        yield eventText({ ...event, data: event.data && markReply(event.data, answering) })
  }

  /** An event stream may run for days, so there the limit is on each event. */
  private async *chunks(): AsyncGenerator<Buffer> {
    const { limit, abort } = this.options
    let length = 0
    try {
      for await (const chunk of this.body as AsyncIterable<Buffer>) {
        length += chunk.length
        if (length > limit.bytes) {
          const failure = new SourceError('not_understood', tooLarge(limit).message)
          // A stream's reader would only ask for the same event again.
          if (this.isStream) abort(failure)
          throw failure
        }
        if (this.isStream && (chunk.includes('\n\n') || chunk.includes('\n\r\n'))) length = 0
        yield chunk
      }
    } catch (error) {
      if (error instanceof SourceError || this.request.signal?.aborted) throw error
      // The loop skips what was buffered when the connection broke. That may hold the answer, or an id to resume from.
      const rest: Buffer | null = this.isStream ? this.body.read() : null
      if (rest && length + rest.length <= limit.bytes) yield rest
      throw new SourceError('unreachable', BROKEN)
    }
  }
}
