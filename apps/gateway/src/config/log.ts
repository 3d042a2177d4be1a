import { type DestinationStream, destination, type Logger, pino } from 'pino'

export type Log = Pick<Logger, 'debug' | 'info' | 'warn' | 'error'>

/** A write for each line would cost as much as the rest of a small request. */
const BATCHING = { minLength: 12_000, periodicFlush: 100 }

/** Writes JSON lines. */
export function createLog(level: string, stream: DestinationStream): Log {
  return pino({ level, base: null, formatters: { level: (label) => ({ level: label }) } }, stream)
}

/** A reader that falls far behind, or a full disk, loses lines and stalls nothing. */
export function batchedStderr(): DestinationStream {
  const stream = destination({ dest: 2, sync: false, maxLength: 8 * 2 ** 20, ...BATCHING })
  let hasFailed = false
  stream.on('error', () => {
    hasFailed = true
  })
  // At exit pino writes what is left, and tries for ever if that fails. So the last lines are tried before that.
  process.once('beforeExit', () => stream.flush())
  process.prependListener('exit', () => hasFailed && stream.destroy())
  return stream
}
