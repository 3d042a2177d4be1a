import type { Readable } from 'node:stream'
import { formatSize, ToolprismError } from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'
import { ByteBuffer } from './byte-buffer.ts'

export interface SizeLimit {
  bytes: number
  /** What is limited, such as `The reply`, and the flag that sets the limit. */
  what: string
  flag: string
}

export function tooLarge({ what, bytes, flag }: SizeLimit): ToolprismError {
  return new ToolprismError(
    'too_large',
    `${what} is larger than the limit of ${formatSize(bytes)} (${flag}).`,
  )
}

export function replyLimit({ maxReply }: Pick<Settings, 'maxReply'>): SizeLimit {
  return { bytes: maxReply, what: 'The reply', flag: '--max-reply' }
}

/** Called after each chunk with the length so far. No more is read until its promise resolves. It may throw. */
export type OnGrowth = (length: number) => Promise<void> | undefined

/** Stops reading at the limit, and leaves the stream to its owner. */
export function readStream(
  stream: Readable,
  declaredLength: unknown,
  limit: SizeLimit,
  onGrowth?: OnGrowth,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject)
    if (Number(declaredLength) > limit.bytes) return reject(tooLarge(limit))
    const body = new ByteBuffer(Number(declaredLength) || limit.bytes)
    let waiting: Promise<unknown> | undefined
    const stop = (error: unknown): void => {
      stream.off('data', collect).off('end', finish).pause()
      reject(error)
    }
    const collect = (chunk: Buffer): void => {
      try {
        if (body.length + chunk.length > limit.bytes) throw tooLarge(limit)
        body.append(chunk)
        waiting = onGrowth?.(body.length)?.then(() => stream.resume(), stop)
        if (waiting) stream.pause()
      } catch (error) {
        stop(error)
      }
    }
    const finish = (): void => {
      if (waiting) void waiting.then(() => resolve(body.takeBytes()))
      else resolve(body.takeBytes())
    }
    stream.on('data', collect).on('end', finish)
  })
}
