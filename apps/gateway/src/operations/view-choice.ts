import { scopeOfNames, splitNames, type ViewAddress } from '@toolprism/views'

/** A view as a command names it. */
export interface ViewChoice {
  family?: string[] | undefined
  view?: string | undefined
  mode?: string | undefined
}

/** The plainest route that serves a choice. */
export function viewAddressOf({ family = [], view, mode }: ViewChoice): ViewAddress {
  const names = splitNames(family.join().toLowerCase())
  if (view !== undefined) return { path: `/mcp/view/${encodeURIComponent(view)}`, mode }
  if (names.length === 0)
    return mode === 'agent' || mode === 'progressive' ? { path: `/mcp/${mode}` } : { path: '/mcp', mode }
  const fitsPath = names.length === 1 || scopeOfNames(names).groups?.length === 0
  return fitsPath
    ? { path: `/mcp/family/${names.join()}`, mode }
    : { path: '/mcp', mode, family: names.join() }
}

export function urlOf(base: string, { path, mode, family }: ViewAddress): string {
  const query = [family && `family=${family}`, mode && `mode=${mode}`].filter(Boolean).join('&')
  return new URL(`${base}${path}${query && `?${query}`}`).href
}
