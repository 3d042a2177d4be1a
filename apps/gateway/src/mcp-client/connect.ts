import { ToolprismError } from '@toolprism/catalog'
import { credentialAdvice } from '../credentials/credentials.ts'
import { withDeadline } from '../upstream/deadline.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { ConnectionOptions, Handshake, McpConnection } from './connection.ts'
import type { ServerListing, ServerTarget } from './server-target.ts'

/**
 * The dialects to try, in order. A command is offered 2025 first, because some older servers exit at any
 * other first request; over HTTP, some answer that request with a 500.
 */
const DIALECTS: Record<ServerTarget['location']['type'], Handshake[]> = {
  command: ['2025', 'either'],
  mcp: ['either', '2025', 'sse'],
}

export interface Timeout {
  ms: number
  signal?: AbortSignal | undefined
}

/** Throws a `SourceFault`, and then leaves no process behind. */
export async function connect(
  target: ServerTarget,
  host: ConnectionOptions,
  timeout: Timeout,
): Promise<McpConnection> {
  const { McpConnection } = await import('./connection.ts')
  const { name, location, auth } = target
  let connection: McpConnection | undefined

  const tryEach = async (signal: AbortSignal): Promise<McpConnection> => {
    let first: unknown
    for (const dialect of DIALECTS[location.type]) {
      connection = new McpConnection(target, dialect, host)
      try {
        await connection.open(signal)
        return connection
      } catch (error) {
        await connection.close()
        if (!(error instanceof SourceError) || error.isAboutCredential) throw error
        first ??= error
        const mayBeDialect = error.state === 'not_understood' || error.message.includes('HTTP 500')
        if (!mayBeDialect || signal.aborted) break
      }
    }
    throw first
  }

  return inTime(timeout, tryEach, () => connection?.stderrNote() ?? '').catch((error) => {
    if (!(error instanceof SourceError)) throw error
    // A command cannot say 401. One that fails without its credential most likely lacks it.
    if (location.type === 'command' && auth.state === 'withheld' && error.delivery !== 'unsent')
      throw new SourceError('needs_credential', `${error.message} ${credentialAdvice(name, auth)}`, 'unsent')
    throw new SourceError(error.state, error.message, 'unsent')
  })
}

export function listInTime(connection: McpConnection, timeout: Timeout): Promise<ServerListing> {
  return inTime(
    timeout,
    (signal) => connection.list(signal),
    () => connection.stderrNote(),
  )
}

async function inTime<T>(
  { ms, signal }: Timeout,
  work: (signal: AbortSignal) => Promise<T>,
  said: () => string,
): Promise<T> {
  const message = `The server did not answer within ${ms / 1000} s (--timeout).`
  return withDeadline({ ms, message }, signal, work).catch((error) => {
    const isLate = error instanceof ToolprismError && error.message === message
    throw isLate ? new SourceError('unreachable', message + said()) : error
  })
}
