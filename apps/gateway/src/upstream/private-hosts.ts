import type { Source } from '@toolprism/catalog'

/** The hosts that may be loopback or private: those that the operator typed, or all. */
export type AllowedPrivateHosts = readonly string[] | 'any'

type Placed = Pick<Source, 'location' | 'settings'>
const known = new WeakMap<Placed, AllowedPrivateHosts>()

export function allowedPrivateHosts(source: Placed): AllowedPrivateHosts {
  const privateHosts = known.get(source) ?? (source.settings.allowPrivate ? 'any' : typedHosts(source))
  known.set(source, privateHosts)
  return privateHosts
}

function typedHosts({ location, settings }: Placed): string[] {
  const typed = [settings.baseUrl, 'url' in location ? location.url : undefined]
  return typed.flatMap((url) => (url ? new URL(url).hostname : []))
}
