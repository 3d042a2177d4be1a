/** Where a source's provider sends the browser back. It may be another replica than the one that sent it there. */

import { ToolprismError } from '@toolprism/catalog'
import type { ConsentRecord } from '@toolprism/catalog/store'
import { html } from 'hono/html'
import { keyStatus } from '../../auth/key-status.ts'
import { hashToken } from '../../auth/token-verifier.ts'
import type { Gateway } from '../../gateway.ts'
import type { Connection } from '../../operations/connections.ts'
import { finishConsent } from '../../operations/consent.ts'
import type { HttpContext } from '../context.ts'
import { isSameBrowser } from '../oauth/browser.ts'
import { type Page, pathToRoot, problemNotice, sendPage, statusOf } from '../oauth/page.ts'

const START_AGAIN = 'To start again, open the link once more, or press Connect in the console.'

export async function answerCallback(c: HttpContext, gateway: Gateway): Promise<Response> {
  const callback = new URL(c.req.url).searchParams
  const consent = await takeConsent(c, gateway, callback.get('state') ?? '')
  const consolePage = `${pathToRoot(c)}#/${consent.returnTo ?? 'connections'}`
  let connection: Connection
  try {
    await requireNotEnded(gateway, consent)
    connection = await finishConsent(
      { ...gateway.workspace, actor: consent.actor },
      consent.pending,
      callback,
    )
  } catch (error) {
    if (!(error instanceof ToolprismError)) throw error
    return sendPage(c, failurePage(consent, error, consolePage), statusOf(c, error))
  }
  await gateway.catchUp()
  // A server may list its tools only now.
  if (gateway.catalog.sources.get(consent.source)?.location.type === 'mcp')
    gateway.refresher.request(consent.source)
  return consent.returnTo ? c.redirect(consolePage, 303) : sendPage(c, successPage(connection, consolePage))
}

/**
 * The first callback ends the consent, also one in the wrong browser. Someone who was tricked into consenting could
 * otherwise be asked for the address that they landed on, and its code would still work.
 */
async function takeConsent(c: HttpContext, { workspace }: Gateway, state: string): Promise<ConsentRecord> {
  const consent = await workspace.store.consents.take(hashToken(state))
  if (!consent) {
    const problem = 'This answer from the provider has expired, was used already, or was not asked for here.'
    throw new ToolprismError('forbidden', `${problem} Nothing was changed. ${START_AGAIN}`)
  }
  if (!isSameBrowser(c, workspace.settings, consent.browser)) {
    const problem = 'This connection was not begun in this browser, so nothing was connected.'
    const advice =
      'If you began it, start again and stay in one browser, with cookies allowed. If not, stop here.'
    throw new ToolprismError('forbidden', `${problem} ${advice}`)
  }
  return consent
}

/** Whoever began the consent may have lost their access since. */
async function requireNotEnded({ workspace, people }: Gateway, consent: ConsentRecord): Promise<void> {
  const { store, settings, clock } = workspace
  const key = await store.keys.byId(consent.principalId)
  const hasEnded = key
    ? keyStatus(key, clock.now()) !== 'active'
    : await people.hasEndedSince(consent.principalId, consent.expiresAt - settings.consentTime)
  if (hasEnded) throw new ToolprismError('forbidden', 'Your access to this gateway has ended meanwhile.')
}

function successPage({ source, owner }: Connection, consolePage: string): Page {
  return {
    title: `${source} is connected`,
    body: html`<p class="notice good" role="status">${owner === null ? 'It is connected for the whole gateway.' : 'Your calls now use your own account.'}</p>
      <p>You can close this page. Go back to your client, and have it repeat the call.</p>
      <p class="muted small">You can remove the connection <a href="${consolePage}">in the console</a>.</p>`,
  }
}

function failurePage({ source, returnTo }: ConsentRecord, error: ToolprismError, consolePage: string): Page {
  return {
    title: `${source} was not connected`,
    body: html`${problemNotice(error)}
      <p>${START_AGAIN}</p>
      ${returnTo && html`<div class="row"><a class="button" href="${consolePage}">Back to the console</a></div>`}`,
  }
}
