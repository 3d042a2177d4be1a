import { ByteBuffer } from './byte-buffer.ts'

const LINE_FEED = 0x0a

/** Collects the chunks of a stream into whole lines. */
export class LineReader {
  private readonly pending = new ByteBuffer()

  constructor(private readonly maxLineBytes: number) {}

  /** The lines that this chunk completes, without their line feeds. Undefined if a line is too long. */
  read(chunk: Buffer): string[] | undefined {
    const lines: string[] = []
    for (let start = 0; start < chunk.length; ) {
      const lineFeed = chunk.indexOf(LINE_FEED, start)
      const end = lineFeed < 0 ? chunk.length : lineFeed
      if (this.pending.length + end - start > this.maxLineBytes) return undefined
      if (lineFeed >= 0 && this.pending.length === 0) lines.push(chunk.toString('utf8', start, end))
      else {
        this.pending.append(chunk.subarray(start, end))
        if (lineFeed >= 0) lines.push(this.takeRest())
      }
      start = end + 1
    }
    return lines
  }

  /** What came after the last line feed. */
  takeRest(): string {
    return this.pending.takeText()
  }
}
