import { type HttpRequest, mapValues, percentEncode } from '@toolprism/catalog'
import { REDACTED } from './redact.ts'
import type { OpenSecret } from './vault.ts'

/** The credentials for one request, each in the place where it is sent. */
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
  /** Whether some of it is the caller's own. */
  isPersonal: boolean
  /** The grant that `token` is from, if a person gave it in a browser. */
  consented?: OpenSecret | undefined
  /** Whether the caller has no credential, and may connect an account of its own. */
  mayConnect?: boolean
  /** Whether the source looks as if it takes a login. */
  offersLogin?: boolean
}

export function addSecret({ how, value, grant }: OpenSecret, auth: UpstreamAuth): void {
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

/** What to tell a caller whom an upstream refused. */
export function credentialAdvice(source: string, { state, consented, offersLogin }: UpstreamAuth): string {
  const login = `"toolprism login ${source}${consented?.principalId ? ' --key NAME' : ''}"`
  if (state === 'withheld') {
    return `The stored credential was withheld, because it was set for another address. If this address is right, the operator can run "toolprism secret confirm ${source}", or "toolprism secret set ${source}".`
  }
  if (consented) {
    if (state === 'renewed') return 'The access token was refused and has been renewed, so try once more.'
    const byUser = consented.principalId
      ? ` The account's owner can also do that under "My connections" in the console.`
      : ''
    return `The connected account was refused or lacks permission. If that lasts, the operator can connect it again with ${login}.${byUser}`
  }
  if (state === 'none' && offersLogin) {
    return `No credential is stored for this call. The operator can add one with "toolprism secret set ${source}", or sign in with ${login}.`
  }
  if (state === 'renewed') {
    return `The access token was refused and has been renewed, so try once more. If that fails, the operator can run "toolprism secret set ${source}".`
  }
  return state === 'none'
    ? `No credential is stored for this call. The operator can add one with "toolprism secret set ${source}".`
    : `The stored credential was refused or lacks permission. The operator can replace it with "toolprism secret set ${source}".`
}

type SentAuth = Pick<UpstreamAuth, 'headers' | 'query' | 'cookies'>

/** `fixedCookies` are sent also where a whole `Cookie` header replaces the cookies of the arguments. */
export function withAuth(request: HttpRequest, auth: SentAuth, fixedCookies: string[] = []): HttpRequest {
  const headers = Object.assign({}, request.headers, auth.headers)
  for (const cookies of [fixedCookies, auth.headers.cookie ? [] : auth.cookies])
    if (cookies.length > 0) headers.cookie = replacePairs(headers.cookie ?? '', cookies, '; ')
  let { target } = request
  if (auth.query.length > 0) {
    const [path, query = ''] = target.split(/\?(.*)/)
    target = `${path}?${replacePairs(query, auth.query, '&')}`
  }
  return { ...request, target, headers }
}

/** A credential replaces an argument of its name. An API that saw both might take the first. */
function replacePairs(given: string, pairs: string[], separator: string): string {
  const nameOf = (pair: string): string => pair.replace(/=.*/, '').replaceAll('%24', '$')
  const names = new Set(pairs.map(nameOf))
  const others = given.split(separator).filter((pair) => pair && !names.has(nameOf(pair)))
  return [...others, ...pairs].join(separator)
}

/** The same names without their values, for showing a request. */
export function redactAuth({ headers, query, cookies }: UpstreamAuth): SentAuth {
  const hide = (pair: string): string => pair.replace(/=.*/, `=${REDACTED}`)
  return { headers: mapValues(headers, () => REDACTED), query: query.map(hide), cookies: cookies.map(hide) }
}
