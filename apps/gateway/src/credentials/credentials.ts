import { type Clock, getOwn, type Source } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'
import { allowedPrivateHosts } from '../upstream/private-hosts.ts'
import { isSecretName } from './detect-secrets.ts'
import type { OAuthTokens } from './oauth-tokens.ts'
import { spellingsOf } from './redact.ts'
import { addSecret, type UpstreamAuth } from './upstream-auth.ts'
import type { OpenSecret, Vault } from './vault.ts'
import { SHARED } from './vault.ts'

/** How long a change to a secret may take to reach a running gateway. */
const FRESH_MS = 1000

export interface AuthRequest {
  source: Source
  principalId: string
  /** Where the request goes. A secret that is not bound to it is withheld. */
  origin: string
  security?: string[][] | undefined
  refusedToken?: string | undefined
}

/** Decides which stored secrets go with a request. */
export class Credentials {
  private readonly stored: LRUCache<string, OpenSecret[], Pick<OpenSecret, 'source' | 'principalId'>>
  private readonly spellings = new LRUCache<string, string[]>({
    max: 5000,
    memoMethod: (texts) => spellingsOf(JSON.parse(texts)),
  })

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
      fetchMethod: async (_name, _stale, { context: { source, principalId } }) => [
        ...(await vault.open({ source, principalId: SHARED })),
        ...(await vault.open({ source, principalId })),
      ],
    })
  }

  async resolve(request: AuthRequest): Promise<UpstreamAuth> {
    const { source, principalId, origin, refusedToken } = request
    const name = `${source.name} ${principalId}`
    const stored =
      this.stored.get(name) ??
      (await this.stored.forceFetch(name, { context: { source: source.name, principalId } }))
    const auth: UpstreamAuth = {
      headers: {},
      query: [],
      cookies: [],
      env: {},
      secrets: [],
      state: 'none',
      isPersonal: false,
    }
    if (stored.length === 0) return auth

    const wanted = secretsFor(stored, request)
    const sent = wanted.filter((secret) => secret.origins.includes(origin))
    if (sent.length < wanted.length) auth.state = 'withheld'
    else if (sent.length > 0) auth.state = 'sent'
    auth.isPersonal = sent.some(isPersonal)
    for (const secret of sent) {
      if (secret.grant) {
        const grant = await this.tokens.live(secret, allowedPrivateHosts(source), refusedToken)
        auth.token = grant.token?.value
      }
      addSecret(secret, auth)
    }
    auth.secrets = this.spellings.memo(
      JSON.stringify([auth.token, ...stored.flatMap(textsOf)].filter(Boolean)),
    )
    return auth
  }
}

function isPersonal(secret: OpenSecret): boolean {
  return secret.principalId !== SHARED
}

/**
 * The secrets that an operation asks for, and those that are no scheme of the document. The caller's own
 * come last, so that they overwrite a shared one in the same header.
 */
function secretsFor(stored: OpenSecret[], { source, security }: AuthRequest): OpenSecret[] {
  // The shared secrets are first in `stored`, so the caller's own replaces one of the same scheme.
  const byScheme = new Map(stored.map((secret) => [secret.scheme, secret]))
  let wanted = [...byScheme.values()]
  if (security) {
    const required = bestAlternative(security, byScheme)
    wanted = wanted.filter(
      ({ scheme }) => required.includes(scheme) || !getOwn(source.edition.schemes, scheme),
    )
  }
  return [...wanted.filter((secret) => !isPersonal(secret)), ...wanted.filter(isPersonal)]
}

/** Prefers an alternative whose secrets are all stored, then one with a secret of the caller's own, then the first. */
function bestAlternative(alternatives: string[][], byScheme: Map<string, OpenSecret>): string[] {
  const storedFor = (schemes: string[]): OpenSecret[] =>
    schemes.flatMap((scheme) => byScheme.get(scheme) ?? [])
  const usable = alternatives.filter((schemes) => storedFor(schemes).length > 0)
  const complete = usable.filter((schemes) => storedFor(schemes).length === schemes.length)
  const candidates = complete.length > 0 ? complete : usable
  return candidates.find((schemes) => storedFor(schemes).some(isPersonal)) ?? candidates[0] ?? []
}

/** The texts of a secret that must appear in no reply. */
function textsOf({ how, value, grant }: OpenSecret): (string | undefined)[] {
  if (grant) return [grant.clientSecret, grant.refreshToken, grant.token?.value]
  if (how.kind === 'basic') {
    const [user, password] = value.split(/:(.*)/s)
    return [value, Buffer.from(value).toString('base64'), password || user]
  }
  // A command may print only the token of `Bearer abc`, or only the password of a database URL.
  if (how.kind === 'env')
    return [value, /^(?:Bearer|Basic) (.+)/.exec(value)?.[1], /:\/\/[^/@:]*:([^/@]+)@/.exec(value)?.[1]]
  // In `Authorization: Token abc`, the secret is `abc`.
  return how.kind === 'header' && isSecretName(how.name) ? [value, value.replace(/^\w+ /, '')] : [value]
}
