import type { CallToolResult } from '@modelcontextprotocol/server'
import {
  buildRequest,
  type HttpOperation,
  type HttpRequest,
  isSafeMethod,
  mapValues,
  type Source,
  serverUrl,
  ToolprismError,
} from '@toolprism/catalog'
import type { Settings } from '../../config/settings.ts'
import { addressSpellings } from '../../credentials/address-secrets.ts'
import { type Credentials, credentialAdvice, type UpstreamAuth } from '../../credentials/credentials.ts'
import { redactBytes, redactJson, redactText } from '../../credentials/redact.ts'
import type { CallContext } from '../../request-context.ts'
import { untilAborted } from '../../upstream/deadline.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import type { HttpResponse, Upstream } from '../../upstream/upstream.ts'
import type { Answer, CheckedCall, Sending } from '../call.ts'
import { type ResultStore, textResult } from '../results/result-store.ts'
import { fileContent, mediaTypeOf, textOfReply } from './reply-content.ts'
import { failureAdvice, notesOf, statusLine } from './reply-notes.ts'

/** Calls to OpenAPI sources. */
export class HttpCalls {
  constructor(
    private readonly upstream: Upstream,
    private readonly credentials: Credentials,
    private readonly results: ResultStore,
    private readonly settings: Pick<Settings, 'maxReply'>,
  ) {}

  /** Builds the request, which may still find fault with an argument. Nothing is sent yet. */
  prepare(call: CheckedCall, operation: HttpOperation, context: CallContext): Sending {
    const { source, bound, callable } = call
    const server = serverUrl(operation.server, source.settings)
    if (!server) throw noAddress(source)
    const request = buildRequest(operation, bound, {
      server,
      settings: source.settings,
      schemas: callable.schemas,
    })
    for (const [name, value] of Object.entries(source.settings.headers ?? {}))
      request.headers[name.toLowerCase()] = value
    if (context.traceparent) request.headers.traceparent ??= context.traceparent

    return async (signal): Promise<Answer> => {
      const need = {
        source,
        principalId: context.caller.id,
        origin: request.origin,
        security: operation.security,
      }
      let auth = await untilAborted(this.credentials.resolve(need), signal)
      let reply = await this.send(request, auth, source, signal, context)
      if (reply.status === 401 && auth.token) {
        auth = await untilAborted(this.credentials.resolve({ ...need, refusedToken: auth.token }), signal)
        if (isSafeMethod(request.method)) reply = await this.send(request, auth, source, signal, context)
        else auth.state = 'renewed'
      }
      return {
        status: reply.status,
        bytes: reply.body.length,
        result: await this.shape(reply, call, auth, context),
      }
    }
  }

  private async send(
    plain: HttpRequest,
    auth: UpstreamAuth,
    source: Source,
    signal: AbortSignal,
    context: CallContext,
  ): Promise<HttpResponse> {
    const { secrets } = auth
    context.onRequest?.(withAuth(plain, hidden(auth)))
    const limit = { bytes: this.settings.maxReply, what: 'The reply', flag: '--max-reply' }
    const reply = await this.upstream.send(withAuth(plain, auth), {
      privateHosts: allowedPrivateHosts(source),
      signal,
      limit,
      secrets: [...secrets, ...auth.query],
    })
    if (secrets.length === 0) return reply
    const headers = mapValues(reply.headers, (value) => value && redactText(value, secrets))
    return { ...reply, headers, url: redactText(reply.url, secrets), body: redactBytes(reply.body, secrets) }
  }

  private async shape(
    reply: HttpResponse,
    call: CheckedCall,
    auth: UpstreamAuth,
    context: CallContext,
  ): Promise<CallToolResult> {
    const { status, body } = reply
    const [tool, mediaType] = [call.tool.name, mediaTypeOf(reply)]
    const notes = notesOf(reply, call.callable)
    const decoded = body.length > 0 ? textOfReply(reply) : ''
    // A charset other than UTF-8 hides a secret from the search in bytes.
    const text =
      decoded && /utf-?16/i.test(reply.headers['content-type'] ?? '')
        ? redactText(decoded, auth.secrets)
        : decoded

    if (status >= 300 && status !== 304) {
      const isRefusal = status === 401 || status === 403
      const advice = isRefusal
        ? credentialAdvice(call.source.name, auth)
        : failureAdvice(reply, !call.tool.readOnly)
      const lead = `${statusLine(reply)}. ${advice}${text ? '\n' : ''}`
      const shown = redactJson({ text: text ?? '', lead, notes }, addressSpellings(call.source))
      return { ...(await this.results.show({ tool, mediaType, ...shown }, context)), isError: true }
    }
    if (text?.trim() === '') return textResult(emptyReply(reply, call), notes.join('\n'))
    if (text !== undefined)
      return this.results.show({ tool, text, mediaType, notes, select: call.select }, context)

    const file = { tool, mediaType: mediaType || 'application/octet-stream', body }
    const instead = await this.results.linkIfLarge(file, context)
    if (instead) return textResult(instead, notes.join('\n'))
    const more = notes.map((note) => ({ type: 'text' as const, text: note }))
    return { content: [fileContent(tool, file.mediaType, body), ...more] }
  }
}

const TELLING_HEADERS = ['content-type', 'content-length', 'last-modified', 'etag', 'allow']

/** With no body, what a reply has to say is in its headers. */
function emptyReply(reply: HttpResponse, { tool }: CheckedCall): string {
  const names = ['location', ...(tool.method === 'HEAD' || tool.method === 'OPTIONS' ? TELLING_HEADERS : [])]
  const lines = names.flatMap((name) =>
    reply.headers[name] ? `${name}: ${reply.headers[name].slice(0, 500)}` : [],
  )
  return [`${statusLine(reply)}, with no content.`, ...lines].join('\n')
}

function withAuth(
  request: HttpRequest,
  { headers, query, cookies }: Pick<UpstreamAuth, 'headers' | 'query' | 'cookies'>,
): HttpRequest {
  if (query.length + cookies.length === 0)
    return { ...request, headers: Object.assign({}, request.headers, headers) }
  const cookie = overwritten(request.headers.cookie ?? '', cookies, '; ')
  const [path, search = ''] = request.target.split(/\?(.*)/)
  return {
    ...request,
    target: query.length > 0 ? `${path}?${overwritten(search, query, '&')}` : request.target,
    headers: { ...request.headers, ...(cookie && { cookie }), ...headers },
  }
}

/** A credential replaces an argument of its name. An API that saw both might take the first. */
function overwritten(given: string, pairs: string[], separator: string): string {
  const nameOf = (pair: string): string => pair.replace(/=.*/, '').replaceAll('%24', '$')
  const names = new Set(pairs.map(nameOf))
  return [...given.split(separator).filter((pair) => pair && !names.has(nameOf(pair))), ...pairs].join(
    separator,
  )
}

function hidden({
  headers,
  query,
  cookies,
}: UpstreamAuth): Pick<UpstreamAuth, 'headers' | 'query' | 'cookies'> {
  const hide = (pair: string): string => pair.replace(/=.*/, '=[redacted]')
  return {
    headers: mapValues(headers, () => '[redacted]'),
    query: query.map(hide),
    cookies: cookies.map(hide),
  }
}

function noAddress({ name }: Source): ToolprismError {
  const advice = `The operator can give one with "toolprism configure ${name} --base-url URL".`
  return new ToolprismError('unavailable', `Nothing was sent: this tool's source has no address. ${advice}`)
}
