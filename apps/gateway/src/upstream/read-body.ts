import type { Readable } from 'node:stream'
import { promisify } from 'node:util'
import { brotliDecompress, inflateRaw, unzip } from 'node:zlib'
import { formatSize, ToolprismError } from '@toolprism/catalog'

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

/** Stops reading at the limit, and leaves the stream to its owner. */
export function readStream(stream: Readable, declaredLength: unknown, limit: SizeLimit): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject)
    if (Number(declaredLength) > limit.bytes) return reject(tooLarge(limit))
    const chunks: Buffer[] = []
    let length = 0
    const collect = (chunk: Buffer): void => {
      length += chunk.length
      if (length <= limit.bytes) return void chunks.push(chunk)
      stream.off('data', collect).pause()
      chunks.length = 0
      reject(tooLarge(limit))
    }
    stream
      .on('data', collect)
      .on('end', () => resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)))
  })
}

export async function decompress(
  body: Buffer,
  encoding: string | undefined,
  limit: SizeLimit,
): Promise<Buffer> {
  let bytes = body
  for (const coding of body.length > 0 && encoding
    ? encoding
        .toLowerCase()
        .split(/\s*,\s*/)
        .reverse()
        .slice(0, 3)
    : []) {
    // Some servers send `deflate` without its zlib header.
    const isRaw = coding === 'deflate' && ((bytes[0] ?? 0) & 0x0f) !== 8
    const decode =
      coding === 'br' ? brotliDecompress : isRaw ? inflateRaw : /gzip|deflate/.test(coding) && unzip
    if (!decode) continue
    bytes = await promisify(decode as typeof unzip)(bytes, { maxOutputLength: limit.bytes }).catch(
      (error) => {
        if (error.code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(limit)
        throw new ToolprismError(
          'upstream',
          `${limit.what} claims to be ${coding}, but cannot be decompressed.`,
        )
      },
    )
  }
  return bytes
}
