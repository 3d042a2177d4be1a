import { asAbortSignal, type ServerLocation } from '@toolprism/catalog'
import { credentialAdvice } from '../credentials/upstream-auth.ts'
import { SourceError } from '../upstream/source-error.ts'
import { type Deadline, withDeadline } from '../workers/deadline.ts'
import { makeCallerFolders } from './caller-folders.ts'
import type { ConnectionOptions, McpConnection } from './connection.ts'
import type { Handshake } from './create-transport.ts'
import { inheritedVariables, loginsIn } from './inherited-variables.ts'
import { withCallerFilled } from './per-caller.ts'
import { logFailedStart } from './server-log.ts'
import type { ServerListing, ServerTarget } from './server-target.ts'

export interface Timeout {
  ms: number
  signal?: AbortSignal | undefined
}

/**
 * The handshakes to try, in order. A command is offered 2025 first, because some older servers exit at any
 * other first request; over HTTP, some answer that request with a 500.
 */
const HANDSHAKES: Record<ServerLocation['type'], Handshake[]> = {
  command: ['2025', 'either'],
  mcp: ['either', '2025', 'sse'],
}

/** Throws a `SourceError`, and then leaves no process behind. */
export async function connectToServer(
  target: ServerTarget,
  options: ConnectionOptions,
  timeout: Timeout,
): Promise<McpConnection> {
  const { McpConnection } = await import('./connection.ts')
  const { name, location, auth } = target
  await makeCallerFolders(target)
  let connection: McpConnection | undefined

  const tryEachHandshake = async (signal: AbortSignal): Promise<McpConnection> => {
    let cause: SourceError | undefined
    for (const handshake of HANDSHAKES[location.type]) {
      const own = forConnection(withCallerFilled(target), options.upstream.env)
      connection = new McpConnection(own, handshake, options)
      try {
        await connection.open(signal)
        const mayOffer2026 = location.type === 'command' && handshake === '2025'
        if (!mayOffer2026 || !connection.hasTasksOnlyIn2026) return connection
        await connection.close()
      } catch (error) {
        await connection.close()
        if (!(error instanceof SourceError) || error.isAboutCredential) throw error
        // The first handshake is the likeliest to be the right one, unless a later one gets further.
        if (!cause || error.details.isAddressRight) cause = error
        const mayTakeAnother = error.state === 'not_understood' || error.details.httpStatus === 500
        if (!mayTakeAnother || signal.aborted) break
      }
    }
    throw cause
  }

  try {
    return await withDeadline(
      answerDeadline(timeout, () => connection),
      timeout.signal,
      (signal) => tryEachHandshake(asAbortSignal(signal)),
    )
  } catch (error) {
    if (!(error instanceof SourceError)) throw error
    await logFailedStart(target, options, error)
    // A command cannot say 401. One that fails without its credential most likely lacks it.
    if (location.type === 'command' && auth.state === 'withheld' && error.delivery !== 'unsent')
      throw error.asUnsent(credentialAdvice(name, auth), 'needs_credential')
    const isNotThere = error.details.httpStatus === 404 || error.details.httpStatus === 405
    throw error.asUnsent(isNotThere ? 'Is this its MCP address?' : '')
  }
}

/** Each connection has a list of secrets of its own, which gains its cookies. A command gets the variables it inherits. */
function forConnection(target: ServerTarget, gatewayEnv: NodeJS.ProcessEnv): ServerTarget {
  const { location, auth } = target
  if (location.type !== 'command') return { ...target, auth: { ...auth, secrets: [...auth.secrets] } }
  const inherited = inheritedVariables(gatewayEnv, Object.keys({ ...location.env, ...auth.env }))
  const secrets = [...new Set([...auth.secrets, ...loginsIn(inherited)])]
  return { ...target, auth: { ...auth, env: { ...inherited, ...auth.env }, secrets } }
}

export function listInTime(connection: McpConnection, timeout: Timeout): Promise<ServerListing> {
  return withDeadline(
    answerDeadline(timeout, () => connection),
    timeout.signal,
    (signal) => connection.list(asAbortSignal(signal)),
  )
}

function answerDeadline({ ms }: Timeout, connection: () => McpConnection | undefined): Deadline {
  const message = `The server did not answer within ${ms / 1000} s (--timeout).`
  return {
    ms,
    error: () => new SourceError('unreachable', message, 'unknown', { stderr: connection()?.lastStderr() }),
  }
}
