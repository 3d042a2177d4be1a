import { expect, it } from 'vitest'
import { decodeSegment, LIST, listOf, wordAt } from './segment.ts'
import { writeSegments } from './segment-writer.ts'

const tool = (summary, rest = {}) => ({
  ...{ name: 'zoo_feed', original: '', source: 'zoo', family: 'zoo', group: '', method: '', path: '' },
  ...{ summary, description: summary, parameters: '', argumentNames: [], keywords: [], ...rest },
})
const wordsOf = (segment, position, list) =>
  [...listOf(segment, position, list)].map((n) => wordAt(segment, n))
const [{ bytes: BYTES }] = writeSegments([tool('Feed the Quokkas'), tool('Café 動物園')])

it('is read back from any place in a buffer', () => {
  for (const offset of [0, 1, 2, 3, 4]) {
    const segment = decodeSegment(Buffer.concat([Buffer.alloc(offset), BYTES]).subarray(offset))
    expect([0, 1].map((position) => wordsOf(segment, position, LIST.summary))).toEqual([
      ['feed', 'quokkas'],
      ['cafe', '動物', '物園'],
    ])
  }
})

it('is refused if any byte is changed, or if it is cut short or zeroed', () => {
  for (const at of BYTES.keys()) {
    expect(decodeSegment(BYTES.with(at, BYTES[at] ^ 16))).toBeUndefined()
    expect(decodeSegment(BYTES.slice(0, at))).toBeUndefined()
    expect(decodeSegment(new Uint8Array(at))).toBeUndefined()
  }
})

it('holds more words than 16 bits can number', () => {
  const numbers = Array.from({ length: 66_000 }, (_, n) => String(n))
  const [{ bytes }] = writeSegments([tool('Count', { keywords: [numbers.join(' ')] })])
  expect(wordsOf(decodeSegment(bytes), 0, LIST.firstKeyword)).toEqual(numbers)
})
