/** What a connection is made from. When its configuration or its credential changes, it is replaced. */

import type { Source } from '@toolprism/catalog'
import { tokenVariables } from '../credentials/address-tokens.ts'
import type { ServerTarget } from './server-target.ts'

/** Each call needs one, and a source does not change within its revision. */
const configurations = new WeakMap<Source, string>()

/**
 * A caller's own session outlasts its OAuth token, which may be renewed every few minutes. It does not outlast a new
 * consent, which may be another account's.
 */
export function credentialOf({ auth, callerId, location }: ServerTarget): string {
  const text = JSON.stringify([auth.headers, auth.query, auth.cookies, auth.env, auth.consented?.updatedAt])
  return callerId && auth.token && location.type === 'mcp' ? text.replaceAll(auth.token, '') : text
}

export function configurationOf(source: Source): string {
  const configuration = configurations.get(source) ?? describe(source)
  configurations.set(source, configuration)
  return configuration
}

function describe({ location, settings }: Source): string {
  // A connection redacts only the secrets that it was opened with.
  const tokens = tokenVariables(settings)
  const { headers, allowPrivate, timeout, ca, clientCert, clientKey } = settings
  const tls = [ca, clientCert, clientKey]
  const forCallers = [settings.perCaller === true, settings.elicitation !== false, settings.roots]
  return JSON.stringify([location, headers, allowPrivate, timeout, tokens, tls, forCallers])
}
