/** What the bytes of a reply are: text or a file. */

import { MIMEType } from 'node:util'
import { compactJson, TEXT_MEDIA } from '@toolprism/catalog'
import type { HttpResponse } from '../../upstream/upstream.ts'
import type { ReplyBody } from '../call.ts'

const FILE_MEDIA = /^(image|audio|video|font)\/|octet-stream|pdf|zip|protobuf/
/** No text has a NUL, or a byte order mark that was read the wrong way round. */
const NOT_TEXT = /\0|^\ufffe/

/** Bytes that do not decode in their charset are a file. JSON loses its whitespace and nothing else. */
export function replyBodyOf({ headers, body }: HttpResponse): ReplyBody {
  const contentType = parseContentType(headers['content-type'])
  const mediaType = contentType?.essence ?? ''
  if (body.length === 0) return { type: 'text', mediaType, text: '' }
  const mayBeText = TEXT_MEDIA.test(mediaType) || !FILE_MEDIA.test(mediaType)
  const text = mayBeText ? decodeIn(contentType?.params.get('charset') ?? 'utf-8', body) : undefined
  if (text === undefined || NOT_TEXT.test(text))
    return { type: 'file', mediaType: mediaType || 'application/octet-stream', bytes: body }
  const isJson = mediaType.includes('json') || /^\s*[{[]/.test(text)
  return { type: 'text', mediaType, text: isJson ? compactJson(text) : text }
}

function parseContentType(header: string | undefined): MIMEType | undefined {
  try {
    return header ? new MIMEType(header) : undefined
  } catch {
    return undefined
  }
}

function decodeIn(charset: string, bytes: Buffer): string | undefined {
  try {
    const decoder = new TextDecoder(charset, { fatal: true })
    // Except as a stream, Node reads windows-1252 as Latin-1, and loses its quotes and its euro sign.
    return decoder.decode(bytes, { stream: decoder.encoding === 'windows-1252' })
  } catch {
    return undefined
  }
}
