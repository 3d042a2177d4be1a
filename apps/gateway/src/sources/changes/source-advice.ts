import { isIP } from 'node:net'
import {
  blockedTools,
  hasTools,
  patternWarnings,
  resolveServer,
  runAtOnce,
  type Source,
} from '@toolprism/catalog'
import type { SealedSecret } from '@toolprism/catalog/store'
import { offersConsent } from '../../credentials/consent-flow.ts'
import { isSentWithCalls } from '../../credentials/reserved-schemes.ts'
import { classifyAddress, withoutBrackets } from '../../upstream/address-guard.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import { unconfirmedOrigins } from './source-secrets.ts'

export function needsCredential(
  { id, edition, settings }: Source,
  secrets: readonly SealedSecret[],
): boolean {
  if (settings.ownAccount) return false
  return (
    edition.secured && !secrets.some((secret) => secret.sourceId === id && isSentWithCalls(secret.scheme))
  )
}

export interface SourceProblem {
  kind:
    | 'no_operations'
    | 'no_server'
    | 'private_address'
    | 'wrong_filter'
    | 'no_credential'
    | 'new_origin'
    | 'needs_review'
  /** It follows the source's name. */
  text: string
  /** Whether signing in would mend it too. */
  offersLogin?: true
}

const COMMANDS: Partial<Record<SourceProblem['kind'], (name: string) => string>> = {
  no_server: (name) => `Give one: toolprism configure ${name} --base-url URL`,
  private_address: (name) => `Allow it: toolprism configure ${name} --allow-private`,
  no_credential: (name) => `Set one: toolprism secret set ${name}`,
  new_origin: (name) => `Confirm the address: toolprism secret confirm ${name}`,
  needs_review: (name) => `See it: toolprism review ${name}`,
}

const ASKS_WHO =
  ' Some servers list operations only for a caller with a credential: import it again with one (--header).'

/** The problem with the command that mends it. The console has a control for each kind instead. */
export function adviceOn(source: string, { kind, text, offersLogin }: SourceProblem): string {
  const login = offersLogin && `(or sign in: toolprism login ${source})`
  return [text, COMMANDS[kind]?.(source), login].filter(Boolean).join(' ')
}

/** What stands between a source and working calls. */
export function problemsOf(source: Source, secrets: readonly SealedSecret[]): SourceProblem[] {
  const { edition, settings } = source
  const problems: SourceProblem[] = []
  const add = (kind: SourceProblem['kind'], text: string): unknown => problems.push({ kind, text })
  const urls = edition.servers.map((server) => resolveServer(server, source))
  if (edition.kind === 'openapi' && edition.tools.length === 0 && edition.title)
    add(
      'no_operations',
      `has no operations, so it gives no tools.${source.location.type === 'url' ? ASKS_WHO : ''}`,
    )
  if (urls.includes(undefined)) add('no_server', 'has no usable server.')

  const privateHosts = allowedPrivateHosts(source)
  const blocked = urls.find(
    (url) =>
      url &&
      privateHosts !== 'any' &&
      !privateHosts.hostnames.includes(url.hostname) &&
      looksPrivate(url.hostname),
  )
  if (blocked) add('private_address', `is at the private address ${blocked.host}.`)

  for (const warning of hasTools(source) ? runAtOnce(patternWarnings(settings, edition.tools)) : [])
    add('wrong_filter', `may have a wrong filter. ${warning}`)
  if (needsCredential(source, secrets)) {
    const login = offersConsent(source) && { offersLogin: true as const }
    problems.push({ kind: 'no_credential', text: 'needs a credential.', ...login })
  }
  const own = secrets.filter((secret) => secret.sourceId === source.id)
  const bound = source.variableOrigins ? [...own, { origins: source.variableOrigins, scheme: '' }] : own
  const moved = new Set(bound.flatMap((secret) => unconfirmedOrigins(source, secret)))
  if (moved.size > 0) add('new_origin', `now goes to ${[...moved].join(', ')}, which gets no credential yet.`)
  const review = reviewProblem(source)
  if (review) add('needs_review', review)
  return problems
}

/** A change that was rejected is no problem, unless it blocks tools. */
function reviewProblem(source: Source): string | undefined {
  const { size } = blockedTools(source)
  if (!source.waiting || (source.waiting.isRejected && size === 0)) return undefined
  const standing = source.waiting.isRejected ? 'was rejected' : 'waits for review'
  const blocked = size > 0 ? `, and that blocks ${size} of its tools` : ''
  return `has a change that ${standing}${blocked}.`
}

/** Without a DNS lookup: an import contacts no host that a document names. */
function looksPrivate(hostname: string): boolean {
  const host = withoutBrackets(hostname)
  return host === 'localhost' || (isIP(host) !== 0 && classifyAddress(host) === 'private')
}
