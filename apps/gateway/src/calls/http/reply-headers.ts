/** The headers of a reply that a model needs. They are chosen by the kind of their name, and the rest cost it nothing. */

import { LRUCache } from 'lru-cache'
import type { HttpResponse } from '../../upstream/upstream.ts'

/** A cursor is of no use unless it is whole, and some are long. */
const MAX_TOTAL_LENGTH = 1500

/** The most needed first. Each is matched against a name without its hyphens, so `X-HasMore` is `X-Has-More`. */
const KINDS = {
  location:
    /location$|asyncoperation|status(url|uri)$|(job|task|operation|entity|resource|object|message|upload)id$/,
  cursor:
    /cursor|continu|marker$|scroll|(next|page|paging|pagination|sync)token|after$|next(page|offset|link|ur[il]|id|range|\w*key|$)/,
  paging:
    /total|count$|pagina|paging|pages?$|page(size|num|index|limit)|offset$|hasmore|hasnext|truncated|(records|results)$|^contentrange$|^x?limit$/,
  version: /^(etag|lastmodified)$|^x(consul|etcd|nomad)index$/,
  warning: /^(deprecation|sunset|warning)$/,
  quota: /ratelimit.*(remaining|reset)|^ratelimit$/,
  requestId: /(request|correlation)id$/,
}
type Kind = keyof typeof KINDS
const KIND_ORDER = Object.keys(KINDS) as Kind[]

const CREDENTIAL =
  /cookie|auth(?!or(?!i))|secret|passw|credential|session|signature|[cx]srf|jwt|bearer|(api|access|private)key|(access|refresh|security|id)token/
/** These have the words of a kind, but are about time, cost, caches or the way that the request took. */
const NOISE =
  /time$|timems$|duration|latency|ratelimit|retry|quota|cache|account$|charge|^(cf|accesscontrol|xenvoy)|(geo|edge|server|pop|al)location/

const kindsByName = new LRUCache<string, Kind | 'other'>({ max: 1000, memoMethod: kindOf })

export interface HeaderNeeds {
  isFailure: boolean
  /** Whether a version is of use, for a later conditional request. */
  wantsVersion: boolean
}

/** Lines of `name: value`. The response must have been redacted. */
export function neededHeaders({ status, headers, url }: HttpResponse, needs: HeaderNeeds): string[] {
  const found = Object.keys(headers)
    .filter((name) => headers[name] && kindsByName.memo(name) !== 'other')
    .map((name) => ({ name, kind: kindsByName.memo(name) as Kind, value: headers[name] ?? '' }))
  if (found.length === 0) return []
  const isQuotaSpent = found.some(({ kind, value }) => kind === 'quota' && value === '0')
  const isNeeded = ({ kind, name, value }: (typeof found)[number]): boolean => {
    if (kind === 'quota') return needs.isFailure || isQuotaSpent
    if (kind === 'requestId') return needs.isFailure
    if (kind === 'version') return needs.wantsVersion
    // The advice on a redirect names its target.
    if (name === 'location') return !(status >= 300 && status < 400)
    return name !== 'content-location' || !url.endsWith(value)
  }

  let lengthLeft = MAX_TOTAL_LENGTH
  return found
    .filter(isNeeded)
    .sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind))
    .flatMap(({ name, value }) => {
      const whole = `${name}: ${value}`
      const line = whole.length <= lengthLeft ? whole : `${name}: (too long to show)`
      lengthLeft -= line.length
      return lengthLeft >= 0 ? line : []
    })
}

function kindOf(name: string): Kind | 'other' {
  const letters = name.replace(/[-_.]/g, '')
  if (CREDENTIAL.test(letters)) return 'other'
  if (NOISE.test(letters)) return KINDS.quota.test(letters) ? 'quota' : 'other'
  return KIND_ORDER.find((kind) => KINDS[kind].test(letters)) ?? 'other'
}
