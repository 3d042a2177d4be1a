import { destination, type Logger, pino } from 'pino'

export type Log = Pick<Logger, 'debug' | 'info' | 'warn' | 'error'>

/** A write for each line would cost as much as the rest of a small request. */
const BATCHING = { minLength: 12_000, periodicFlush: 100 }

/** JSON lines on stderr. A reader that falls far behind, or a full disk, loses lines and stalls nothing. */
export function createLog(level: string): Log {
  const options = { level, base: null, formatters: { level: (label: string) => ({ level: label }) } }
  const stream = destination({ dest: 2, sync: false, maxLength: 8 * 2 ** 20, ...BATCHING })
  return pino(
    options,
    stream.on('error', () => {}),
  )
}
