/**
 * V8 keeps members with names like `"34"` apart from the others, often in an array with a slot for every lower
 * number. So `{"34":0}` takes 350 bytes when it is parsed, and `{"1000":0}` takes 12 KB when it is copied.
 */

const SLOT_BYTES = 8
/** An object whose first index is this high starts with a hash table instead. */
const MAX_GAP = 1024
/** An array grows to this many slots however empty it is, and past that while one in 27 is used. */
const MAX_UNCHECKED_SLOTS = 5000
const MAX_SLOTS_PER_MEMBER = 27
const TABLE_BYTES = 128
const TABLE_BYTES_PER_MEMBER = 32
const INDEX = /^(?:0|[1-9]\d{0,9})$/

/** The most that one such name adds to an object. */
export const MAX_INDEX_BYTES = MAX_UNCHECKED_SLOTS * SLOT_BYTES

/** The names of one object that are numbers. */
export class IndexNames {
  private count = 0
  private lowest = Infinity
  private highest = 0

  /** Any other name is ignored. */
  add(name: string): void {
    if (!INDEX.test(name)) return
    this.count++
    this.lowest = Math.min(this.lowest, Number(name))
    this.highest = Math.max(this.highest, Number(name))
  }

  /** About what they take beyond ordinary members, in the parsed object or in a copy of it. */
  get bytes(): number {
    const { count, lowest, highest } = this
    if (count === 0) return 0
    const slots = Math.ceil((highest + 1) * 1.5) + 16
    const mayBeArray =
      (lowest < MAX_GAP && slots <= MAX_UNCHECKED_SLOTS) || highest < count * MAX_SLOTS_PER_MEMBER
    return mayBeArray ? slots * SLOT_BYTES : TABLE_BYTES + count * TABLE_BYTES_PER_MEMBER
  }
}
