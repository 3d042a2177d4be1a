import { isIP } from 'node:net'
import { hasTools, patternWarnings, resolveServer, runAtOnce, type Source } from '@toolprism/catalog'
import type { SealedSecret } from '@toolprism/catalog/store'
import { classifyAddress, withoutBrackets } from '../../upstream/address-guard.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import { unconfirmedOrigins } from './source-secrets.ts'

export function needsCredential({ id, edition }: Source, secrets: readonly SealedSecret[]): boolean {
  return edition.secured && !secrets.some((secret) => secret.sourceId === id)
}

/** What stands between a source and working calls, each with the command that mends it. */
export function adviceFor(source: Source, secrets: readonly SealedSecret[]): string[] {
  const { name, edition, settings } = source
  const advice: string[] = []
  const urls = edition.servers.map((server) => resolveServer(server, source))
  if (edition.kind === 'openapi' && edition.tools.length === 0 && edition.title)
    advice.push('has no operations, so it gives no tools.')
  if (urls.includes(undefined))
    advice.push(`has no usable server. Give one: toolprism configure ${name} --base-url URL`)

  const privateHosts = allowedPrivateHosts(source)
  const blocked = urls.find(
    (url) =>
      url &&
      privateHosts !== 'any' &&
      !privateHosts.hostnames.includes(url.hostname) &&
      looksPrivate(url.hostname),
  )
  if (blocked)
    advice.push(
      `is at the private address ${blocked.host}. Allow it: toolprism configure ${name} --allow-private`,
    )

  if (hasTools(source))
    advice.push(
      ...runAtOnce(patternWarnings(settings, edition.tools)).map(
        (problem) => `may have a wrong filter. ${problem}`,
      ),
    )
  if (needsCredential(source, secrets)) advice.push(`needs a credential: toolprism secret set ${name}`)
  const own = secrets.filter((secret) => secret.sourceId === source.id)
  const bound = source.variableOrigins ? [...own, { origins: source.variableOrigins }] : own
  const moved = new Set(bound.flatMap((secret) => unconfirmedOrigins(source, secret)))
  if (moved.size > 0) {
    advice.push(
      `now goes to ${[...moved].join(', ')}, which gets no credential until you run: toolprism secret confirm ${name}`,
    )
  }
  return advice
}

/** Without a DNS lookup: an import contacts no host that a document names. */
function looksPrivate(hostname: string): boolean {
  const host = withoutBrackets(hostname)
  return host === 'localhost' || (isIP(host) !== 0 && classifyAddress(host) === 'private')
}
