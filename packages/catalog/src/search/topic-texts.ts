import type { Catalog } from '../revisions/catalog.ts'
import type { Source } from '../revisions/source.ts'
import type { TopicText } from './search-types.ts'

/** The host of an address that may still have variables in it. */
const HOST = /^[^/]*\/\/(?:[^/@]*@)?([^/:?#]+)/
const SERVER_VARIABLE = /\{[^{}]*\}/g
const MAX_HOSTS = 10
/** The limit of DNS. Reading a host's names costs the square of its length. */
const MAX_HOST_LENGTH = 253

export function groupTopicName(source: string, group: string): string {
  return `${source}/${group}`
}

/** What a revision says of its sources, families and groups. */
export function* topicTexts({
  families,
  sources,
}: Pick<Catalog, 'families' | 'sources'>): Generator<TopicText> {
  for (const { name, title, description, aliases } of families.values()) {
    const source = sources.get(name)
    yield { name, title, description, aliases, hosts: source ? hostsOf(source) : [] }
    for (const [group, description] of Object.entries(source?.edition.groupDescriptions ?? {}))
      yield { name: groupTopicName(name, group), description }
  }
}

function hostsOf({ edition, settings, location }: Source): string[] {
  const addresses = [
    settings.baseUrl ?? '',
    location.type === 'mcp' ? location.url : '',
    ...edition.servers.slice(0, MAX_HOSTS).map(({ url }) => url),
  ]
  const hosts = addresses.flatMap((url) => HOST.exec(url.replace(SERVER_VARIABLE, ''))?.[1] ?? [])
  return [...new Set(hosts)].filter((host) => host.length <= MAX_HOST_LENGTH)
}
