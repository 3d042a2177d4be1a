/** Downloads a source's document, and the pages and files around it. Messages follow the input's label. */

import { DocumentError, type SourceLocation, type SourceSettings } from '@toolprism/catalog'
import { classifyStep } from '../../credentials/address-parts.ts'
import { withoutVariableSteps } from '../../credentials/variable-steps.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import type { SizeLimit } from '../../upstream/read-body.ts'
import type { HttpResponse } from '../../upstream/upstream.ts'
import { withDeadline } from '../../workers/deadline.ts'
import type { Workspace } from '../../workspace.ts'

const DOWNLOAD_FACTOR = 4

export const CREDENTIAL_ADVICE =
  'Give its credential as a header (--header), or import a downloaded copy. If calls need another, give it for the document alone (--document-header).'

export class Downloader {
  /** The address that the operator gave. Only its origin is sent the headers. */
  readonly typed: URL

  constructor(
    private readonly workspace: Pick<Workspace, 'upstream' | 'settings'>,
    private readonly source: { location: Extract<SourceLocation, { type: 'url' }>; settings: SourceSettings },
    private readonly headers: Record<string, string>,
    private readonly limit: SizeLimit,
  ) {
    this.typed = new URL(source.location.url)
  }

  /** Without its query and its tokens, since it is stored in plain. */
  shownPath({ host, pathname }: URL): string {
    const path = pathname.replace(/[^/]+/g, (step, index: number) =>
      classifyStep(host + pathname.slice(0, index), step, 'document') === 'plain' ? step : '…',
    )
    return withoutVariableSteps(path, this.source.location)
  }

  /** The reply, whatever its status. Only the typed address may redirect to another origin. */
  get(url: URL): Promise<HttpResponse> {
    const { workspace, source, typed, limit } = this
    const ms = workspace.settings.timeout * DOWNLOAD_FACTOR
    const error = (): Error =>
      new DocumentError(
        'upstream',
        `did not arrive within ${ms / 1000} s (${DOWNLOAD_FACTOR} times --timeout).`,
      )
    const isTypedOrigin = url.origin === typed.origin
    const headers = {
      accept: 'application/json, application/yaml, */*;q=0.5',
      ...(isTypedOrigin && this.headers),
    }
    const request = { method: 'GET', origin: url.origin, target: url.pathname + url.search, headers }
    return withDeadline({ ms, error }, undefined, (signal) =>
      workspace.upstream.send(request, {
        privateHosts: allowedPrivateHosts(source),
        tls: isTypedOrigin ? source.settings : { ca: source.settings.ca },
        isWrite: false,
        signal,
        limit,
        staysOnOrigin: url !== typed,
      }),
    )
  }
}

export function isRefusal({ status }: HttpResponse): boolean {
  return status === 401 || status === 403
}

export function statusError(reply: HttpResponse): DocumentError {
  if (isRefusal(reply))
    return new DocumentError('unauthorized', `answered HTTP ${reply.status}. ${CREDENTIAL_ADVICE}`)
  return new DocumentError('upstream', `answered HTTP ${reply.status}.`)
}
