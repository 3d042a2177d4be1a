/**
 * Has a 2026 client open the link of a call that lacks a grant, if it says that it can. Older clients lose such a link,
 * so they get it as text, as does a user who cancels.
 */

import { type CallToolResult, inputRequired } from '@modelcontextprotocol/server'
import { asObject, type Signal } from '@toolprism/catalog'
import { type LinkedError, linkForForm } from '../../calls/consent/consent-advice.ts'
import { SHARED } from '../../credentials/vault.ts'
import type { Gateway } from '../../gateway.ts'
import { untilAborted } from '../../workers/deadline.ts'
import { type FormCall, pollUntil } from './form-call.ts'
import type { Step } from './held-call.ts'

/** The `requestState` of the link, and its name among the inputs. It proves nothing, so it needs no secret. */
export const CONNECT_STATE = 'connect'

interface ConnectableCall extends FormCall {
  signal: Signal
  run(): Promise<Step>
  /** Makes the call again, with the credentials as they are then. */
  repeat(): Promise<Step>
}

export class ConnectForms {
  /** By source and owner. All the calls that wait for one grant share one wait. */
  private readonly waits = new Map<string, Promise<void>>()
  private isClosed = false

  constructor(private readonly gateway: Gateway) {}

  async call(call: ConnectableCall): Promise<Step> {
    const { request, signal } = call
    const startedAt = this.gateway.workspace.clock.now()
    const step = await call.run()
    const lack = linkForForm(step as CallToolResult)
    if (!lack || !request.isInRounds || !request.modes.includes('url')) return step
    if (request.requestState !== CONNECT_STATE) return askToOpen(lack)
    if (asObject(request.inputResponses?.[CONNECT_STATE]).action !== 'accept') return step

    // To accept is only to open the link. The user is now on their way to the provider.
    const { source, isPersonal } = lack.needed
    await untilAborted(this.sharedWait(source, isPersonal ? call.principalId : SHARED, startedAt), signal)
    return this.isClosed ? step : call.repeat()
  }

  /** Each call that waits ends, with its link as text. */
  close(): void {
    this.isClosed = true
  }

  private sharedWait(source: string, ownerId: string, since: number): Promise<void> {
    const name = `${source} ${ownerId}`
    const wait =
      this.waits.get(name) ?? this.waitForGrant(source, ownerId, since).finally(() => this.waits.delete(name))
    this.waits.set(name, wait)
    return wait
  }

  /** Ends when a grant is stored, on any replica, or after `--form-time`. */
  private async waitForGrant(source: string, ownerId: string, since: number): Promise<void> {
    const { store, settings, clock } = this.gateway.workspace
    const sourceId = this.gateway.catalog.sources.get(source)?.id
    if (sourceId === undefined) return
    const deadline = clock.monotonic.now() + settings.formTime
    await pollUntil(
      () => store.secrets.find({ sourceId, principalId: ownerId }),
      (secrets) =>
        secrets.some(({ updatedAt }) => updatedAt >= since) ||
        this.isClosed ||
        clock.monotonic.now() >= deadline,
    )
    await this.gateway.catchUp()
  }
}

function askToOpen({ needed, link }: LinkedError): Step {
  const message = `Toolprism: ${needed.problem} Open the link to connect it.`
  return {
    resultType: 'input_required',
    inputRequests: { [CONNECT_STATE]: inputRequired.elicitUrl({ message, url: link }) },
    requestState: CONNECT_STATE,
  }
}
