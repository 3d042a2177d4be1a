/** Calls to HTTP APIs. */
import {
  buildRequest,
  type HttpOperation,
  type HttpRequest,
  isSafeMethod,
  resolveServer,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import { requireConfirmedOrigin, withoutAddressTokens } from '../../credentials/address-tokens.ts'
import { hiddenAddressParts } from '../../credentials/masked-values.ts'
import { redactHeaders, redactResponse, redactText } from '../../credentials/redact.ts'
import { credentialAdvice, redactAuth, type UpstreamAuth, withAuth } from '../../credentials/upstream-auth.ts'
import { untilAborted } from '../../upstream/deadline.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import { replyLimit } from '../../upstream/read-body.ts'
import type { HttpResponse } from '../../upstream/upstream.ts'
import type { CallReply, CallServices, CheckedCall, PreparedCall } from '../call.ts'
import { replyBodyOf } from './reply-content.ts'
import { describeEmptyReply, failureAdvice, notesOf, statusLine } from './reply-notes.ts'

/** Builds the request, which may still refuse an argument. */
export function prepareHttpCall(
  call: CheckedCall,
  operation: HttpOperation,
  services: CallServices,
): PreparedCall {
  const { source, bound, callable, context } = call
  const server = resolveServer(operation.server, source)
  if (!server) throw noAddress(source)
  requireConfirmedOrigin(source, operation.server, server)
  const request = buildRequest(operation, bound, {
    server,
    settings: source.settings,
    schemas: callable.schemas,
  })
  for (const [name, value] of Object.entries(source.settings.headers ?? {}))
    request.headers[name.toLowerCase()] = value
  if (context.traceparent) request.headers.traceparent ??= context.traceparent
  return { send: (signal) => sendHttpCall(call, request, operation.security, services, signal) }
}

/** If an OAuth token is refused, it is renewed. Only a read is then sent again. */
async function sendHttpCall(
  call: CheckedCall,
  request: HttpRequest,
  security: HttpOperation['security'],
  { credentials, upstream, settings }: CallServices,
  signal: AbortSignal,
): Promise<CallReply> {
  const { source, context } = call
  // Only what is a read by both its mark and its method may be sent twice.
  const isWrite = !call.tool.readOnly || !isSafeMethod(request.method)
  const principalId = context.caller.principal.id
  const resolveAuth = (refusedToken?: string): Promise<UpstreamAuth> =>
    untilAborted(
      credentials.resolve({ source, principalId, origin: request.origin, security, refusedToken }),
      signal,
    )
  const sendWith = async (auth: UpstreamAuth): Promise<HttpResponse> => {
    const target = auth.isPersonal ? withoutAddressTokens(request.target, source) : request.target
    context.onRequest?.(withAuth({ ...request, target }, redactAuth(auth)))
    const response = await upstream.send(withAuth({ ...request, target }, auth), {
      privateHosts: allowedPrivateHosts(source),
      signal,
      limit: replyLimit(settings),
      isWrite,
      holdsSecret: (text) => auth.query.includes(text) || redactText(text, auth.secrets) !== text,
    })
    return redactResponse(response, auth.secrets)
  }

  let auth = await resolveAuth()
  let response = await sendWith(auth)
  if (response.status === 401 && auth.token) {
    auth = await resolveAuth(auth.token)
    if (!isWrite) response = await sendWith(auth)
    else auth.state = 'renewed'
  }
  const isFailure = response.status >= 300 && response.status !== 304
  return isFailure ? failedReply(response, call, auth) : successfulReply(response, call)
}

/** An id in the address is redacted in what the gateway adds, since it might be a token. The body keeps it. */
function successfulReply(received: HttpResponse, { source, tool, callable }: CheckedCall): CallReply {
  const response = redactHeaders(received, hiddenAddressParts(source))
  const { status, headers } = response
  let body = replyBodyOf(response)
  if (body.type === 'text' && body.text === '')
    body = { type: 'empty', description: describeEmptyReply(response, tool.method) }
  return {
    isError: false,
    status,
    headers,
    bytes: response.body.length,
    body,
    notes: notesOf(response, callable),
  }
}

function failedReply(
  received: HttpResponse,
  { source, tool, callable }: CheckedCall,
  auth: UpstreamAuth,
): CallReply {
  const response = redactResponse(received, hiddenAddressParts(source))
  const { status, headers } = response
  const isRefusal = status === 401 || status === 403
  const advice = isRefusal ? credentialAdvice(source.name, auth) : failureAdvice(response, !tool.readOnly)
  return {
    isError: true,
    status,
    headers,
    bytes: received.body.length,
    body: replyBodyOf(response),
    problem: `${statusLine(response)}. ${advice}`,
    notes: notesOf(response, callable),
  }
}

function noAddress({ name }: Source): ToolprismError {
  const advice = `The operator can give one with "toolprism configure ${name} --base-url URL".`
  return new ToolprismError('unavailable', `Nothing was sent: this tool's source has no address. ${advice}`)
}
