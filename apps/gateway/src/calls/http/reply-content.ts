/** What the bytes of a reply are: text or a file. */

import { MIMEType, TextDecoder } from 'node:util'
import { compactJson, JSON_MEDIA, TEXT_MEDIA } from '@toolprism/catalog'
import type { HttpResponse } from '../../upstream/upstream.ts'
import type { ReplyBody } from '../call.ts'

const FILE_MEDIA = /^(image|audio|video|font)\/|octet-stream|pdf|zip|protobuf/
/** No text has a NUL, or a byte order mark that was read the wrong way round. */
const NOT_TEXT = /\0|^\ufffe/

/** Bytes that do not decode are a file. What declares JSON loses its whitespace, and other text loses nothing. */
export function replyBodyOf({ headers, body }: HttpResponse): ReplyBody {
  const contentType = parseContentType(headers['content-type'])
  const mediaType = contentType?.essence ?? ''
  if (body.length === 0) return { type: 'text', mediaType, text: '' }
  const mayBeText = TEXT_MEDIA.test(mediaType) || !FILE_MEDIA.test(mediaType)
  const charset = contentType?.params.get('charset') ?? 'utf-8'
  const decoder = decoderFor(charset)
  const text = mayBeText ? decodeWith(decoder, body) : undefined
  if (text === undefined || NOT_TEXT.test(text))
    return { type: 'file', mediaType: mediaType || 'application/octet-stream', bytes: body }
  if (JSON_MEDIA.test(mediaType)) return { type: 'text', mediaType, text: jsonText(text) }
  const isSameInUtf8 = decoder.encoding === 'utf-8' || body.equals(Buffer.from(text))
  return { type: 'text', mediaType, text, ...(!isSameInUtf8 && { charset }) }
}

/** JSON may not have a byte order mark. */
function jsonText(text: string): string {
  return text.trim() === '' ? '' : compactJson(text.replace(/^\ufeff/, ''))
}

function parseContentType(header: string | undefined): MIMEType | undefined {
  try {
    // A header that was sent twice arrives joined by a comma.
    return header ? new MIMEType(header.replace(/,.*/, '')) : undefined
  } catch {
    return undefined
  }
}

/** A label that names no charset, such as `utf8mb4` or `binary`, counts as none. */
function decoderFor(charset: string): TextDecoder {
  const options = { fatal: true, ignoreBOM: true }
  try {
    return new TextDecoder(charset, options)
  } catch {
    return new TextDecoder('utf-8', options)
  }
}

function decodeWith(decoder: TextDecoder, bytes: Buffer): string | undefined {
  try {
    // Except as a stream, Node reads windows-1252 as Latin-1, and loses its quotes and its euro sign.
    return decoder.decode(bytes, { stream: decoder.encoding === 'windows-1252' })
  } catch {
    return undefined
  }
}
