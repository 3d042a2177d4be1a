/** What the bytes of a reply are: text or a file. */

import { MIMEType, TextDecoder } from 'node:util'
import { compactJson, JSON_MEDIA, TEXT_MEDIA } from '@toolprism/catalog/values'
import { LRUCache } from 'lru-cache'
import { withoutCutSecret } from '../../credentials/cut-secret.ts'
import { redactResponse } from '../../credentials/redact.ts'
import type { HttpResponse } from '../../upstream/upstream.ts'
import { asBuffer, type Job, LARGE_BYTES } from '../../workers/job.ts'
import type { ReplyBody } from '../results/whole-reply.ts'

const FILE_MEDIA = /^(image|audio|video|font)\/|octet-stream|pdf|zip|protobuf/
/** `TextDecoder` would read these as windows-1252, in which any byte decodes. UTF-8 includes ASCII. */
const ASCII = /^\s*((us-)?ascii|ansi_x3\.4-1968)\s*$/i
const STRICT = { fatal: true, ignoreBOM: true }
/** It keeps no state, since it never reads a stream. */
const UTF_8 = new TextDecoder('utf-8', STRICT)

interface ContentType {
  mediaType: string
  charset: string
}

const contentTypes = new LRUCache<string, ContentType>({ max: 100, memoMethod: parseContentType })

interface DecodeInput {
  response: HttpResponse
  /** Each list is redacted in turn. */
  secrets: (readonly string[])[]
}

export const DECODE_JOB = {
  name: 'decode',
  run({ response, secrets }: DecodeInput): ReplyBody {
    const redacted = secrets.reduce(redactResponse, { ...response, body: asBuffer(response.body) })
    if (response.cutBy) redacted.body = withoutCutSecret(redacted.body, secrets.flat())
    const body = replyBodyOf(redacted)
    const isLongText = body.type === 'text' && typeof body.text === 'string' && body.text.length > LARGE_BYTES
    return isLongText ? { ...body, text: Buffer.from(body.text) } : body
  },
} satisfies Job<DecodeInput, ReplyBody>

/** Bytes that do not decode are a file. What declares JSON loses its whitespace, and other text loses nothing. */
export function replyBodyOf({ headers, body }: HttpResponse): ReplyBody {
  const { mediaType, charset } = contentTypes.memo(headers['content-type'] ?? '')
  if (body.length === 0) return { type: 'text', mediaType, text: '' }
  const mayBeText = TEXT_MEDIA.test(mediaType) || !FILE_MEDIA.test(mediaType)
  const file: ReplyBody = { type: 'file', mediaType: mediaType || 'application/octet-stream', bytes: body }
  if (!mayBeText) return file

  if (JSON_MEDIA.test(mediaType)) {
    // JSON is UTF-8 by RFC 8259, and servers often label it wrongly. The label counts only for other bytes.
    const text = decodeWith(UTF_8, body) ?? decodeWith(decoderFor(charset), body)
    return text === undefined ? file : { type: 'text', mediaType, text: jsonText(text) }
  }
  const decoder = decoderFor(charset)
  const text = decodeWith(decoder, body)
  if (text === undefined) return file
  const isSameInUtf8 = decoder.encoding === 'utf-8' || body.equals(Buffer.from(text))
  return { type: 'text', mediaType, text, ...(!isSameInUtf8 && { charset }) }
}

/** JSON may not have a byte order mark. */
function jsonText(text: string): string {
  return text.trim() === '' ? '' : compactJson(text.replace(/^\ufeff/, ''))
}

function parseContentType(header: string): ContentType {
  try {
    // A header that was sent twice arrives joined by a comma.
    const { essence, params } = new MIMEType(header.replace(/,.*/, ''))
    return { mediaType: essence, charset: params.get('charset') ?? 'utf-8' }
  } catch {
    return { mediaType: '', charset: 'utf-8' }
  }
}

/** A label that names no charset, such as `utf8mb4` or `binary`, counts as none. */
function decoderFor(charset: string): TextDecoder {
  try {
    return ASCII.test(charset) ? UTF_8 : new TextDecoder(charset, STRICT)
  } catch {
    return UTF_8
  }
}

function decodeWith(decoder: TextDecoder, bytes: Buffer): string | undefined {
  try {
    // Except as a stream, Node reads windows-1252 as Latin-1, and loses its quotes and its euro sign.
    const text = decoder.decode(bytes, { stream: decoder.encoding === 'windows-1252' })
    // No text has a NUL, or a byte order mark that was read the wrong way round.
    return text.includes('\0') || text.startsWith('\ufffe') ? undefined : text
  } catch {
    return undefined
  }
}
