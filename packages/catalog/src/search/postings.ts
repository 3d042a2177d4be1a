import type { Segment } from '../analysis/segment.ts'

/** A segment, with the id of the tool at each position. The id is 0 where the tool is not in the index. */
export interface SegmentWithIds {
  readonly segment: Segment
  readonly ids: Uint32Array
  /** By the term's number. There is a gap for each that only the tools which were left out have. */
  readonly postings: (Postings | undefined)[]
}

/** Each tool's id, and at the same place the term's weight in that tool. */
interface Entries {
  ids: Uint32Array
  weights: Float32Array
}

/** The tools that have one term, in no particular order. They stay in their segments until a search needs them. */
export class Postings {
  /** How many tools have the term. */
  size = 0
  private segments: SegmentWithIds[] = []
  /** Until a tool comes or goes. One array is read several times faster than hundreds of segments. */
  private gathered: Entries | undefined

  constructor(readonly term: string) {}

  get entries(): Entries {
    this.gathered ??= this.gather()
    return this.gathered
  }

  link(segment: SegmentWithIds, toolCount: number): void {
    this.size += toolCount
    // Most terms are in one segment only, and `push` would make room for 17.
    if (this.segments.length === 0) this.segments = [segment]
    else this.segments.push(segment)
    this.gathered = undefined
  }

  /** For a tool whose id in its segment becomes 0. */
  dropTool(): void {
    this.size--
    this.gathered = undefined
  }

  /** For a segment that has no tool left. */
  unlink(segment: SegmentWithIds): void {
    this.segments.splice(this.segments.indexOf(segment), 1)
  }

  private gather(): Entries {
    const entries = { ids: new Uint32Array(this.size), weights: new Float32Array(this.size) }
    let count = 0
    for (const { segment, ids, postings } of this.segments) {
      const { postingStarts, postingTools, postingWeights } = segment
      const number = postings.indexOf(this)
      const end = postingStarts[number + 1] ?? 0
      for (let posting = postingStarts[number] ?? 0; posting < end; posting++) {
        const id = ids[postingTools[posting] ?? 0]
        if (!id) continue
        entries.ids[count] = id
        entries.weights[count] = postingWeights[posting] ?? 0
        count++
      }
    }
    return entries
  }
}
