import { unmarkNumbers } from '@toolprism/catalog'
import { LineReader } from '../upstream/line-reader.ts'

/** The SDK writes its answers with `JSON.stringify`, one message to a line. This gives exact numbers their digits back. */
export function withExactNumbers(response: Response): Response {
  if (!response.body) return response
  const reader = new LineReader(Infinity)
  const unmarking = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      const lines = reader.read(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)) ?? []
      if (lines.length > 0) output.enqueue(Buffer.from(unmarkNumbers(`${lines.join('\n')}\n`)))
    },
    flush: (output) => output.enqueue(Buffer.from(unmarkNumbers(reader.takeRest()))),
  })
  const headers = new Headers(response.headers)
  headers.delete('content-length')
  return new Response(response.body.pipeThrough(unmarking), { status: response.status, headers })
}
