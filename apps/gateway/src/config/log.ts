import { type DestinationStream, destination, type Logger, pino } from 'pino'

export type Log = Pick<Logger, 'debug' | 'info' | 'warn' | 'error'>

/** A write for each line would cost as much as the rest of a small request. */
const BATCH_LENGTH = 12_000
const FLUSH_MS = 100

/** Writes JSON lines. */
export function createLog(level: string, stream: DestinationStream): Log {
  return pino({ level, base: null, formatters: { level: (label) => ({ level: label }) } }, stream)
}

/** A reader that falls far behind, or a full disk, loses lines and stalls nothing. */
export function batchedStderr(): DestinationStream {
  const stream = destination({ dest: 2, sync: false, maxLength: 8 * 2 ** 20, minLength: BATCH_LENGTH })
  let hasFailed = false
  stream.on('error', () => {
    hasFailed = true
  })

  // The stream measures all that it holds at each write, so it is given whole batches.
  let lines = ''
  const handOver = (): void => {
    if (lines !== '') stream.write(lines)
    lines = ''
  }
  const flush = (): void => {
    handOver()
    stream.flush()
  }
  setInterval(flush, FLUSH_MS).unref()
  // At exit pino writes what is left, and tries for ever if that fails. So the last lines are tried before that.
  process.once('beforeExit', flush)
  process.prependListener('exit', () => (hasFailed ? stream.destroy() : handOver()))
  return {
    write(line) {
      lines += line
      if (lines.length >= BATCH_LENGTH) handOver()
    },
  }
}
