/** All that a page shows is named in the address's fragment, so that any link can be shared. */
import { useEffect, useState } from 'preact/hooks'

export type Query = Record<string, string | undefined>

export interface Route {
  page: string
  /** The family, tool or source that the page is about. */
  name: string
  query: Query
}

/** A path with a query, less its empty values. */
export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]))
  const text = new URLSearchParams(given).toString().replaceAll('%2F', '/')
  return text ? `${path}?${text}` : path
}

/** A template whose values each stay one segment of the path. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value.toWellFormed())))
}

export function link(page: string, name = '', query: Query = {}): string {
  return withQuery(name ? path`#/${page}/${name}` : path`#/${page}`, query)
}

/** The page that is open, with some of its query changed. */
export function linkHere(changes: Query): string {
  const { page, name, query } = currentRoute()
  return link(page, name, { ...query, ...changes })
}

export function go(target: string): void {
  location.hash = target
}

/** For filters and typing, which should not fill the browser's history. */
export function adjust(changes: Query): void {
  history.replaceState(history.state, '', linkHere(changes))
  dispatchEvent(new Event('hashchange'))
}

function currentRoute(): Route {
  const [place = '', search = ''] = location.hash.slice(1).split(/\?(.*)/s)
  const [, page, name = ''] = place.split('/')
  return {
    page: page || 'families',
    name: decoded(name),
    query: Object.fromEntries(new URLSearchParams(search)),
  }
}

/** A damaged link names something that does not exist, and the page says so. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute)
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute())
    follow()
    addEventListener('hashchange', follow)
    return () => removeEventListener('hashchange', follow)
  }, [])
  return route
}
