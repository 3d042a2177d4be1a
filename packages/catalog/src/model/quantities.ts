/** Durations, sizes and rates as people write them. Each parser returns undefined for anything else. */

const MILLISECONDS = new Map([
  ['ms', 1],
  ['s', 1000],
  ['m', 60_000],
  ['min', 60_000],
  ['h', 3_600_000],
  ['hour', 3_600_000],
  ['d', 86_400_000],
  ['day', 86_400_000],
])
const BYTES = new Map([
  ['', 1],
  ['b', 1],
  ['kb', 2 ** 10],
  ['mb', 2 ** 20],
  ['gb', 2 ** 30],
])

function parseWithUnit(text: string, units: Map<string, number>): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,12}(?:\.\d+)?) ?([a-z]*)$/.exec(text.trim().toLowerCase()) ?? []
  const unitSize = units.get(unit)
  if (amount === undefined || unitSize === undefined) return undefined
  const value = Math.round(Number(amount) * unitSize)
  return value > 0 ? value : undefined
}

/** Milliseconds in `500ms`, `30s`, `10min`, `12h` or `30d`. */
export function parseDuration(text: string): number | undefined {
  return parseWithUnit(text, MILLISECONDS)
}

/** Bytes in `20000`, `64KB` or `8MB`. */
export function parseSize(text: string): number | undefined {
  return parseWithUnit(text, BYTES)
}

export function formatSize(bytes: number): string {
  return bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MB` : `${bytes.toLocaleString('en-US')} bytes`
}

export interface Rate {
  count: number
  windowMs: number
  text: string
}

/** `10/s`, `100/min`, `1000/hour` or `5000/day`. */
export function parseRate(text: string): Rate | undefined {
  const [, count, unit = ''] = /^([1-9]\d{0,11})\/(s|min|hour|day)$/.exec(text) ?? []
  const windowMs = MILLISECONDS.get(unit)
  return windowMs ? { count: Number(count), windowMs, text } : undefined
}
