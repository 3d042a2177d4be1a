/** Asks an OAuth token endpoint for an access token. */

import {
  asObject,
  asString,
  type Clock,
  type JsonObject,
  type Signal,
  ToolprismError,
} from '@toolprism/catalog'
import type { Upstream } from '../upstream/upstream.ts'
import { withDeadline } from '../workers/deadline.ts'
import { scopeList } from './bearer-challenge.ts'
import { habitsAt } from './provider-habits.ts'
import {
  type ClientRequest,
  describeRefusal,
  type ProviderReply,
  secretsOf,
  sendAsClient,
  type TokenRoute,
} from './token-endpoint.ts'
import type { ClientAuthMethod, OAuthGrant } from './vault.ts'

const CLIENT_CREDENTIALS_MS = 15_000
/** Much longer, since the answer may hold the only copy of the next refresh token. */
const REFRESH_TOKEN_MS = 120_000
const WARN_AFTER_MS = 20_000
const NOT_ABOUT_CLIENT = ['invalid_grant', 'invalid_scope']
/** Providers differ in how they refuse a scope that the client does not have. */
const MAYBE_ABOUT_SCOPE = ['invalid_scope', 'access_denied', 'unauthorized_client', 'invalid_request']
const DEFAULT_LIFE_SECONDS = 3600

export interface TokenRequest {
  source: string
  grant: OAuthGrant
  route: TokenRoute
  /** What a consent has just brought. Without it, the grant itself is the proof. */
  code?: { code: string; code_verifier: string | undefined; redirect_uri: string }
}

/** The provider has said that a grant by consent is over. Being down or busy does not say that. */
export class GrantEndedError extends ToolprismError {}

/** The grant with a new access token, and with the next refresh token if the provider rotates them. */
export function fetchToken(request: TokenRequest, upstream: Upstream, clock: Clock): Promise<OAuthGrant> {
  const ms = request.grant.refreshToken || request.code ? REFRESH_TOKEN_MS : CLIENT_CREDENTIALS_MS
  const error = (): Error =>
    new ToolprismError('upstream', `The OAuth token endpoint did not answer within ${ms / 1000} s.`)
  const cancelWarning = clock.schedule(WARN_AFTER_MS, () => {
    const problem = `The OAuth token endpoint of ${request.source} has not answered yet.`
    process.emitWarning(`${problem} This process waits for it before it ends, up to ${ms / 1000} s in all.`)
  })
  const exchanging = withDeadline({ ms, error }, undefined, async (signal) =>
    renewedGrant(request, await exchange(request, upstream, signal), clock.now()),
  )
  return exchanging.finally(cancelWarning)
}

type TokenReply = ProviderReply & { authMethod: ClientAuthMethod }

async function exchange(
  { grant, route, code }: TokenRequest,
  upstream: Upstream,
  signal: Signal,
): Promise<TokenReply> {
  const { tokenUrl: url, audience, resources: resource, consent } = grant
  const habits = consent && habitsAt(url)
  const proof = code ? { grant_type: 'authorization_code', ...code } : proofOf(grant)
  const post = async (authMethod: ClientAuthMethod, scope: string | undefined): Promise<TokenReply> => {
    const fields = { ...proof, scope, audience, resource }
    const request = { url, fields, authMethod, asJson: habits?.takesJson, headers: habits?.headers }
    return { ...(await sendAsClient(request, grant, { upstream, route, signal })), authMethod }
  }
  // RFC 6749 has servers accept the client's password in a header. Many want it in the body all the same.
  const ask = async (scope: string | undefined): Promise<TokenReply> => {
    if (grant.clientSecret === undefined) return post('none', scope)
    if (consent?.authMethod) return post(consent.authMethod, scope)
    const first = await post('client_secret_basic', scope)
    const isRefused = [400, 401, 422].includes(first.status) || (first.status === 200 && errorOf(first))
    return isRefused && !NOT_ABOUT_CLIENT.includes(errorOf(first)) ? post('client_secret_post', scope) : first
  }
  const reply = await ask(grant.scope ?? grant.documentScope)
  // The client may have fewer scopes than the whole document needs. Asking for none mostly gives those that it has.
  if (grant.documentScope && MAYBE_ABOUT_SCOPE.includes(errorOf(reply))) {
    const withoutScope = await ask(undefined)
    if (withoutScope.status < 300) return withoutScope
  }
  return reply
}

function proofOf({ refreshToken, username, password }: OAuthGrant): ClientRequest['fields'] {
  if (refreshToken) return { grant_type: 'refresh_token', refresh_token: refreshToken }
  return password ? { grant_type: 'password', username, password } : { grant_type: 'client_credentials' }
}

function errorOf({ fields }: ProviderReply): string {
  return fields.access_token ? '' : asString(fields.error)
}

function renewedGrant(request: TokenRequest, reply: TokenReply, now: number): OAuthGrant {
  const { grant, code } = request
  const { consent } = grant
  const fields = tokenFields(reply.fields, grant)
  const value = asString(fields.access_token)
  if (reply.status >= 300 || !/^[!-~]+$/.test(value)) throw noTokenError(request, reply)

  const token = { value, fetchedAt: now, expiresAt: expiryOf(fields, grant, now) }
  const nextRefreshToken = (grant.refreshToken || code) && asString(fields.refresh_token)
  const renewed = { ...grant, token, refreshToken: nextRefreshToken || grant.refreshToken }
  if (!consent || !code) return renewed
  // The person may have granted less than was asked for.
  const granted = scopeList(asString(fields.scope).split(/[ ,]/))
  const scopes = granted.length > 0 ? granted : consent.askedScopes
  return { ...renewed, consent: { ...consent, scopes, authMethod: reply.authMethod } }
}

/** Slack puts a person's token into `authed_user`, and its bot's token where OAuth has one. No caller may get the bot's. */
function tokenFields(fields: JsonObject, { consent }: OAuthGrant): JsonObject {
  const ofPerson = asObject(fields.authed_user)
  const takesPerson = ofPerson.access_token && (consent?.isPersonal || !fields.access_token)
  if (takesPerson) return ofPerson
  return consent?.isPersonal && fields.token_type === 'bot' ? {} : fields
}

/** A person's token that comes without a lifetime is used until the API refuses it: many never expire. */
function expiryOf({ expires_in: seconds }: JsonObject, { consent }: OAuthGrant, now: number): number {
  if (consent && !(Number(seconds) > 0)) return Number.MAX_SAFE_INTEGER
  const lifeMs = Number(seconds ?? DEFAULT_LIFE_SECONDS) * 1000 || 0
  return now + lifeMs - Math.min(60_000, lifeMs / 10)
}

function noTokenError({ source, grant, code }: TokenRequest, reply: ProviderReply): ToolprismError {
  const secrets = [...secretsOf(grant), code?.code, code?.code_verifier].flatMap((text) => text || [])
  const problem = `${new URL(grant.tokenUrl).origin} gave no OAuth token (${describeRefusal(reply, secrets)}).`
  const notSent = (advice: string): ToolprismError =>
    new ToolprismError('upstream', `Nothing was sent: ${problem} ${advice}`)
  if (code) return new ToolprismError('upstream', problem)
  if (!grant.consent)
    return notSent(`The operator can replace the credential with "toolprism secret set ${source}".`)

  const refused = whatWasRefused(reply, grant.tokenUrl)
  // A new consent registers a new client. It mends neither a typed secret nor a metadata document that is out of reach.
  if (refused === 'grant' || (refused === 'client' && grant.consent.isClientRegistered))
    return new GrantEndedError('upstream', problem)
  if (refused !== 'client' || !grant.clientSecret) return notSent('Try again later.')
  const command = `toolprism login ${source} --client-id ID --client-only`
  return notSent(`The operator can give the client's secret again with "${command}".`)
}

/** Undefined if the provider is down or busy, or does not say. */
function whatWasRefused({ status, fields }: ProviderReply, tokenUrl: string): 'grant' | 'client' | undefined {
  if (status >= 500 || status === 429) return undefined
  const { errorField = 'error', refusals = [], clientRefusals = [] } = habitsAt(tokenUrl) ?? {}
  const error = asString(fields.error ?? fields[errorField])
  if (['invalid_grant', ...refusals].includes(error)) return 'grant'
  if (['invalid_client', ...clientRefusals].includes(error)) return 'client'
  // Keycloak says this of a wrong secret, with status 401. Gitea says it of an expired refresh token.
  if (error === 'unauthorized_client') return status === 401 ? 'client' : 'grant'
  return undefined
}
