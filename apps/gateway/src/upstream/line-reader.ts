import { ByteBuffer } from './byte-buffer.ts'

const LINE_FEED = 0x0a

/** Collects the chunks of a stream into whole lines. */
export class LineReader {
  private readonly pending: ByteBuffer

  constructor(private readonly maxLineBytes: number) {
    this.pending = new ByteBuffer(maxLineBytes)
  }

  /** The length of the line that is not complete yet. */
  get pendingBytes(): number {
    return this.pending.length
  }

  /** The lines that this chunk completes, without their line feeds. Undefined if a line is too long. */
  read(chunk: Buffer): string[] | undefined {
    return this.readBytes(chunk)?.map((line) => line.toString())
  }

  /** The same, not decoded. */
  readBytes(chunk: Buffer): Buffer[] | undefined {
    const lines: Buffer[] = []
    for (let start = 0; start < chunk.length; ) {
      const lineFeed = chunk.indexOf(LINE_FEED, start)
      const end = lineFeed < 0 ? chunk.length : lineFeed
      if (this.pending.length + end - start > this.maxLineBytes) return undefined
      if (lineFeed >= 0 && this.pending.length === 0) lines.push(chunk.subarray(start, end))
      else {
        this.pending.append(chunk.subarray(start, end))
        if (lineFeed >= 0) lines.push(this.pending.takeBytes())
      }
      start = end + 1
    }
    return lines
  }

  /** What came after the last line feed. */
  takeRest(): string {
    return this.pending.takeBytes().toString()
  }
}
