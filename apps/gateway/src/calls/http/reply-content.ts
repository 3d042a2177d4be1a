/** What the bytes of a reply are: text in some charset, JSON, or a file. */

import { isUtf8 } from 'node:buffer'
import type { CallToolResult } from '@modelcontextprotocol/server'
import { compactJson, TEXT_MEDIA } from '@toolprism/catalog'
import type { HttpResponse } from '../../upstream/upstream.ts'

const FILE_MEDIA = /^(image|audio|video|font)\/|octet-stream|pdf|zip|protobuf/

export function mediaTypeOf({ headers }: HttpResponse): string {
  return /^[\w.+-]+\/[\w.+-]+/.exec(headers['content-type']?.trim() ?? '')?.[0].toLowerCase() ?? ''
}

/** Undefined for a file. JSON loses its whitespace and nothing else. */
export function textOfReply(reply: HttpResponse): string | undefined {
  const { body, headers } = reply
  const mediaType = mediaTypeOf(reply)
  const charset = /charset="?([\w-]+)/i.exec(headers['content-type'] ?? '')?.[1]
  const isText =
    TEXT_MEDIA.test(mediaType) || (!FILE_MEDIA.test(mediaType) && isUtf8(body) && !body.includes(0))
  // A file that is labelled as text would be damaged by decoding.
  if (!isText || (body.includes(0) && !/^utf-16/i.test(charset ?? '') && !isUtf8(body))) return undefined
  const text = decode(body, charset)
  return mediaType.includes('json') || /^\s*[{[]/.test(text) ? compactJson(text) : text
}

const UTF8 = new TextDecoder()

function decode(body: Buffer, charset = 'utf-8'): string {
  if (charset.toLowerCase() === 'utf-8') return UTF8.decode(body)
  try {
    const isBigEndian = /^utf-16$/i.test(charset) && body[0] === 0xfe
    // Except as a stream, Node reads windows-1252 as Latin-1, and loses its quotes and its euro sign.
    return new TextDecoder(isBigEndian ? 'utf-16be' : charset).decode(body, { stream: true })
  } catch {
    return UTF8.decode(body)
  }
}

export function fileContent(tool: string, mimeType: string, body: Buffer): CallToolResult['content'][number] {
  const data = body.toString('base64')
  if (mimeType.startsWith('image/')) return { type: 'image', data, mimeType }
  if (mimeType.startsWith('audio/')) return { type: 'audio', data, mimeType }
  return { type: 'resource', resource: { uri: `toolprism://reply/${tool}`, mimeType, blob: data } }
}
