import type { ServerResponse } from 'node:http'
import { isDeepStrictEqual } from 'node:util'
import { type Clock, groupBy, ToolprismError } from '@toolprism/catalog'
import type { Authenticator } from '../auth/authenticator.ts'
import type { Caller } from '../auth/principal.ts'
import { ExpiredTokenError, RevokedTokenError } from '../auth/token-verifier.ts'
import { InFlight } from '../workers/in-flight.ts'
import { whenClosed } from './when-closed.ts'

/** Time for a stream to end in good order before its connection is cut. */
const GRACE_MS = 400

interface OpenRequest {
  response: ServerResponse
  authorization: string | undefined
  caller: Caller
  endStream: (() => void) | undefined
}

/**
 * Checks the tokens of requests that are still open. A stream ends when its token is no longer valid. Any
 * request is cut when its token is revoked, which cancels what it waits for, such as a slow or queued call.
 * When a key is edited or a person's groups change, the `caller` of the requests is changed in place, so streams and
 * scripts go on with the new scope.
 */
export class OpenRequests {
  private readonly open = new InFlight<ServerResponse, OpenRequest>()
  private readonly beingChecked = new Set<string | undefined>()

  constructor(
    private readonly authenticator: Authenticator,
    private readonly clock: Clock,
    private readonly onError: (error: unknown) => void,
    private readonly onKeyEdited: (principalId: string) => void,
  ) {}

  add(response: ServerResponse, authorization: string | undefined, caller: Caller): void {
    this.open.set(response, { response, authorization, caller, endStream: undefined })
    whenClosed(response, () => this.open.delete(response))
  }

  markAsStream(response: ServerResponse, end: () => void): void {
    const request = this.open.get(response)
    if (request) request.endStream = end
  }

  /** Checks each token once. It waits for no check, so that a slow issuer does not hold up the revocation of a key. */
  checkAll(): void {
    const byToken = groupBy(this.open.values(), ({ authorization }) => authorization ?? '')
    for (const requests of byToken.values()) {
      const authorization = requests[0]?.authorization
      if (!this.beingChecked.has(authorization)) this.check(authorization, requests).catch(this.onError)
    }
  }

  private async check(authorization: string | undefined, requests: OpenRequest[]): Promise<void> {
    this.beingChecked.add(authorization)
    try {
      this.followEdits(await this.authenticator.authenticate(authorization), requests)
    } catch (error) {
      if (!(error instanceof ToolprismError)) throw error
      // A database or an issuer that is away says nothing about the token.
      if (error.code !== 'unauthorized') return
      if (error instanceof ExpiredTokenError) this.followEdits(error.holder, requests)
      for (const request of this.open.values().filter((open) => open.authorization === authorization))
        this.end(request, error)
    } finally {
      this.beingChecked.delete(authorization)
    }
  }

  private followEdits(current: Caller, requests: OpenRequest[]): void {
    const rights = rightsOf(current)
    const behind = requests.filter(({ caller }) => !isDeepStrictEqual(rightsOf(caller), rights))
    for (const { caller } of behind) Object.assign(caller, rights)
    if (behind.length > 0) this.onKeyEdited(current.principal.id)
  }

  private end(request: OpenRequest, refusal: ToolprismError): void {
    request.endStream?.()
    request.endStream = undefined
    if (!(refusal instanceof RevokedTokenError)) return
    const { response } = request
    this.open.delete(response)
    this.clock.schedule(GRACE_MS, () => {
      if (!response.writableFinished) response.destroy()
    })
  }
}

function rightsOf({ scope, view, rate, addedViews, groups }: Caller): Partial<Caller> {
  return { scope, view, rate, addedViews, groups }
}
