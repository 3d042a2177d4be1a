/** Reads what an operator gives as a credential. No message here quotes it. */
import { getOwn, httpUrlSchema, type Scheme, type Source, ToolprismError } from '@toolprism/catalog'
import { z } from 'zod'
import { parseInput } from '../config/parse-input.ts'
import type { OAuthGrant, SecretContent } from './vault.ts'

const GENERAL = 'bearer, basic, oauth2, header:NAME, query:NAME, cookie:NAME, env:NAME'

const grantSchema = z.strictObject({
  client_id: z.string().min(1),
  client_secret: z.string().min(1).optional(),
  refresh_token: z.string().min(1).optional(),
  token_url: httpUrlSchema.optional(),
  scope: z.string().optional(),
  audience: z.string().optional(),
})

/** One of the document's schemes, by default its most used, or a general one that is sent with every call. */
export function chooseScheme(
  { name: source, edition, location }: Source,
  asked: string | undefined,
): [string, Scheme] {
  if (location.type === 'command' && !asked?.startsWith('env:'))
    throw new ToolprismError(
      'invalid',
      `${source} is a command, so its credential is a variable: give the scheme env:NAME.`,
    )
  const declared = Object.entries(edition.schemes)
  if (asked === undefined) return declared[0] ?? ['bearer', { kind: 'bearer' }]
  const named = getOwn(edition.schemes, asked)
  if (named) return [asked, named]
  if (asked === 'bearer' || asked === 'basic') return [asked, { kind: asked }]
  if (asked === 'oauth2')
    return declared.find(([, scheme]) => scheme.kind === 'oauth2') ?? [asked, { kind: asked }]
  const [, kind, name] = /^(header|query|cookie|env):([\w!#$%&'*+.^`|~[\]-]+)$/.exec(asked) ?? []
  if (name) return [asked, { kind, name } as Scheme]
  const choices = [...declared.map(([name]) => name), GENERAL].join(', ')
  throw new ToolprismError('invalid', `${source} has no scheme "${asked}". Choose from: ${choices}.`)
}

export function readContent(how: Scheme, given: string, server: URL | undefined): SecretContent {
  const value = given.trim()
  if (value === '') throw new ToolprismError('invalid', 'The credential is empty.')
  if (how.kind === 'oauth2' && value.startsWith('{'))
    return { how, value: '', grant: readGrant(value, how.tokenUrl, server) }
  if (how.kind === 'basic' && !value.includes(':')) {
    throw new ToolprismError(
      'invalid',
      'A basic credential is user:password. If the API takes a key as the user, end it with a colon.',
    )
  }
  const isInHeader = how.kind !== 'env' && how.kind !== 'query' && how.kind !== 'basic'
  if (isInHeader && /[^\t\x20-\x7e]/.test(value)) {
    throw new ToolprismError('invalid', 'The credential goes into a header, so it must be one line of ASCII.')
  }
  const isToken = how.kind === 'bearer' || how.kind === 'oauth2'
  return { how, value: isToken ? value.replace(/^Bearer +/i, '') : value }
}

function readGrant(text: string, declaredUrl: string | undefined, server: URL | undefined): OAuthGrant {
  let written: unknown
  try {
    written = JSON.parse(text)
  } catch {
    throw new ToolprismError(
      'invalid',
      'An OAuth credential is JSON, such as {"client_id":"…","client_secret":"…"}.',
    )
  }
  const given = parseInput(grantSchema, written)
  const url = given.token_url ?? declaredUrl
  if (!url || !URL.canParse(url, server?.href)) {
    throw new ToolprismError(
      'invalid',
      'The document gives no usable token URL. Add "token_url" to the credential.',
    )
  }
  if (!given.client_secret && !given.refresh_token) {
    throw new ToolprismError(
      'invalid',
      'An OAuth credential needs a "client_secret", a "refresh_token", or both.',
    )
  }
  return {
    clientId: given.client_id,
    clientSecret: given.client_secret,
    refreshToken: given.refresh_token,
    tokenUrl: new URL(url, server).href,
    isTyped: given.token_url !== undefined,
    scope: given.scope,
    audience: given.audience,
  }
}
