/** Requests that a client makes to a provider's token and revocation endpoints, and their replies. */

import {
  asObject,
  asString,
  type JsonObject,
  percentEncode,
  type Signal,
  type Source,
  shorten,
} from '@toolprism/catalog'
import { allowedPrivateHosts, alsoAllowing } from '../upstream/private-hosts.ts'
import type { HttpResponse, SendOptions, Upstream } from '../upstream/upstream.ts'
import { REDACTED, redactText } from './redact.ts'
import type { ClientAuthMethod, OAuthGrant } from './vault.ts'

export const REPLY_LIMIT = { bytes: 2 ** 20, what: "The OAuth provider's reply", flag: 'fixed' }

/** How the source's token endpoint may be reached. */
export type TokenRoute = Pick<SendOptions, 'privateHosts' | 'tls'>

export function tokenRoute(source: Source): TokenRoute {
  return { privateHosts: allowedPrivateHosts(source), tls: source.settings }
}

export interface ClientRequest {
  url: string
  method?: string | undefined
  /** A field with several values is repeated. Empty ones are left out. */
  fields: Record<string, string | string[] | undefined>
  authMethod: ClientAuthMethod | undefined
  asJson?: boolean | undefined
  headers?: Record<string, string> | undefined
}

export interface ProviderReply {
  status: number
  fields: JsonObject
}

/** Sends the request in the name of the grant's client. It follows no redirect to another origin. */
export async function sendAsClient(
  request: ClientRequest,
  grant: OAuthGrant,
  { upstream, route, signal }: { upstream: Upstream; route: TokenRoute; signal: Signal },
): Promise<ProviderReply> {
  const { method = 'POST', authMethod, asJson } = request
  const url = new URL(request.url)
  const privateHosts = grant.isTyped
    ? alsoAllowing(route.privateHosts, new URL(grant.tokenUrl))
    : route.privateHosts
  const fields = {
    ...request.fields,
    ...(authMethod === 'none' && { client_id: grant.clientId }),
    ...(authMethod === 'client_secret_post' && {
      client_id: grant.clientId,
      client_secret: grant.clientSecret,
    }),
  }
  const pairs = Object.entries(fields).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? [[name, value] as const] : [])),
  )
  const body = asJson
    ? JSON.stringify(Object.fromEntries(pairs))
    : pairs.map(([name, value]) => `${name}=${percentEncode(value)}`).join('&')
  const headers = {
    accept: 'application/json',
    'content-type': asJson ? 'application/json' : 'application/x-www-form-urlencoded',
    ...(authMethod === 'client_secret_basic' && { authorization: `Basic ${basicOf(grant)}` }),
    ...request.headers,
  }
  const response = await upstream.send(
    { method, origin: url.origin, target: url.pathname + url.search, headers, body: Buffer.from(body) },
    { ...route, privateHosts, isWrite: true, staysOnOrigin: true, signal, limit: REPLY_LIMIT },
  )
  return { status: response.status, fields: fieldsOf(response) }
}

function basicOf({ clientId = '', clientSecret = '' }: OAuthGrant): string {
  return Buffer.from(`${percentEncode(clientId)}:${percentEncode(clientSecret)}`).toString('base64')
}

/** Some providers answer with a form, whatever was asked for, and label it as plain text. */
export function fieldsOf({ body }: Pick<HttpResponse, 'body'>): JsonObject {
  const text = body.toString().trim()
  if (!text.startsWith('{')) return Object.fromEntries(new URLSearchParams(text))
  try {
    return asObject(JSON.parse(text))
  } catch {
    return {}
  }
}

export function secretsOf(grant: OAuthGrant): string[] {
  const { clientSecret, refreshToken, password } = grant
  return [clientSecret, refreshToken, password, clientSecret && basicOf(grant)].flatMap((text) => text || [])
}

/** An error in the provider's own words, which may repeat the secrets that it was sent. */
export function providersWords(fields: JsonObject, secrets: string[] = []): string {
  const { error, error_description: description, detail } = fields
  const code = /^[a-z_]+$/.test(asString(error)) ? asString(error) : ''
  const words = [code, asString(description) || asString(detail)].filter(Boolean).join(': ')
  // Elsewhere a very short secret is left alone, so as not to damage data. Here there is none to damage.
  const redacted = secrets.reduce(
    (text, secret) => text.replaceAll(secret, REDACTED),
    redactText(words, secrets),
  )
  return shorten(redacted.replace(/\s+/g, ' '), 400)
}

export function describeRefusal({ status, fields }: ProviderReply, secrets: string[] = []): string {
  return [`HTTP ${status}`, providersWords(fields, secrets)].filter(Boolean).join(', ')
}
