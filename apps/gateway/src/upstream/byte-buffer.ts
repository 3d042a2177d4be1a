import { asBuffer, LARGE_BYTES } from '../workers/job.ts'

const EMPTY = Buffer.alloc(0)
/**
 * Moving many megabytes to a larger block would stall other requests. So a large block gets much spare room, which
 * costs nothing: the system gives it memory only where it is written.
 */
const LARGE_GROWTH = 16

/** Collects bytes in one block. A list of pieces would take a hundred times their size if each were one byte. */
export class ByteBuffer {
  private block: Buffer = EMPTY
  private used = 0

  /** No spare room is kept beyond `expectedBytes`. */
  constructor(private readonly expectedBytes = Infinity) {}

  get length(): number {
    return this.used
  }

  /** The first piece is not copied, so it must not change afterwards. */
  append(bytes: Uint8Array): void {
    const needed = this.used + bytes.length
    if (this.used === 0) this.block = asBuffer(bytes)
    else {
      if (needed > this.block.length) this.grow(needed)
      this.block.set(bytes, this.used)
    }
    this.used = needed
  }

  /** All that was collected. The buffer is then empty. */
  takeBytes(): Buffer {
    const { block, used } = this
    this.block = EMPTY
    this.used = 0
    return used === block.length ? block : block.subarray(0, used)
  }

  private grow(needed: number): void {
    const wanted = needed > LARGE_BYTES ? needed * LARGE_GROWTH : needed * 2
    const larger = Buffer.allocUnsafe(
      needed > this.expectedBytes ? wanted : Math.min(wanted, this.expectedBytes),
    )
    this.block.copy(larger, 0, 0, this.used)
    this.block = larger
  }
}
