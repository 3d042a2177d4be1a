import type { Readable, Transform } from 'node:stream'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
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

const MAX_CODINGS = 3
const DECOMPRESSORS = new Map<string, () => Transform>([
  ['br', createBrotliDecompress],
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
])

/** Undoes a `Content-Encoding`. The limit holds for each step's output. */
export async function decompress(
  body: Buffer,
  encoding: string | undefined,
  limit: SizeLimit,
  onGrowth?: OnGrowth,
): Promise<Buffer> {
  if (!encoding || body.length === 0) return body
  const lastAppliedFirst = encoding
    .toLowerCase()
    .split(',')
    .map((coding) => coding.trim())
    .reverse()
  let bytes = body
  for (const coding of lastAppliedFirst.slice(0, MAX_CODINGS)) {
    const decompressor = DECOMPRESSORS.get(coding)?.().end(bytes)
    if (!decompressor) continue
    bytes = await readStream(decompressor, undefined, limit, onGrowth).catch((error) => {
      decompressor.destroy()
      if (error instanceof ToolprismError) throw error
      throw new ToolprismError(
        'upstream',
        `${limit.what} claims to be ${coding}, but cannot be decompressed.`,
      )
    })
  }
  return bytes
}
