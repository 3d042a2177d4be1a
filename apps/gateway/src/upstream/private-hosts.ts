import type { Source } from '@toolprism/catalog'

/** The hosts that may be loopback or private: those that the operator typed, or all. */
export type AllowedPrivateHosts = readonly string[] | 'any'

type AddressedSource = Pick<Source, 'location' | 'settings'>
const known = new WeakMap<AddressedSource, AllowedPrivateHosts>()

export function allowedPrivateHosts(source: AddressedSource): AllowedPrivateHosts {
  const privateHosts = known.get(source) ?? (source.settings.allowPrivate ? 'any' : typedHosts(source))
  known.set(source, privateHosts)
  return privateHosts
}

function typedHosts({ location, settings }: AddressedSource): string[] {
  const typed = [settings.baseUrl, 'url' in location ? location.url : undefined]
  return typed.flatMap((url) => (url ? new URL(url).hostname : []))
}
