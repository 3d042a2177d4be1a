import type { ServerResponse } from 'node:http'
import { isDeepStrictEqual } from 'node:util'
import { type Clock, groupBy, ToolprismError } from '@toolprism/catalog'
import type { Authenticator } from '../auth/authenticator.ts'
import type { Caller } from '../auth/principal.ts'
import { ExpiredTokenError, RevokedTokenError } from '../auth/token-verifier.ts'
import { whenClosed } from './when-closed.ts'

/** Time for a stream to end in good order before its connection is cut. */
const GRACE_MS = 400

interface OpenRequest {
  response: ServerResponse
  /** Its place in the list of open requests, or -1 once it has left. */
  position: number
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
  /**
   * An array, not a `Map`. When V8 replaces a map's table, the old table still points to its entries. That keeps ended
   * requests in memory until the next full garbage collection.
   */
  private readonly open: OpenRequest[] = []
  private readonly beingChecked = new Set<string | undefined>()

  constructor(
    private readonly authenticator: Authenticator,
    private readonly clock: Clock,
    private readonly onError: (error: unknown) => void,
    private readonly onKeyEdited: (principalId: string) => void,
  ) {}

  add(response: ServerResponse, authorization: string | undefined, caller: Caller): void {
    const request = { response, position: this.open.length, authorization, caller, endStream: undefined }
    this.open.push(request)
    whenClosed(response, () => this.remove(request))
  }

  markAsStream(response: ServerResponse, end: () => void): void {
    const request = this.open.findLast((open) => open.response === response)
    if (request) request.endStream = end
  }

  /** Checks each token once. It waits for no check, so that a slow issuer does not hold up the revocation of a key. */
  checkAll(): void {
    const byToken = groupBy(this.open, ({ authorization }) => authorization ?? '')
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
      for (const request of this.open.filter((open) => open.authorization === authorization))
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
    this.remove(request)
    const { response } = request
    this.clock.schedule(GRACE_MS, () => {
      if (!response.writableFinished) response.destroy()
    })
  }

  /** The last request takes its place. */
  private remove(request: OpenRequest): void {
    const last = request.position < 0 ? undefined : this.open.pop()
    if (last && last !== request) {
      last.position = request.position
      this.open[last.position] = last
    }
    request.position = -1
  }
}

function rightsOf({ scope, view, rate, addedViews, groups }: Caller): Partial<Caller> {
  return { scope, view, rate, addedViews, groups }
}
