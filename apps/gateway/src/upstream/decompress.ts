import { pipeline, type Readable, type Transform } from 'node:stream'
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib'
import { ToolprismError, TurnQueue } from '@toolprism/catalog'
import { LARGE_BYTES } from '../workers/job.ts'
import { ByteBuffer } from './byte-buffer.ts'
import { type OnGrowth, type SizeLimit, tooLarge } from './read-body.ts'

const MAX_CODINGS = 3
const CHUNK_BYTES = 64 * 1024
const DECOMPRESSORS = new Map<string, (isCut: boolean) => Transform>([
  ['br', brotli],
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
])

/** Shared, so that many large bodies at once take no more of the event loop than one. */
const largeBodyTurns = new TurnQueue()

export class UnreadableBodyError extends ToolprismError {}

function brotli(isCut: boolean): Transform {
  const finishFlush = isCut ? constants.BROTLI_OPERATION_FLUSH : constants.BROTLI_OPERATION_FINISH
  return createBrotliDecompress({ chunkSize: CHUNK_BYTES, finishFlush })
}

function unzip(isCut: boolean): Transform {
  return createUnzip({
    chunkSize: CHUNK_BYTES,
    finishFlush: isCut ? constants.Z_SYNC_FLUSH : constants.Z_FINISH,
  })
}

/** For a body whose start is of use without the rest. */
export interface PartialOptions {
  /** Whether the body is only the start of what was sent. */
  isCut: boolean
  /** Told when the output is cut at the limit, which is then no error. */
  onLimit(): void
}

/** Undoes a `Content-Encoding`. The limit holds for each step's output. */
export async function decompress(
  body: Buffer,
  encoding: string | undefined,
  limit: SizeLimit,
  onGrowth?: OnGrowth,
  partial?: PartialOptions,
): Promise<Buffer> {
  if (!encoding || body.length === 0) return body
  let bytes = body
  let isCut = partial?.isCut ?? false
  const onLimit = (): void => {
    if (!partial) throw tooLarge(limit)
    isCut = true
    partial.onLimit()
  }
  for (const coding of codingsToUndo(encoding)) {
    const decompressor = DECOMPRESSORS.get(coding)?.(isCut)
    if (!decompressor) continue
    decompressor.end(bytes)
    try {
      bytes = await collectInTurns(decompressor, limit, onLimit, onGrowth)
    } catch (error) {
      if (error instanceof ToolprismError) throw error
      throw new UnreadableBodyError(
        'upstream',
        `${limit.what} claims to be ${coding}, but cannot be decompressed.`,
      )
    }
  }
  return bytes
}

/** The same for a body that is read as it comes. Its reader must limit it. Destroying the result destroys `body`. */
export function decompressing(body: Readable, encoding: string | undefined): Readable {
  let output = body
  for (const coding of encoding ? codingsToUndo(encoding) : []) {
    const decompressor = DECOMPRESSORS.get(coding)?.(true)
    if (decompressor) output = pipeline(output, decompressor, () => {})
  }
  return output
}

/** The last applied comes first. */
function codingsToUndo(encoding: string): string[] {
  const codings = encoding.toLowerCase().split(',')
  return codings
    .map((coding) => coding.trim())
    .reverse()
    .slice(0, MAX_CODINGS)
}

/** `for await` destroys the stream however the loop ends, which frees the decompressor's own memory. */
async function collectInTurns(
  output: Readable,
  limit: SizeLimit,
  onLimit: () => void,
  onGrowth?: OnGrowth,
): Promise<Buffer> {
  const body = new ByteBuffer(limit.bytes)
  for await (const chunk of output) {
    if (body.length + chunk.length > limit.bytes) {
      onLimit()
      body.append(chunk.subarray(0, limit.bytes - body.length))
      break
    }
    if (body.length >= LARGE_BYTES) await largeBodyTurns.wait()
    body.append(chunk)
    await onGrowth?.(body.length)
  }
  return body.takeBytes()
}
