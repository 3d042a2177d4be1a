import { unescape as unescapeUrl } from 'node:querystring'
import type { Clock, Source } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'
import { addressTokens } from './address-tokens.ts'
import { callersConnect, chooseSecrets, isCredential, isPersonal, oneForEachPlace } from './choose-secrets.ts'
import { offersConsent } from './consent-flow.ts'
import { ConsentNeededError } from './consent-needed.ts'
import { isOrdinaryData, isPlainWord, secretParts } from './detect-secrets.ts'
import type { OAuthTokens } from './oauth-tokens.ts'
import type { Refusal } from './refusal.ts'
import { isSecretName } from './secret-names.ts'
import { tokenRoute } from './token-endpoint.ts'
import { addSecret, type UpstreamAuth } from './upstream-auth.ts'
import type { OpenSecret, Vault } from './vault.ts'
import { SHARED } from './vault.ts'

/** How long a change to a secret may take to reach a running gateway. */
const FRESH_MS = 1000

/** A secret's value never changes. Each reading of the vault gives new objects. */
const textsOfValues = new WeakMap<OpenSecret, (string | undefined)[]>()

export interface AuthRequest {
  source: Source
  principalId: string
  /** Whether the principal is the command line, stdio, or anyone under `--no-auth`. */
  isLocal?: boolean
  /** Where the request goes. A secret that is not bound to it is withheld. */
  origin: string
  security?: string[][] | undefined
  refusedToken?: string | undefined
}

/** Decides which stored secrets go with a request. */
export class Credentials {
  private readonly stored: LRUCache<string, OpenSecret[], Pick<OpenSecret, 'sourceId' | 'principalId'>>

  constructor(
    vault: Pick<Vault, 'open'>,
    private readonly tokens: OAuthTokens,
    clock: Clock,
  ) {
    this.stored = new LRUCache({
      max: 5000,
      ttl: FRESH_MS,
      perf: clock.monotonic,
      ignoreFetchAbort: true,
      fetchMethod: async (_name, _stale, { context: { sourceId, principalId } }) => [
        ...(await vault.open({ sourceId, principalId: SHARED })),
        ...(principalId === SHARED ? [] : await vault.open({ sourceId, principalId })),
      ],
    })
  }

  /** For when the stored secrets are known to have changed. */
  forget(): void {
    this.stored.clear()
  }

  async resolve(request: AuthRequest): Promise<UpstreamAuth> {
    const { source, origin, refusedToken } = request
    const stored = await this.secretsFor(request)
    const auth: UpstreamAuth = {
      headers: {},
      query: [],
      cookies: [],
      env: {},
      secrets: addressTokens(source),
      state: 'none',
      isPersonal: false,
      offersLogin: offersConsent(source),
    }
    const need = consentNeed(request, stored)
    if (need === 'required') throw new ConsentNeededError(source.name, 'missing', !request.isLocal)
    if (stored.length === 0) return auth
    auth.mayConnect = need === 'possible'

    const wanted = chooseSecrets(stored, source, request.security)
    const bound = wanted.filter((secret) => secret.origins.includes(origin))
    const sent = oneForEachPlace(bound)
    if (bound.length < wanted.length) auth.state = 'withheld'
    else if (sent.length > 0) auth.state = 'sent'
    auth.isPersonal =
      sent.some(isPersonal) || (source.settings.ownAccount === true && stored.some(isPersonal))
    for (const secret of sent) {
      if (secret.grant) {
        const grant = await this.tokens.live(secret, tokenRoute(source), refusedToken)
        auth.consented = grant.consent && secret
        auth.token = grant.token?.value
      }
      addSecret(secret, auth)
    }
    auth.secrets = [...new Set([auth.token, ...auth.secrets, ...stored.flatMap(textsToRedact)])].filter(
      (text) => text !== undefined,
    )
    return auth
  }

  /** Throws a `ConsentNeededError` if the source refused a request for want of a grant or of a scope. */
  async requireConsent({ name }: Source, auth: UpstreamAuth, refusal: Refusal): Promise<void> {
    const { consented, mayConnect } = auth
    if (mayConnect && refusal.isOfToken) throw new ConsentNeededError(name, 'missing', true)
    const granted = consented?.grant?.consent?.scopes ?? []
    // If the grant has all that the source names, another consent would change nothing.
    if (!consented || refusal.scopes.every((scope) => granted.includes(scope))) return
    await this.tokens.wantScopes(consented, refusal.scopes)
    throw new ConsentNeededError(name, 'scope', isPersonal(consented))
  }

  /** For when the source has taken these credentials. The call has its answer, so a failure here is left for the next. */
  noteAccepted({ consented, token }: UpstreamAuth): Promise<void> | undefined {
    if (!consented?.grant?.consent?.wasRefused) return undefined
    return this.tokens.noteUse(consented, token, false).catch(() => {})
  }

  /** A caller who lacks a grant may have got one just now, through another replica. So that is never taken from memory. */
  private async secretsFor(request: AuthRequest): Promise<OpenSecret[]> {
    const { source, principalId } = request
    const name = `${source.id} ${principalId}`
    const known = this.stored.get(name)
    if (known && consentNeed(request, known) === 'none') return known
    const context = { sourceId: source.id, principalId }
    return this.stored.forceFetch(name, { context, forceRefresh: true })
  }
}

/** Whether a caller has to connect an account before it calls, or could do so if the source refuses it. */
function consentNeed(
  { source, principalId, isLocal }: AuthRequest,
  stored: OpenSecret[],
): 'required' | 'possible' | 'none' {
  if (principalId === SHARED || stored.some((secret) => isPersonal(secret) && isCredential(secret)))
    return 'none'
  // A local caller is the operator, whose own account is the one that "toolprism login SOURCE" connects.
  if (source.settings.ownAccount)
    return isLocal && stored.some(({ grant }) => grant?.consent) ? 'none' : 'required'
  return !isLocal && callersConnect(source, stored) ? 'possible' : 'none'
}

/** The texts of a secret that must appear in no reply. */
function textsToRedact(secret: OpenSecret): (string | undefined)[] {
  const { grant, clients } = secret
  if (clients) return [clients.typed?.secret, clients.registered?.secret]
  if (grant) return [grant.clientSecret, grant.refreshToken, grant.password, grant.token?.value]
  const texts = textsOfValues.get(secret) ?? textsOfValue(secret)
  textsOfValues.set(secret, texts)
  return texts
}

function textsOfValue({ how, value, role }: OpenSecret): (string | undefined)[] {
  const isDetected = role === 'detected'
  if (role === 'setting' || (isDetected && isOrdinaryData('name' in how ? how.name : '', value))) return []
  if (how.kind === 'basic') {
    const [user, password] = value.split(/:(.*)/s)
    return [value, password || user]
  }
  // An upstream may repeat only the token of `Token abc`, or only the password of a database URL.
  const afterScheme =
    how.kind === 'header' && isSecretName(how.name) ? /^\w+ (\S+)$/.exec(value)?.[1] : undefined
  const parts = [afterScheme ?? '', ...secretParts(value)].flatMap((part) => [part, unescapeUrl(part)])
  return [value, ...parts.filter((part) => !(isDetected && isPlainWord(part)))]
}
