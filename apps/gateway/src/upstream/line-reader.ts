const LINE_FEED = 0x0a

/** Collects the chunks of a stream into whole lines. */
export class LineReader {
  private pieces: Buffer[] = []
  private pendingBytes = 0

  constructor(private readonly maxLineBytes: number) {}

  /** The lines that this chunk completes, without their line feeds. Undefined if a line is too long. */
  read(chunk: Buffer): string[] | undefined {
    const lines: string[] = []
    for (let start = 0; start < chunk.length; ) {
      const lineFeed = chunk.indexOf(LINE_FEED, start)
      const end = lineFeed < 0 ? chunk.length : lineFeed
      this.pendingBytes += end - start
      if (this.pendingBytes > this.maxLineBytes) return undefined
      this.pieces.push(chunk.subarray(start, end))
      if (lineFeed >= 0) lines.push(this.takeRest())
      start = end + 1
    }
    return lines
  }

  /** What came after the last line feed. */
  takeRest(): string {
    const text = Buffer.concat(this.pieces).toString()
    this.pieces = []
    this.pendingBytes = 0
    return text
  }
}
