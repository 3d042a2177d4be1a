import type { Readable, Transform } from 'node:stream'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import { ToolprismError, TurnQueue } from '@toolprism/catalog'
import { LARGE_BYTES } from '../workers/job.ts'
import { ByteBuffer } from './byte-buffer.ts'
import { type OnGrowth, type SizeLimit, tooLarge } from './read-body.ts'

const MAX_CODINGS = 3
const CHUNK_BYTES = 64 * 1024
const DECOMPRESSORS = new Map<string, (options: { chunkSize: number }) => Transform>([
  ['br', createBrotliDecompress],
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
])

/** Shared, so that many large bodies at once take no more of the event loop than one. */
const largeBodyTurns = new TurnQueue()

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
    const decompressor = DECOMPRESSORS.get(coding)?.({ chunkSize: CHUNK_BYTES })
    if (!decompressor) continue
    decompressor.end(bytes)
    try {
      bytes = await collectInTurns(decompressor, limit, onGrowth)
    } catch (error) {
      if (error instanceof ToolprismError) throw error
      throw new ToolprismError(
        'upstream',
        `${limit.what} claims to be ${coding}, but cannot be decompressed.`,
      )
    }
  }
  return bytes
}

/** `for await` destroys the stream however the loop ends, which frees the decompressor's own memory. */
async function collectInTurns(output: Readable, limit: SizeLimit, onGrowth?: OnGrowth): Promise<Buffer> {
  const body = new ByteBuffer(limit.bytes)
  for await (const chunk of output) {
    if (body.length + chunk.length > limit.bytes) throw tooLarge(limit)
    if (body.length >= LARGE_BYTES) await largeBodyTurns.wait()
    body.append(chunk)
    await onGrowth?.(body.length)
  }
  return body.takeBytes()
}
