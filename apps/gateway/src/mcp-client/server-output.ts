/** A server may write without end. Its output is read in small pieces, and other work runs between them. */

import type { Readable } from 'node:stream'
import { TurnQueue } from '@toolprism/catalog'

/** Reading a reply is a small part of a call. So even many floods together leave most of the time to keys. */
const SHARE_OF_A_KEY = 0.1
/** A piece has at least this many bytes and lines, unless no more have come. */
const PIECE_BYTES = 2048
const PIECE_LINES = 8
const LINE_FEED = 0x0a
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

  async *readBody(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of body) {
      for (const piece of piecesOf(chunk)) {
        await this.turns.wait()
        yield piece
      }
    }
  }
}

/** The work is mostly in the lines that a piece ends. So a long line is not cut, and a few of them share a piece. */
function* piecesOf(chunk: Buffer): Generator<Buffer> {
  for (let start = 0; start < chunk.length; ) {
    let end = start
    for (let lines = 0; lines < PIECE_LINES; lines++) end = endOfLine(chunk, end)
    if (end < start + PIECE_BYTES) end = endOfLine(chunk, start + PIECE_BYTES)
    yield chunk.subarray(start, end)
    start = end
  }
}

function endOfLine(chunk: Buffer, from: number): number {
  return chunk.indexOf(LINE_FEED, from) + 1 || chunk.length
}

/** False for a log line, and for a long message that answers no request. Neither needs to be parsed. */
export function isWorthParsing(text: string): boolean {
  if (!text.includes('"jsonrpc"')) return false
  return text.length <= MAX_NOTICE_LENGTH || /"(result|error)"\s*:/.test(text)
}
