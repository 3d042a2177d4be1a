/** Turns an API's response into a call's reply: redacted, decoded, and with what a model should know about it. */

import type { HttpRequest, Signal } from '@toolprism/catalog'
import { hiddenAddressParts } from '../../credentials/masked-values.ts'
import { redactHeaders } from '../../credentials/redact.ts'
import { credentialAdvice, type UpstreamAuth } from '../../credentials/upstream-auth.ts'
import type { HttpResponse } from '../../upstream/upstream.ts'
import { LARGE_BYTES } from '../../workers/job.ts'
import type { CallReply, CallServices, CheckedCall } from '../call.ts'
import type { ReplyBody } from '../results/whole-reply.ts'
import { DECODE_JOB } from './reply-content.ts'
import { neededHeaders } from './reply-headers.ts'
import {
  describeEmptyReply,
  failureAdvice,
  incompleteNote,
  notesOf,
  statusLine,
  userAgentAdvice,
} from './reply-notes.ts'
import { shownUrl } from './shown-url.ts'
import { unexpectedPage, webPageProblem } from './web-page.ts'

export interface Exchange {
  /** As it was sent, with its credentials. */
  request: HttpRequest
  response: HttpResponse
  auth: UpstreamAuth
}

export function isFailureStatus(status: number): boolean {
  return status >= 300 && status !== 304
}

export async function readReply(
  { request, response: received, auth }: Exchange,
  call: CheckedCall,
  { capacity, upstream, settings }: CallServices,
  signal: Signal,
): Promise<CallReply> {
  const { source, tool, callable } = call
  const { status, cutBy } = received
  const isFailure = isFailureStatus(status)
  const bytes = received.body.length
  const askedUrl = request.origin + request.target
  const wasRedirected = received.url !== askedUrl
  // Outside a tunnel, the reply may be the proxy's own.
  const lastOrigin = wasRedirected ? new URL(received.url).origin : request.origin
  const proxy = lastOrigin.startsWith('http:') ? upstream.proxyFor(lastOrigin) : undefined
  const secrets = proxy?.login ? [...auth.secrets, proxy.login] : auth.secrets
  // An id in the address is redacted in what the gateway adds, since it might be a token. A success's body keeps it.
  const inAddress = hiddenAddressParts(source)
  const body = await decode(received, isFailure ? [secrets, inAddress] : [secrets], call, capacity, signal)
  const response = redactHeaders(redactHeaders(received, secrets), inAddress)
  const reply = { status, headers: response.headers, bytes }

  const show = (url: string): string => shownUrl(url, [...secrets, ...inAddress], callable)
  const requestLine = (): string => {
    const redirect = wasRedirected ? `, redirected to ${show(received.url)}` : ''
    const way = proxy ? `, through ${proxy.label}` : ''
    return `The request: ${request.method} ${show(askedUrl)}${redirect}${way}`
  }

  const asked = { accept: request.headers.accept ?? '', wasRedirected }
  const page = isFailure ? undefined : unexpectedPage(body, response.headers, asked)
  if (page) {
    const problem = webPageProblem(page, { source: source.name, wasRedirected, isWrite: !tool.readOnly })
    return { isError: true, problem, body: NO_TEXT, notes: [requestLine()], ...reply }
  }

  const wantsVersion = wantsVersionOf(call)
  const notes = [...notesOf(response, callable), ...neededHeaders(response, { isFailure, wantsVersion })]
  if (isFailure) {
    const isRefusal = status === 401 || status === 403
    const advice = [
      isRefusal ? credentialAdvice(source.name, auth) : failureAdvice(response, !tool.readOnly),
      userAgentAdvice(status, body, request, auth, source.name),
    ]
    const problem = `${statusLine(response)}. ${advice.filter(Boolean).join(' ')}`
    return { isError: true, problem, body, notes: [requestLine(), ...notes], ...reply }
  }

  const isEmpty = body.type === 'text' && body.text === ''
  if (cutBy) {
    const shown: ReplyBody = isEmpty ? { type: 'empty', description: 'No event came.' } : body
    const note = incompleteNote(cutBy, settings, !tool.readOnly)
    return { isError: false, isIncomplete: true, body: shown, notes: [note, ...notes], ...reply }
  }
  if (!isEmpty) return { isError: false, body, notes, ...reply }
  const description = describeEmptyReply(response, tool.method)
  const otherNotes = notes.filter((note) => !description.includes(note))
  return { isError: false, body: { type: 'empty', description }, notes: otherNotes, ...reply }
}

const NO_TEXT: ReplyBody = { type: 'text', mediaType: 'text/plain', text: '' }

/** An API that takes a version in a request mostly takes it in a header such as `If-Match`. */
function wantsVersionOf({ tool, callable }: CheckedCall): boolean {
  const isCondition = ({ target }: (typeof callable.signature.arguments)[number]): boolean =>
    typeof target === 'object' && target.in === 'header' && /^if-/i.test(target.name)
  return !tool.readOnly || callable.signature.arguments.some(isCondition)
}

/** It may take the bytes of a large response away. */
function decode(
  response: HttpResponse,
  secrets: (readonly string[])[],
  call: CheckedCall,
  { thread, workers }: CallServices['capacity'],
  deadline: Signal,
): Promise<ReplyBody> {
  const callerId = call.context.caller.principal.id
  // The other headers are not needed, and would be redacted for nothing.
  const headers = { 'content-type': response.headers['content-type'] }
  const input = { response: { ...response, headers }, secrets }
  if (response.body.length <= LARGE_BYTES) return thread.run(callerId, () => DECODE_JOB.run(input))
  // The events so far of a stream are read after the call's deadline.
  const hasDeadline = !response.cutBy
  return workers.run(DECODE_JOB, input, {
    callerId,
    signal: hasDeadline ? deadline : call.signal,
    subject: 'Reading the reply',
    timeLimit: 'timeout',
    hasDeadline,
    handOver: response.body,
  })
}
