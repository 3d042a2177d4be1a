const EMPTY = Buffer.alloc(0)

/** Collects bytes in one block. A list of pieces would take a hundred times their size if each were one byte. */
export class ByteBuffer {
  private block = EMPTY
  private used = 0

  get length(): number {
    return this.used
  }

  append(bytes: Uint8Array): void {
    const needed = this.used + bytes.length
    if (needed > this.block.length) {
      const larger = Buffer.allocUnsafe(Math.max(needed, this.block.length * 2))
      this.block.copy(larger, 0, 0, this.used)
      this.block = larger
    }
    this.block.set(bytes, this.used)
    this.used = needed
  }

  /** All that was collected. The buffer is then empty. */
  takeBytes(): Buffer {
    const bytes = this.block.subarray(0, this.used)
    this.block = EMPTY
    this.used = 0
    return bytes
  }
}
