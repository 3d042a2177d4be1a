import type { ServerResponse } from 'node:http'
import { type Clock, hasCode, ToolprismError } from '@toolprism/catalog'
import type { Authenticator } from '../auth/authenticator.ts'
import { RevokedTokenError } from '../auth/token-verifier.ts'

/** Time for a stream to end in good order before its connection is cut. */
const GRACE_MS = 400

interface OpenRequest {
  authorization: string | undefined
  isChecking: boolean
  endStream: (() => void) | undefined
}

/**
 * Checks the tokens of requests that are still open. A stream ends when its token is no longer valid. Any
 * request is cut when its token is revoked, which cancels what it waits for, such as a slow or queued call.
 */
export class OpenRequests {
  private readonly open = new Map<ServerResponse, OpenRequest>()

  constructor(
    private readonly authenticator: Authenticator,
    private readonly clock: Clock,
    private readonly onError: (error: unknown) => void,
  ) {}

  add(response: ServerResponse, authorization: string | undefined): void {
    if (response.destroyed) return
    this.open.set(response, { authorization, isChecking: false, endStream: undefined })
    response.once('close', () => this.open.delete(response))
  }

  markAsStream(response: ServerResponse, end: () => void): void {
    const request = this.open.get(response)
    if (request) request.endStream = end
  }

  /** Waits for no check, so that a slow issuer does not hold up the revocation of a key. */
  checkAll(): void {
    for (const [response, request] of this.open) {
      if (!request.isChecking) this.check(response, request).catch(this.onError)
    }
  }

  private async check(response: ServerResponse, request: OpenRequest): Promise<void> {
    request.isChecking = true
    try {
      await this.authenticator.authenticate(request.authorization)
    } catch (error) {
      // A database or an issuer that is away says nothing about the token.
      if (hasCode(error, 'unauthorized')) this.end(response, request, error)
      else if (!(error instanceof ToolprismError)) throw error
    } finally {
      request.isChecking = false
    }
  }

  private end(response: ServerResponse, request: OpenRequest, refusal: ToolprismError): void {
    request.endStream?.()
    request.endStream = undefined
    if (!(refusal instanceof RevokedTokenError)) return
    this.open.delete(response)
    this.clock.schedule(GRACE_MS, () => {
      if (!response.writableFinished) response.destroy()
    })
  }
}
