import { getOwn, percentEncode, type Source } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'
import { allowedPrivateHosts } from '../upstream/private-hosts.ts'
import type { OAuthTokens } from './oauth-tokens.ts'
import { spellingsOf } from './redact.ts'
import { isSecretName } from './secret-content.ts'
import type { OpenSecret, Vault } from './vault.ts'

/** How long a change to a secret may take to reach a running gateway. */
const FRESH_MS = 1000

/** What proves to an upstream who is calling. */
export interface UpstreamAuth {
  headers: Record<string, string>
  /** Encoded `name=value` pairs. */
  query: string[]
  cookies: string[]
  env: Record<string, string>
  /** Texts that must appear in nothing that comes back. */
  secrets: string[]
  /** An OAuth token that can be renewed if the API refuses it. */
  token?: string | undefined
  /** `renewed`: a write was refused, and has not been sent again with the new token. */
  state: 'sent' | 'none' | 'withheld' | 'renewed'
  /** Whether some of it is the calling key's own. */
  isPersonal: boolean
}

export interface AuthRequest {
  source: Source
  principalId: string
  /** Where the request goes. A secret that is not bound to it is withheld. */
  origin: string
  security?: string[][] | undefined
  refusedToken?: string | undefined
}

export class Credentials {
  private readonly stored = new LRUCache<string, OpenSecret[], Pick<OpenSecret, 'source' | 'principalId'>>({
    max: 5000,
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (_name, _stale, { context: { source, principalId } }) => [
      ...(await this.vault.open({ source, principalId: '' })),
      ...(await this.vault.open({ source, principalId })),
    ],
  })
  private readonly spellings = new LRUCache<string, string[]>({ max: 5000 })

  constructor(
    private readonly vault: Pick<Vault, 'open'>,
    private readonly tokens: OAuthTokens,
  ) {}

  async resolve(need: AuthRequest): Promise<UpstreamAuth> {
    const { source, principalId, origin } = need
    const name = `${source.name} ${principalId}`
    const all =
      this.stored.get(name) ??
      (await this.stored.forceFetch(name, { context: { source: source.name, principalId } }))
    const wanted = choose(all, need)
    const chosen = wanted.filter((secret) => secret.origins.includes(origin))
    const state = chosen.length < wanted.length ? 'withheld' : chosen.length > 0 ? 'sent' : 'none'
    const isPersonal = chosen.some((secret) => secret.principalId !== '')
    const auth: UpstreamAuth = {
      headers: {},
      query: [],
      cookies: [],
      env: {},
      secrets: [],
      state,
      isPersonal,
    }
    for (const secret of chosen) {
      if (secret.grant)
        auth.token = (
          await this.tokens.live(secret, allowedPrivateHosts(source), need.refusedToken)
        ).token?.value
      present(secret, auth)
    }
    if (all.length > 0) auth.secrets = this.spell([auth.token, ...all.flatMap(textsOf)])
    return auth
  }

  private spell(texts: (string | undefined)[]): string[] {
    const key = texts.join('\n')
    const spellings = this.spellings.get(key) ?? spellingsOf(texts)
    this.spellings.set(key, spellings)
    return spellings
  }
}

/** The secrets that an operation asks for, a key's own ahead of the shared ones. Later ones overwrite. */
function choose(all: OpenSecret[], { source, security }: AuthRequest): OpenSecret[] {
  if (all.length === 0) return all
  const byScheme = new Map(all.map((secret) => [secret.scheme, secret]))
  const merit = (names: string[]): number => {
    const held = names.flatMap((name) => byScheme.get(name) ?? [])
    if (held.length === 0) return 0
    return 1 + Number(held.some((secret) => secret.principalId)) + 2 * Number(held.length === names.length)
  }
  const best = security?.toSorted((a, b) => merit(b) - merit(a))[0] ?? []
  const isWanted = ({ scheme }: OpenSecret): boolean =>
    !security || !getOwn(source.edition.schemes, scheme) || best.includes(scheme)
  return [...byScheme.values()].filter(isWanted).sort((a, b) => a.principalId.length - b.principalId.length)
}

function present({ how, value, grant }: OpenSecret, auth: UpstreamAuth): void {
  switch (how.kind) {
    case 'bearer':
    case 'oauth2':
      auth.headers.authorization = `Bearer ${grant?.token?.value ?? value}`
      break
    case 'basic':
      auth.headers.authorization = `Basic ${Buffer.from(value).toString('base64')}`
      break
    case 'header':
      auth.headers[how.name.toLowerCase()] = value
      break
    case 'query':
      auth.query.push(`${percentEncode(how.name)}=${percentEncode(value)}`)
      break
    case 'cookie':
      auth.cookies.push(`${how.name}=${value.replace(/[\s",;\\]/g, percentEncode)}`)
      break
    case 'env':
      auth.env[how.name] = value
  }
}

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

/** What to tell a caller whom an upstream refused. */
export function credentialAdvice(source: string, { state }: Pick<UpstreamAuth, 'state'>): string {
  if (state === 'withheld') {
    return `The stored credential was withheld, because it was set for another address. If this address is right, the operator can run "toolprism secret confirm ${source}", or "toolprism secret set ${source}".`
  }
  if (state === 'renewed') {
    return `The access token was refused and has been renewed, so try once more. If that fails, the operator can run "toolprism secret set ${source}".`
  }
  return state === 'none'
    ? `No credential is stored for this call. The operator can add one with "toolprism secret set ${source}".`
    : `The stored credential was refused or lacks permission. The operator can replace it with "toolprism secret set ${source}".`
}
