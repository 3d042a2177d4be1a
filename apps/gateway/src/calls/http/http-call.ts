/** Calls to HTTP APIs. */
import {
  type Callable,
  type HttpOperation,
  type HttpRequest,
  isSafeMethod,
  namedPairs,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import {
  requireConfirmedArguments,
  requireConfirmedOrigin,
  withoutAddressTokens,
} from '../../credentials/address-tokens.ts'
import { hiddenAddressParts } from '../../credentials/masked-values.ts'
import { redactHeaders, redactText } from '../../credentials/redact.ts'
import { credentialAdvice, redactAuth, type UpstreamAuth, withAuth } from '../../credentials/upstream-auth.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import { replyLimit } from '../../upstream/read-body.ts'
import type { HttpResponse } from '../../upstream/upstream.ts'
import { untilAborted } from '../../workers/deadline.ts'
import { LARGE_BYTES } from '../../workers/job.ts'
import type { Answer, CallReply, CallServices, CheckedCall, PreparedCall } from '../call.ts'
import type { ReplyBody } from '../results/whole-reply.ts'
import { DECODE_JOB } from './reply-content.ts'
import { describeEmptyReply, failureAdvice, notesOf, statusLine } from './reply-notes.ts'

/** Adds the source's own headers to the request that was built from the arguments. A fixed argument wins over them. */
export function prepareHttpCall(
  call: CheckedCall,
  operation: HttpOperation,
  services: CallServices,
): PreparedCall {
  const { source, bound, server, context, callable } = call
  if (!server || !('request' in bound)) throw noAddress(source)
  requireConfirmedOrigin(source, operation.server, server)
  requireConfirmedArguments(source, callable, server.origin)
  const { request } = bound
  const fixedHeaders = callable.preset.fixedParameters.filter((parameter) => parameter.in === 'header')
  for (const [name, value] of Object.entries(source.settings.headers ?? {})) {
    const header = name.toLowerCase()
    if (!fixedHeaders.some((fixed) => fixed.name.toLowerCase() === header)) request.headers[header] = value
  }
  if (context.traceparent) request.headers.traceparent ??= context.traceparent
  return {
    send: (signal, onAnswer) => sendHttpCall(call, request, operation.security, services, signal, onAnswer),
  }
}

/** If an OAuth token is refused, it is renewed. Only a read is then sent again. */
async function sendHttpCall(
  call: CheckedCall,
  request: HttpRequest,
  security: HttpOperation['security'],
  { credentials, upstream, capacity, settings }: CallServices,
  signal: AbortSignal,
  onAnswer: (answer: Answer) => void,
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
  const sendWith = (auth: UpstreamAuth): Promise<HttpResponse> => {
    const target = auth.isPersonal ? withoutAddressTokens(request.target, source) : request.target
    const cookies = fixedCookies(call.callable)
    context.onRequest?.(withAuth({ ...request, target }, redactAuth(auth), cookies))
    return upstream.send(withAuth({ ...request, target }, auth, cookies), {
      privateHosts: allowedPrivateHosts(source),
      signal,
      limit: replyLimit(settings),
      room: call.replyRoom,
      turnToRead: () => capacity.thread.turnToRead(principalId),
      onBodyRefused: (status) => onAnswer({ status, isError: isFailureStatus(status), bytes: 0 }),
      isWrite,
      holdsSecret: (text) => auth.query.includes(text) || redactText(text, auth.secrets) !== text,
    })
  }

  let auth = await resolveAuth()
  let { secrets } = auth
  let received = await sendWith(auth)
  if (received.status === 401 && auth.token) {
    auth = await resolveAuth(auth.token)
    if (isWrite) auth.state = 'renewed'
    else [received, secrets] = [await sendWith(auth), auth.secrets]
  }

  // An id in the address is redacted in what the gateway adds, since it might be a token. A success's body keeps it.
  const isFailure = isFailureStatus(received.status)
  const inAddress = hiddenAddressParts(source)
  const bytes = received.body.length
  onAnswer({ status: received.status, isError: isFailure, bytes })
  const body = await decode(received, isFailure ? [secrets, inAddress] : [secrets], call, capacity, signal)
  const response = redactHeaders(redactHeaders(received, secrets), inAddress)
  const reply = isFailure ? failedReply(response, body, call, auth) : successfulReply(response, body, call)
  return { bytes, ...reply }
}

function isFailureStatus(status: number): boolean {
  return status >= 300 && status !== 304
}

function fixedCookies({ preset }: Callable): string[] {
  return [...preset.fixed].flatMap(([{ target }, { value }]) =>
    typeof target === 'object' && target.in === 'cookie' ? namedPairs(target.name, value, target) : [],
  )
}

/** It may take the bytes of a large response away. */
function decode(
  response: HttpResponse,
  secrets: (readonly string[])[],
  { context }: CheckedCall,
  { thread, workers }: CallServices['capacity'],
  signal: AbortSignal,
): Promise<ReplyBody> {
  const callerId = context.caller.principal.id
  const input = { response, secrets }
  if (response.body.length <= LARGE_BYTES) return thread.run(callerId, () => DECODE_JOB.run(input))
  return workers.run(DECODE_JOB, input, {
    callerId,
    signal,
    subject: 'Reading the reply',
    timeLimit: 'timeout',
    hasDeadline: true,
    handOver: response.body,
  })
}

function successfulReply(
  response: HttpResponse,
  body: ReplyBody,
  { tool, callable }: CheckedCall,
): Omit<CallReply, 'bytes'> {
  const { status, headers } = response
  const isEmpty = body.type === 'text' && body.text === ''
  return {
    isError: false,
    status,
    headers,
    body: isEmpty ? { type: 'empty', description: describeEmptyReply(response, tool.method) } : body,
    notes: notesOf(response, callable),
  }
}

function failedReply(
  response: HttpResponse,
  body: ReplyBody,
  { source, tool, callable }: CheckedCall,
  auth: UpstreamAuth,
): Omit<CallReply, 'bytes'> {
  const { status, headers } = response
  const isRefusal = status === 401 || status === 403
  const advice = isRefusal ? credentialAdvice(source.name, auth) : failureAdvice(response, !tool.readOnly)
  return {
    isError: true,
    status,
    headers,
    body,
    problem: `${statusLine(response)}. ${advice}`,
    notes: notesOf(response, callable),
  }
}

function noAddress({ name }: Source): ToolprismError {
  const advice = `The operator can give one with "toolprism configure ${name} --base-url URL".`
  return new ToolprismError('unavailable', `Nothing was sent: this tool's source has no address. ${advice}`)
}
