import type { Transformer } from 'node:stream/web'
import { unmarkNumbers } from '@toolprism/catalog'
import { LineReader } from '../upstream/line-reader.ts'

/**
 * The SDK writes its answers with `JSON.stringify`, one message to a line. This gives exact numbers their digits back.
 * `onWritten` is told the size of each piece as soon as the SDK has it, whether the client reads or not.
 */
export function withExactNumbers(response: Response, onWritten: (bytes: number) => void): Response {
  if (!response.body) return response
  const reader = new LineReader(Infinity)
  const send = (text: string, output: TransformStreamDefaultController<Uint8Array>): void => {
    const bytes = Buffer.from(unmarkNumbers(text))
    onWritten(bytes.length)
    output.enqueue(bytes)
  }
  const transformer: Transformer<Uint8Array, Uint8Array> = {
    transform(chunk, output) {
      const lines = reader.read(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)) ?? []
      if (lines.length > 0) send(`${lines.join('\n')}\n`, output)
    },
    flush: (output) => send(reader.takeRest(), output),
  }
  const unmarking = new TransformStream(transformer, undefined, { highWaterMark: Infinity })
  const headers = new Headers(response.headers)
  headers.delete('content-length')
  return new Response(response.body.pipeThrough(unmarking), { status: response.status, headers })
}
