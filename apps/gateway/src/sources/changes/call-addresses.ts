/** Where a source's calls go, as a person is shown it: with base paths, and with variables in place of tokens. */

import { getOwn, resolveServer, type Server, type Source } from '@toolprism/catalog'
import { maskedLocation, maskedSettings } from '../../credentials/masked-values.ts'

export function callAddresses(source: Source): string[] {
  const { edition, location } = source
  if (location.type === 'mcp') return [maskedLocation(source) ?? '']
  if (edition.kind !== 'openapi') return []
  const { baseUrl } = maskedSettings(source)
  const usable = edition.servers.filter((server) => resolveServer(server, source))
  const addresses = baseUrl ? [baseUrl] : usable.map((server) => shownServer(server, source))
  return [...new Set(addresses.map((address) => address.replace(/\/$/, '')))]
}

function shownServer({ url, variables }: Server, source: Source): string {
  const { serverVariables } = maskedSettings(source)
  const folderAt = (steps: string): string => {
    const folder = URL.parse(steps, maskedLocation(source)?.replaceAll('%', '%25'))
    // With a variable for its port or for all of it, the masked address is no URL.
    return folder ? decodeURI(folder.href) : `${resolveServer({ url: steps }, source)?.origin}/…/`
  }
  return url
    .replace(
      /\{([^{}]+)\}/g,
      (whole, name) => getOwn(serverVariables, name) ?? getOwn(variables, name) ?? whole,
    )
    .replace(/^(\.\.?\/)+/, folderAt)
    .replace(/[?#].*/s, '')
}

export function basePathWarnings(source: Source): string[] {
  return [source.settings.baseUrl ? droppedBasePath(source) : unnamedBasePath(source)].filter(
    (text) => text !== undefined,
  )
}

function unnamedBasePath(source: Source): string | undefined {
  const { basePath, foundAt } = source.edition
  const [address] = callAddresses(source)
  if (!basePath || !address) return undefined
  const lead = 'The document names no server'
  if (basePath.isCertain)
    return `${lead}. Its own address shows that calls go to ${address}. If not, give --base-url.`
  const path = foundAt ?? maskedLocation(source)?.replace(/^\w+:\/\/[^/]*/, '') ?? ''
  const folder = path.split('/', basePath.steps + 1).join('/')
  return `${lead}, and it is under ${folder}. If the API is too, give --base-url ${address}${folder}`
}

/** `--base-url` replaces the whole server, and people often give only its host. */
function droppedBasePath(source: Source): string | undefined {
  const { baseUrl } = source.settings
  if (!baseUrl || new URL(baseUrl).pathname !== '/') return undefined
  const paths = source.edition.servers.map((server) =>
    shownServer(server, source).replace(/^(\w+:\/\/|\{)[^/]*|\/$/g, ''),
  )
  const [path] = paths
  if (!path?.startsWith('/') || paths.some((other) => other !== path)) return undefined
  const whole = new URL(baseUrl).origin + path
  return `The base URL drops the document's base path ${path}. If the API is under that path, give --base-url ${whole}`
}
