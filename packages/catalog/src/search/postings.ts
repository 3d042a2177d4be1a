import type { Segment } from '../analysis/segment.ts'

/** A segment, with the id of the tool at each position. The id is 0 where the tool is not in the index. */
export interface SegmentWithIds {
  readonly segment: Segment
  readonly ids: Uint32Array
}

/** The tools that have one term, in no particular order. They stay in their segments. */
export class Postings {
  /** How many tools have the term. The index lowers it when it removes one. */
  size = 0
  private readonly segments: SegmentWithIds[] = []
  /** The term's number in each of `segments`. */
  private readonly numbers: number[] = []

  constructor(readonly term: string) {}

  link(segment: SegmentWithIds, number: number, toolCount: number): void {
    this.size += toolCount
    this.segments.push(segment)
    this.numbers.push(number)
  }

  unlink(segment: SegmentWithIds): void {
    const at = this.segments.indexOf(segment)
    this.segments.splice(at, 1)
    this.numbers.splice(at, 1)
  }

  /** Gives `test` each tool's id and the term's weight in that tool, until it returns true. */
  some(test: (id: number, weight: number) => boolean): boolean {
    let at = 0
    for (const { segment, ids } of this.segments) {
      const { postingStarts, postingTools, postingWeights } = segment
      const number = this.numbers[at++] ?? 0
      const end = postingStarts[number + 1] ?? 0
      for (let posting = postingStarts[number] ?? 0; posting < end; posting++) {
        const id = ids[postingTools[posting] ?? 0]
        if (id && test(id, postingWeights[posting] ?? 0)) return true
      }
    }
    return false
  }

  forEach(visit: (id: number, weight: number) => void): void {
    this.some((id, weight) => {
      visit(id, weight)
      return false
    })
  }
}
