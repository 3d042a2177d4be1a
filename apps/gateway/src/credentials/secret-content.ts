/** Reads what an operator gives as a credential. No message here quotes it. */
import { getOwn, type Scheme, type Source, ToolprismError } from '@toolprism/catalog'
import { readGrant } from './oauth-grant.ts'
import type { SecretContent } from './vault.ts'

const GENERAL = 'bearer, basic, oauth2, header:NAME, query:NAME, cookie:NAME, env:NAME, document:NAME'

/** One of the document's schemes, by default its first, or a general one that is sent with every call. */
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
  const [, kind, name] = /^(header|query|cookie|env|document):([\w!#$%&'*+.^`|~[\]-]+)$/.exec(asked) ?? []
  if (kind === 'document' && location.type !== 'url')
    throw new ToolprismError(
      'invalid',
      `${source} is not a document at a URL, so it has no download to sign in to.`,
    )
  if (name) return [asked, { kind: kind === 'document' ? 'header' : kind, name } as Scheme]
  const choices = [...declared.map(([name]) => name), GENERAL].join(', ')
  throw new ToolprismError('invalid', `${source} has no scheme "${asked}". Choose from: ${choices}.`)
}

export function readContent(how: Scheme, given: string, server: URL | undefined): SecretContent {
  const value = given.trim()
  if (value === '') throw new ToolprismError('invalid', 'The credential is empty.')
  if (how.kind === 'oauth2' && value.startsWith('{'))
    return { how, value: '', grant: readGrant(value, how, server) }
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
  if (how.kind === 'header' && how.prefix && !value.includes(' '))
    return { how, value: `${how.prefix} ${value}` }
  const isToken = how.kind === 'bearer' || how.kind === 'oauth2'
  return { how, value: isToken ? value.replace(/^Bearer +/i, '') : value }
}
