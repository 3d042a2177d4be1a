/** A server may write without end. Its output is read in small pieces, and other work runs between them. */

import type { Readable } from 'node:stream'
import { TurnQueue } from '@toolprism/catalog'

/** Reading a reply is a small part of a call. So even many floods together leave most of the time to keys. */
const SHARE_OF_A_KEY = 0.1
const PIECE_BYTES = 2048
/** A notification or a request that is longer than this is dropped unread. */
const MAX_NOTICE_LENGTH = 65_536

/** One for each connection. While it waits for its turn nothing is read, so the server has to wait too. */
export class OutputReader {
  /** Goes up while there is something to read. */
  piecesRead = 0
  private readonly turns = new TurnQueue(SHARE_OF_A_KEY)

  /** Resolves when the pipe has ended or broken, and all that came before is handled. */
  async readPipe(pipe: Readable, handle: (piece: Buffer) => unknown): Promise<void> {
    try {
      for await (const chunk of pipe) {
        for (const piece of piecesOf(chunk)) {
          await this.turns.wait()
          this.piecesRead++
          await handle(piece)
        }
      }
    } catch (error) {
      const isBrokenPipe = error instanceof Error && 'code' in error
      if (!isBrokenPipe) throw error
    }
  }

  /** Two stages, because a stream waits for its reader only between two chunks of its input. */
  readBody(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
    const cutting = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, output) {
        for (const piece of piecesOf(chunk)) output.enqueue(piece)
      },
    })
    const waiting = new TransformStream<Uint8Array, Uint8Array>({
      transform: async (piece, output) => {
        await this.turns.wait()
        output.enqueue(piece)
      },
    })
    return body.pipeThrough(cutting).pipeThrough(waiting)
  }
}

/** The work is in the lines that a piece ends, so a long line is not cut into many pieces. */
function* piecesOf(chunk: Uint8Array): Generator<Buffer> {
  const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
  for (let start = 0; start < bytes.length; ) {
    const lineEnd = bytes.indexOf('\n', start + PIECE_BYTES)
    const end = lineEnd < 0 ? bytes.length : lineEnd + 1
    yield bytes.subarray(start, end)
    start = end
  }
}

/** False for a log line, and for a long message that answers no request. Neither needs to be parsed. */
export function isWorthParsing(text: string): boolean {
  if (!text.includes('"jsonrpc"')) return false
  return text.length <= MAX_NOTICE_LENGTH || /"(result|error)"\s*:/.test(text)
}
