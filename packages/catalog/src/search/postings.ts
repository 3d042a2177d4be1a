import type { Segment } from '../analysis/segment.ts'

/** A segment, with the id of the tool at each position. The id is 0 where the tool is not in the index. */
export interface SegmentWithIds {
  readonly segment: Segment
  readonly ids: Uint32Array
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
  private readonly segments: SegmentWithIds[] = []
  /** The term's number in each of `segments`. */
  private readonly numbers: number[] = []
  /** Until a tool comes or goes. One array is read several times faster than hundreds of segments. */
  private gathered: Entries | undefined

  constructor(readonly term: string) {}

  get entries(): Entries {
    this.gathered ??= this.gather()
    return this.gathered
  }

  link(segment: SegmentWithIds, number: number, toolCount: number): void {
    this.size += toolCount
    this.segments.push(segment)
    this.numbers.push(number)
    this.gathered = undefined
  }

  /** For a tool whose id in its segment becomes 0. */
  dropTool(): void {
    this.size--
    this.gathered = undefined
  }

  /** For a segment that has no tool left. */
  unlink(segment: SegmentWithIds): void {
    const at = this.segments.indexOf(segment)
    this.segments.splice(at, 1)
    this.numbers.splice(at, 1)
  }

  private gather(): Entries {
    const entries = { ids: new Uint32Array(this.size), weights: new Float32Array(this.size) }
    let count = 0
    this.segments.forEach(({ segment, ids }, at) => {
      const { postingStarts, postingTools, postingWeights } = segment
      const number = this.numbers[at] ?? 0
      const end = postingStarts[number + 1] ?? 0
      for (let posting = postingStarts[number] ?? 0; posting < end; posting++) {
        const id = ids[postingTools[posting] ?? 0]
        if (!id) continue
        entries.ids[count] = id
        entries.weights[count] = postingWeights[posting] ?? 0
        count++
      }
    })
    return entries
  }
}
