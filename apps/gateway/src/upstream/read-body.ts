import type { Readable } from 'node:stream'
import { promisify } from 'node:util'
import { brotliDecompress, unzip } from 'node:zlib'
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

/** Shorter chunks are joined, since each one that is kept costs a hundred bytes or more. */
const MIN_PIECE_BYTES = 16 * 1024

/** Collects the chunks of a body, up to a limit. */
export class BodyBuffer {
  private pieces: Buffer[] = []
  private readonly shortChunks = new ByteBuffer()
  length = 0

  constructor(private readonly limit: SizeLimit) {}

  /** False once the body is past the limit. What was collected is then dropped. */
  add(chunk: Buffer): boolean {
    const isFirst = this.length === 0
    this.length += chunk.length
    if (this.length > this.limit.bytes) {
      this.endPiece()
      this.pieces = []
      return false
    }
    if (isFirst || chunk.length >= MIN_PIECE_BYTES) {
      this.endPiece()
      this.pieces.push(chunk)
    } else {
      this.shortChunks.append(chunk)
      if (this.shortChunks.length >= MIN_PIECE_BYTES) this.endPiece()
    }
    return true
  }

  /** A single chunk is not copied. A large body owns all of its memory, so a worker can take it over. */
  bytes(): Buffer {
    this.endPiece()
    const [first] = this.pieces
    const whole = first && this.pieces.length === 1 ? first : Buffer.concat(this.pieces)
    this.pieces = [whole]
    return whole
  }

  private endPiece(): void {
    if (this.shortChunks.length > 0) this.pieces.push(this.shortChunks.takeBytes())
  }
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
    const body = new BodyBuffer(limit)
    let waiting: Promise<unknown> | undefined
    const stop = (error: unknown): void => {
      stream.off('data', collect).off('end', finish).pause()
      reject(error)
    }
    const collect = (chunk: Buffer): void => {
      try {
        if (!body.add(chunk)) throw tooLarge(limit)
        waiting = onGrowth?.(body.length)?.then(() => stream.resume(), stop)
        if (waiting) stream.pause()
      } catch (error) {
        stop(error)
      }
    }
    const finish = (): void => {
      if (waiting) void waiting.then(() => resolve(body.bytes()))
      else resolve(body.bytes())
    }
    stream.on('data', collect).on('end', finish)
  })
}

const MAX_CODINGS = 3
const DECOMPRESSORS = new Map([
  ['br', promisify(brotliDecompress)],
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
])

/** Undoes a `Content-Encoding`. The limit holds for each step's output. */
export async function decompress(
  body: Buffer,
  encoding: string | undefined,
  limit: SizeLimit,
): Promise<Buffer> {
  if (!encoding || body.length === 0) return body
  const lastAppliedFirst = encoding
    .toLowerCase()
    .split(',')
    .map((coding) => coding.trim())
    .reverse()
  let bytes = body
  for (const coding of lastAppliedFirst.slice(0, MAX_CODINGS)) {
    const decompressor = DECOMPRESSORS.get(coding)
    if (!decompressor) continue
    bytes = await decompressor(bytes, { maxOutputLength: limit.bytes }).catch((error) => {
      if (error.code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(limit)
      throw new ToolprismError(
        'upstream',
        `${limit.what} claims to be ${coding}, but cannot be decompressed.`,
      )
    })
  }
  return bytes
}
