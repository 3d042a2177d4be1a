/** Runs a call during which its client may get progress and questions. The SDK's server and the short path both use it. */

import type { CallToolResult, Progress } from '@modelcontextprotocol/server'
import { type JsonObject, passableMeta, type Signal } from '@toolprism/catalog'
import type { CallOptions, View } from '@toolprism/views'
import { answererOf, type ClientRequest } from './forms/form-call.ts'
import type { Forms } from './forms/forms.ts'
import type { Step } from './forms/held-call.ts'

export interface ClientCall {
  request: ClientRequest
  /** The request's `_meta`. */
  meta: JsonObject | undefined
  /** See `FormCall`. */
  subject: unknown
  signal: Signal
  view: View
  /** The view as it is now, where `view` is that of the request's start. */
  reopen(): Promise<View>
  /** The call has been made already, and waits for approval or for a grant. */
  firstResult?: CallToolResult | undefined
}

export function callForClient(
  { request, meta, subject, signal, view, reopen, firstResult }: ClientCall,
  forms: Forms,
  run: (view: View, options: CallOptions) => Promise<CallToolResult>,
): Promise<Step> {
  const progressToken = meta?.progressToken
  const onProgress = (progress: Progress): void => {
    request.send({ method: 'notifications/progress', params: { ...progress, progressToken } }).catch(() => {})
  }
  const callOn = (called: View, asking: Pick<CallOptions, 'signal' | 'user'>): Promise<CallToolResult> =>
    run(called, {
      signal: asking.signal,
      user: asking.user,
      onProgress: progressToken === undefined ? undefined : onProgress,
      meta: passableMeta(meta),
      announceChange: () => request.send({ method: 'notifications/tools/list_changed' }),
    })
  return forms.call(
    { request, subject, ...answererOf(view.host.principalId, reopen) },
    {
      signal,
      run: (asking) => (firstResult ? Promise.resolve(firstResult) : callOn(view, asking)),
      repeat: async (asking) => callOn(await reopen(), asking),
    },
  )
}
