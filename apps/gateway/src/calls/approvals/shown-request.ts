/** A call as its approver sees it. The stored credentials are added later, so they are never in it. */

import { unescape as unescapeUrl } from 'node:querystring'
import { type HttpRequest, isText, JSON_MEDIA, parseExact, stringifyExact } from '@toolprism/catalog'
import { isJson } from '@toolprism/catalog/values'
import { isSecretArgumentOf } from '../../credentials/address-tokens.ts'
import { hiddenAddressParts } from '../../credentials/masked-values.ts'
import { REDACTED, redactText } from '../../credentials/redact.ts'
import type { CheckedCall } from '../call.ts'
import {
  type IsHidden,
  isNamedAsSecret,
  type Shown,
  shownJson,
  shownValue,
  withoutTokens,
} from './shown-text.ts'

/** Indenting makes deep JSON many times longer, so longer JSON stays on one line. */
const MAX_INDENTED_LENGTH = 8000
const UNSHOWN_HEADERS = ['accept', 'content-type', 'traceparent']
/** Between two boundaries: the headers of a field that is no file, with its name, and its text. */
const FORM_FIELD = /^(\r\n[^\r\n]*; name="([^"\r\n]*)"\r\n(?:[^\r\n]+\r\n)*\r\n)(.*)\r\n$/s

export function shownCall(call: CheckedCall): Shown {
  const request = shownRequest(call, 'admin')
  const hasFixed = call.callable.presets.fixed.some((values) => Object.keys(values).length > 0)
  return {
    arguments: shownJson(call.arguments, isNamedAsSecret),
    request,
    requestForCaller: hasFixed ? shownRequest(call, 'caller') : request,
  }
}

/** Only an admin may read the values that the operator has fixed. */
function shownRequest(call: CheckedCall, reader: 'admin' | 'caller'): string {
  const { bound, source, callable, tool } = call
  const fixed = callable.presets.fixed
    .flatMap((values) => Object.entries(values))
    .filter(([name, value]) => reader === 'caller' || isSecretArgumentOf(source.settings, name, value))
    .flatMap(([, value]) => [value, ...partsOf(value)])
  const hidden = [...fixed, ...hiddenAddressParts(source)]
  const isHidden: IsHidden = (name, value) => hidden.includes(value) || isNamedAsSecret(name, value)
  const ownHeaders = Object.keys(source.settings.headers ?? {}).map((name) => name.toLowerCase())
  const text =
    'request' in bound
      ? httpText(bound.request, [...UNSHOWN_HEADERS, ...ownHeaders], secretsInPath(call), isHidden)
      : `${tool.name} of the MCP server ${source.name}\n\n${jsonText(bound.arguments ?? {}, isHidden)}`
  return redactText(text, hidden)
}

/** The values of parameters such as `{access_token}`. A step of a path has no name of its own. */
function secretsInPath({ callable: { operation }, arguments: given }: CheckedCall): string[] {
  if (operation.kind !== 'http') return []
  return Object.entries(given)
    .filter(([name]) => operation.path.includes(`{${name}}`))
    .flatMap(([name, value]) => (isText(value) && isNamedAsSecret(name, value) ? [value] : []))
}

/** A fixed list or object is sent as its parts. */
function partsOf(fixed: string): string[] {
  if (!/^\s*[[{]/.test(fixed) || !isJson(fixed)) return []
  const parts: string[] = []
  JSON.parse(fixed, (_name, value) => {
    if (isText(value) || typeof value === 'number') parts.push(String(value))
    return value
  })
  return parts
}

function httpText(
  { method, origin, target, headers, body }: HttpRequest,
  unshown: string[],
  pathSecrets: string[],
  isHidden: IsHidden,
): string {
  const [path = '', query] = target.split(/\?(.*)/s)
  const steps = path.split('/').map((step) => {
    const value = unescapeUrl(step)
    return step && (pathSecrets.includes(value) || isHidden('', value)) ? REDACTED : withoutTokens(step)
  })
  const lines = [`${method} ${origin}${steps.join('/')}${query ? `?${pairsText(query, '&', isHidden)}` : ''}`]
  for (const [name, value] of Object.entries(headers)) {
    if (unshown.includes(name)) continue
    lines.push(
      `${name}: ${name === 'cookie' ? pairsText(value, '; ', isHidden) : shownValue(name, value, isHidden)}`,
    )
  }
  if (body?.length) lines.push('', bodyText(body.toString(), headers['content-type'] ?? '', isHidden))
  return lines.join('\n')
}

function bodyText(body: string, mediaType: string, isHidden: IsHidden): string {
  // Text that is sent as it was given may repeat a member's name, which parsing would hide.
  const value = JSON_MEDIA.test(mediaType) && isJson(body) ? parseExact(body) : undefined
  if (value !== undefined && stringifyExact(value) === body) return jsonText(value, isHidden)
  if (mediaType.includes('x-www-form-urlencoded')) return pairsText(body, '&', isHidden)
  const boundary = /^multipart\/.*boundary=(.+)/.exec(mediaType)?.[1]
  if (!boundary) return shownValue('', body, isHidden)
  const shownParts = body.split(`--${boundary}`).map((part) => {
    const [, head, name = '', text = ''] = FORM_FIELD.exec(part) ?? []
    return head ? `${head}${shownValue(name, text, isHidden)}\r\n` : withoutTokens(part)
  })
  return shownParts.join(`--${boundary}`).replaceAll('\r\n', '\n')
}

function pairsText(text: string, separator: string, isHidden: IsHidden): string {
  const shownPair = (pair: string): string => {
    const [name = '', value] = pair.split(/=(.*)/s)
    if (value === undefined) return withoutTokens(pair)
    const plain = unescapeUrl(value.replaceAll('+', ' '))
    const shown = shownValue(unescapeUrl(name), plain, isHidden)
    return shown === plain ? pair : `${name}=${shown.split(REDACTED).map(encodeURIComponent).join(REDACTED)}`
  }
  return text.split(separator).map(shownPair).join(separator)
}

function jsonText(value: unknown, isHidden: IsHidden): string {
  const shown = shownJson(value, isHidden)
  const line = stringifyExact(shown)
  return line.length > MAX_INDENTED_LENGTH ? line : stringifyExact(shown, 2)
}
