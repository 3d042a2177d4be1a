import type { Transport } from '@modelcontextprotocol/client'
import type { Settings } from '../config/settings.ts'
import { withoutAddressTokens } from '../credentials/address-tokens.ts'
import { redactText } from '../credentials/redact.ts'
import { replyLimit } from '../upstream/read-body.ts'
import type { SourceError } from '../upstream/source-error.ts'
import type { Upstream } from '../upstream/upstream.ts'
import { CommandTransport } from './command-transport.ts'
import { limitAnswers } from './flood-limits.ts'
import type { LargeMessages } from './large-messages.ts'
import type { RunningCalls } from './running-calls.ts'
import { ServerHttp } from './server-http.ts'
import { OutputReader } from './server-output.ts'
import { type ServerTarget, textsToHide } from './server-target.ts'
import { SseTransport } from './sse-transport.ts'
import { StreamableTransport } from './streamable-transport.ts'

/** Which protocol versions are offered, and over which transport. */
export type Handshake = 'either' | '2025' | 'sse'

export interface TransportOptions {
  upstream: Upstream
  settings: Pick<Settings, 'maxReply'>
  large: LargeMessages
  calls: RunningCalls
  /** Ends the connection, and fails its running calls with this cause. */
  abort(failure: SourceError): void
  onStderr(text: string): void
}

/** The transport of one connection, with its limits. */
export function createTransport(
  target: ServerTarget,
  handshake: Handshake,
  options: TransportOptions,
): Transport {
  const transport = transportFor(target, handshake, options)
  limitAnswers(transport)
  return transport
}

function transportFor(target: ServerTarget, handshake: Handshake, options: TransportOptions): Transport {
  const { upstream, large, calls } = options
  const limit = replyLimit(options.settings)
  if (target.location.type === 'command')
    return new CommandTransport(target.location, target.auth, limit, large.intake(), options.onStderr)
  const address = target.location.url
  const url = new URL(target.auth.isPersonal ? withoutAddressTokens(address, target) : address)
  const http = new ServerHttp(target, url, {
    upstream,
    limit,
    output: new OutputReader(),
    large,
    calls,
    abort: options.abort,
  })
  if (handshake !== 'sse') return new StreamableTransport(url, http)
  const hide = (text: string): string => redactText(text, textsToHide(target))
  return new SseTransport(url, http.fetch, calls, hide)
}
