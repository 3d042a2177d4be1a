/** What a model should do next, from a reply's status and headers. */
import { STATUS_CODES } from 'node:http'
import type { Callable } from '@toolprism/catalog'
import LinkHeader from 'http-link-header'
import type { HttpResponse } from '../../upstream/upstream.ts'

export function statusLine({ status }: Pick<HttpResponse, 'status'>): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim()
}

const DESCRIPTIVE_HEADERS = ['content-type', 'content-length', 'last-modified', 'etag', 'allow']

/** With no body, what a reply has to say is in its headers. */
export function describeEmptyReply(reply: HttpResponse, method: string): string {
  const names = ['location', ...(method === 'HEAD' || method === 'OPTIONS' ? DESCRIPTIVE_HEADERS : [])]
  const lines = names.flatMap((name) =>
    reply.headers[name] ? `${name}: ${reply.headers[name].slice(0, 500)}` : [],
  )
  return [`${statusLine(reply)}, with no content.`, ...lines].join('\n')
}

export function failureAdvice({ status, headers }: HttpResponse, isWrite: boolean): string {
  if (status < 400) {
    const where = headers.location ? ` to ${headers.location.slice(0, 300)}` : ''
    if (isWrite && status === 303)
      return `The write was taken, so do not repeat it. It led${where}, which could not be read.`
    const caution = isWrite ? ' A write is not sent twice: check whether it took effect.' : ''
    return `The API redirected${where}, and that was not followed.${caution}`
  }
  if (status === 404 || status === 410) return 'Check the ids and names in the arguments.'
  if (status === 429) return 'The API limits its rate. Wait, then try again.'
  if (status < 500) return 'Correct the request as the reply says, then try again.'
  return isWrite
    ? 'The API failed. Check whether the request took effect before you repeat it.'
    : 'The API failed. Try again later.'
}

export function notesOf(reply: HttpResponse, callable: Callable): string[] {
  const { link, 'retry-after': wait } = reply.headers
  const notes: string[] = []
  if (wait)
    notes.push(/^\d+$/.test(wait) ? `Retry-After: ${wait} seconds.` : `Retry-After: ${wait.slice(0, 60)}.`)
  const next = link && nextLink(link, reply.url)
  if (next) notes.push(nextPageNote(next, new URL(reply.url), callable))
  return notes
}

function nextLink(header: string, base: string): URL | undefined {
  // One at a time, since the library gives up a whole header at a link that it cannot read.
  for (const link of header.split(/(?=<)/)) {
    try {
      const [next] = LinkHeader.parse(link.replace(/[\s,;]{1,20}$/, '')).rel('next')
      if (next) return new URL(next.uri, base)
    } catch {
      // It is not the next page, or not one that can be named.
    }
  }
  return undefined
}

/** A model cannot fetch a URL, so it is told which arguments lead to that page. */
function nextPageNote(next: URL, current: URL, { signature }: Callable): string {
  const changed = signature.arguments.flatMap(({ name, target }) => {
    if (typeof target !== 'object' || target.in !== 'query') return []
    const value = next.searchParams.get(target.name)
    return value === null || value === current.searchParams.get(target.name) ? [] : [[name, value]]
  })
  const how = changed.length > 0 ? ` Call again with ${JSON.stringify(Object.fromEntries(changed))}.` : ''
  return `There is a next page.${how} Link: ${next.href}`
}
