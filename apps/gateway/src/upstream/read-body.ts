import type { Readable } from 'node:stream'
import { promisify } from 'node:util'
import { brotliDecompress, unzip } from 'node:zlib'
import { formatSize, ToolprismError } from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'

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

/** Collects the chunks of a body, up to a limit. */
export class BodyBuffer {
  private chunks: Buffer[] = []
  length = 0

  constructor(private readonly limit: SizeLimit) {}

  /** False once the body is past the limit. What was collected is then dropped. */
  add(chunk: Buffer): boolean {
    this.length += chunk.length
    const fits = this.length <= this.limit.bytes
    if (fits) this.chunks.push(chunk)
    else this.chunks = []
    return fits
  }

  bytes(): Buffer {
    const [first] = this.chunks
    return first && this.chunks.length === 1 ? first : Buffer.concat(this.chunks)
  }
}

/** Stops reading at the limit, and leaves the stream to its owner. */
export function readStream(stream: Readable, declaredLength: unknown, limit: SizeLimit): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject)
    if (Number(declaredLength) > limit.bytes) return reject(tooLarge(limit))
    const body = new BodyBuffer(limit)
    const collect = (chunk: Buffer): void => {
      if (body.add(chunk)) return
      stream.off('data', collect).pause()
      reject(tooLarge(limit))
    }
    stream.on('data', collect).on('end', () => resolve(body.bytes()))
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
