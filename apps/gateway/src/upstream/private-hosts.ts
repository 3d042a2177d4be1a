import { resolveServer, type Source } from '@toolprism/catalog'

/** Which loopback and private addresses a request may reach: all, or only what the operator typed. */
export type AllowedPrivateHosts =
  | 'any'
  | {
      /** For a request that the gateway makes itself. */
      hostnames: readonly string[]
      /** For a redirect: the `host:port` pairs among those that the source calls anyway. */
      endpoints: readonly string[]
    }

export const NO_PRIVATE_HOSTS: AllowedPrivateHosts = { hostnames: [], endpoints: [] }

type AddressedSource = Pick<Source, 'location' | 'settings'> & Partial<Pick<Source, 'edition'>>
const cache = new WeakMap<AddressedSource, AllowedPrivateHosts>()

export function allowedPrivateHosts(source: AddressedSource): AllowedPrivateHosts {
  const allowed = cache.get(source) ?? (source.settings.allowPrivate ? 'any' : typedHosts(source))
  cache.set(source, allowed)
  return allowed
}

function typedHosts(source: AddressedSource): AllowedPrivateHosts {
  const { location, settings, edition } = source
  const typed = [settings.baseUrl, 'url' in location ? location.url : undefined].flatMap((url) =>
    url ? new URL(url) : [],
  )
  const hostnames = typed.map((url) => url.hostname)
  const servers = (edition?.servers ?? []).flatMap((server) => resolveServer(server, source) ?? [])
  const called = [...typed, ...servers].filter((url) => hostnames.includes(url.hostname))
  return { hostnames, endpoints: called.map(endpointOf) }
}

/** The same, and the host and port of one more URL that the operator typed. */
export function alsoAllowing(allowed: AllowedPrivateHosts, url: URL): AllowedPrivateHosts {
  if (allowed === 'any') return allowed
  return {
    hostnames: [...allowed.hostnames, url.hostname],
    endpoints: [...allowed.endpoints, endpointOf(url)],
  }
}

/** What holds for the target of a redirect. Another port of a typed host may be a service that nobody meant to expose. */
export function allowedAfterRedirect(
  allowed: AllowedPrivateHosts,
  first: URL,
  target: URL,
): AllowedPrivateHosts {
  if (allowed === 'any') return allowed
  const called = [...allowed.endpoints, endpointOf(first)]
  const isUpgrade =
    endpointOf(target) === `${target.hostname}:443` && called.includes(`${target.hostname}:80`)
  return called.includes(endpointOf(target)) || isUpgrade ? allowed : NO_PRIVATE_HOSTS
}

function endpointOf({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`
}
