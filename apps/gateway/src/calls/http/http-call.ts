/** Calls to HTTP APIs. */
import {
  type Callable,
  type HttpOperation,
  type HttpRequest,
  isSafeMethod,
  namedPairs,
  type Signal,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import {
  requireConfirmedArguments,
  requireConfirmedOrigin,
  withoutAddressTokens,
} from '../../credentials/address-tokens.ts'
import { hiddenAddressParts } from '../../credentials/masked-values.ts'
import { redactText } from '../../credentials/redact.ts'
import { type Refusal, refusalIn } from '../../credentials/refusal.ts'
import { redactAuth, type UpstreamAuth, withAuth } from '../../credentials/upstream-auth.ts'
import { NetworkError } from '../../upstream/network-error.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import { replyLimit } from '../../upstream/read-body.ts'
import { untilAborted } from '../../workers/deadline.ts'
import type { CallProgress, CallReply, CallServices, CheckedCall, PreparedCall } from '../call.ts'
import { type Exchange, isFailureStatus, readReply } from './read-reply.ts'
import { shownUrl } from './shown-url.ts'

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
    send: (signal, progress) => sendHttpCall(call, request, operation, services, signal, progress),
  }
}

/** If an OAuth token is refused, it is renewed. Only a read is then sent again. */
async function sendHttpCall(
  call: CheckedCall,
  request: HttpRequest,
  { security }: HttpOperation,
  services: CallServices,
  signal: Signal,
  progress: CallProgress,
): Promise<CallReply> {
  const { credentials, upstream, capacity, settings } = services
  const { source, context } = call
  const { origin } = request
  // Only what is a read by both its mark and its method may be sent twice.
  const isWrite = !call.tool.readOnly || !isSafeMethod(request.method)
  const principalId = context.caller.principal.id

  const resolveAuth = (refusedToken?: string): Promise<UpstreamAuth> => {
    progress.isSent = false
    progress.waitsFor = 'its credential or OAuth token'
    const isLocal = context.caller.principal.kind === 'local'
    return untilAborted(
      credentials.resolve({ source, principalId, isLocal, origin, security, refusedToken }),
      signal,
    )
  }
  const sendWith = async (auth: UpstreamAuth): Promise<Exchange> => {
    const target = auth.isPersonal ? withoutAddressTokens(request.target, source) : request.target
    const cookies = fixedCookies(call.callable)
    const hidden = (): string[] => [...auth.secrets, ...hiddenAddressParts(source)]
    const proxy = upstream.proxyFor(origin)
    progress.waitsFor = proxy ? `a connection through ${proxy.label}` : 'a connection'
    progress.describeRequest = () => `${request.method} ${shownUrl(origin + target, hidden(), call.callable)}`
    const addressed = target === request.target ? request : { ...request, target }
    context.onRequest?.(withAuth(addressed, redactAuth(auth), cookies))
    const sent = withAuth(addressed, auth, cookies)
    try {
      const response = await upstream.send(sent, {
        privateHosts: allowedPrivateHosts(source),
        tls: source.settings,
        signal,
        limit: replyLimit(settings),
        room: call.replyRoom,
        turnToRead: () => capacity.thread.turnToRead(principalId),
        onSent: () => {
          progress.isSent = true
        },
        onBodyRefused: (status) => {
          progress.answer = { status, isError: isFailureStatus(status), bytes: 0 }
        },
        wantsEventsSoFar: () => !call.signal.aborted,
        isWrite,
        holdsSecret: (text) => auth.query.includes(text) || redactText(text, auth.secrets) !== text,
      })
      return { request: sent, response, auth }
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error
      // A read may have been sent before this failure, and then redirected or tried again.
      if (isWrite) progress.isSent = error.wasSent
      // A server variable may put a token into the host's name.
      throw new NetworkError(redactText(error.problem, hidden()), error.wasSent, error)
    }
  }

  const refusalOf = async ({ response, auth }: Exchange): Promise<Refusal | undefined> => {
    const refusal = refusalIn(response, auth)
    if (!refusal && !isFailureStatus(response.status)) await credentials.noteAccepted(auth)
    // After a redirect to another origin, the refusal is not about the credential: that stayed behind.
    if (!refusal || new URL(response.url).origin !== origin) return undefined
    progress.isSent = false
    await credentials.requireConsent(source, auth, refusal)
    progress.isSent = true
    return refusal
  }

  let exchange = await sendWith(await resolveAuth())
  if ((await refusalOf(exchange))?.isOfToken && exchange.auth.token) {
    const renewed = await resolveAuth(exchange.auth.token)
    if (isWrite) exchange.auth = { ...exchange.auth, state: 'renewed' }
    else {
      exchange = await sendWith(renewed)
      await refusalOf(exchange)
    }
  }
  const { status, body } = exchange.response
  progress.answer = { status, isError: isFailureStatus(status), bytes: body.length }
  return readReply(exchange, call, services, signal)
}

function fixedCookies({ preset }: Callable): string[] {
  return [...preset.fixed].flatMap(([{ target }, { value }]) =>
    typeof target === 'object' && target.in === 'cookie' ? namedPairs(target.name, value, target) : [],
  )
}

function noAddress({ name }: Source): ToolprismError {
  const advice = `The operator can give one with "toolprism configure ${name} --base-url URL".`
  return new ToolprismError('unavailable', `Nothing was sent: this tool's source has no address. ${advice}`)
}
