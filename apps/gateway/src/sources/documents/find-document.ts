/**
 * Finds the document behind an address that gave something else: a viewer's page, or a service's root.
 * It asks only that origin, and only with GET.
 */

import { DocumentError, hasCode, ToolprismError } from '@toolprism/catalog'
import type { HttpResponse } from '../../upstream/upstream.ts'
import { DOCUMENT_FILE } from './document-file.ts'
import { CREDENTIAL_ADVICE, type Downloader, isRefusal, statusError } from './download.ts'
import { type FetchedDocument, parseFetched } from './fetched-document.ts'
import {
  CHOSEN_NAME,
  DOCUMENT_ADDRESS,
  isWebPage,
  type Leads,
  readPage,
  readViewerFile,
} from './read-page.ts'

/** Where common frameworks and servers keep their document, or a page that names it. */
const USUAL_PLACES =
  `openapi.json openapi.yaml swagger.json swagger.yaml v3/api-docs v2/api-docs swagger/v1/swagger.json
  openapi/v1.json swagger/doc.json api-json docs/json documentation/json q/openapi api/schema/ api/openapi.json
  api/openapi.yaml api/swagger.json api/spec.yaml api/v1/openapi.json swagger.v1.json openapi json api-docs docs swagger
  v1/sys/internal/specs/openapi`.split(/\s+/)
const DOCS_STEP =
  /\/(swagger[\w-]*|openapi|redoc|scalar|rapidoc|api-?docs?|docs?|documentation|reference)\/$/i
const LOGIN_PATH = /\b(log-?[io]n|sign[-_]?in|sso|saml2?|oauth2?|authori[sz]e|auth)\b/i
/** A page, its script, that script's configuration, and the document. One more for a link to that page. */
const MAX_STEPS = 4
const MAX_REQUESTS = 60
const MAX_LEADS_OF_A_KIND = 5

export async function findDocument(downloader: Downloader, first: HttpResponse): Promise<FetchedDocument> {
  const search = new DocumentSearch(downloader, first)
  const found = await search.run()
  const others = search.others
    .filter(({ href }) => href !== found.url.href)
    .map((url) => (url.origin === found.url.origin ? '' : url.origin) + downloader.shownPath(url))
  const listed = [...new Set(others)].slice(0, MAX_LEADS_OF_A_KIND).join(', ')
  const warnings = listed
    ? [`The page also names ${listed}. Import each by its own address, with --name.`]
    : []
  return { ...found, foundAt: downloader.shownPath(found.url), warnings }
}

class DocumentSearch {
  /** The further documents that a page offers. */
  others: URL[] = []
  private readonly origin: string
  private readonly asked = new Set<string>()
  /** The first sign that a credential is missing. */
  private refusal: DocumentError | undefined

  constructor(
    private readonly downloader: Downloader,
    private readonly first: HttpResponse,
  ) {
    this.origin = new URL(first.url).origin
    this.asked.add(downloader.typed.href).add(first.url)
  }

  async run(): Promise<FetchedDocument> {
    const { first } = this
    const { typed } = this.downloader
    const named = await this.lookInto(first, typed, undefined, 0)
    if (named) return named
    // Whoever types a file's address, or has chosen a document in a viewer, means that one and no other.
    const meansOneDocument = DOCUMENT_FILE.test(typed.pathname) || typed.searchParams.has(CHOSEN_NAME)
    const isSameSite = this.origin === typed.origin || this.origin === `https://${typed.host}`
    const mayGuess = !meansOneDocument && isSameSite
    const refusalOfTyped = this.refusal
    const guessed = mayGuess
      ? await this.firstAmong(usualPlaces(this.origin, typed), undefined, 1)
      : undefined
    if (guessed) return guessed

    if (refusalOfTyped) throw refusalOfTyped
    const isPage = first.status === 200 && isWebPage(first.body.toString())
    const what = isPage ? 'is an HTML page, not an API document.' : notADocument(first)
    if (this.refusal) throw new DocumentError('unauthorized', `${what} ${this.refusal.message}`)
    const where = mayGuess ? 'It names none, and none is in the usual places on its origin. ' : ''
    const advice = isPage ? ` ${where}Look on that page for a link to its openapi.json or swagger.json.` : ''
    const alsoTried = !isPage && mayGuess ? ' No document is in the usual places under it either.' : ''
    throw new DocumentError(first.status === 200 ? 'invalid' : 'upstream', what + advice + alsoTried)
  }

  /** `base` is the page that led here, if this may be its viewer's script or configuration. */
  private async lookInto(
    reply: HttpResponse,
    asked: URL,
    base: URL | undefined,
    steps: number,
  ): Promise<FetchedDocument | undefined> {
    const url = new URL(reply.url)
    const text = reply.status === 200 ? reply.body.toString() : ''
    let leads: Leads | undefined
    if (isWebPage(text)) leads = readPage(text, url)
    else if (text && base) leads = readViewerFile(text, base, !url.pathname.endsWith('.js'))
    this.noteRefusal(reply, asked, leads)
    if (!leads || steps === MAX_STEPS) return undefined
    if (leads.document) return parseEmbedded(leads.document, leads.base)
    return (
      (await this.namedDocument(leads, steps + 1)) ??
      (await this.firstAmong(leads.scripts.slice(0, MAX_LEADS_OF_A_KIND), leads.base, steps + 1)) ??
      (await this.linkedDocument(leads, steps + 1))
    )
  }

  private async linkedDocument({ links }: Leads, steps: number): Promise<FetchedDocument | undefined> {
    const found = await this.firstAmong(links.slice(0, MAX_LEADS_OF_A_KIND), undefined, steps)
    if (found) this.noteOthers(links.filter(({ pathname }) => DOCUMENT_ADDRESS.test(pathname)))
    return found
  }

  private noteOthers(urls: URL[]): void {
    this.others = this.others.concat(urls.filter(({ href }) => !this.asked.has(href)))
  }

  /** If a viewer's own document cannot be read, that is the error: another one is not taken in its place. */
  private async namedDocument({ named, base }: Leads, steps: number): Promise<FetchedDocument | undefined> {
    const url = named.find(({ origin, href }) => origin === this.origin && !this.asked.has(href))
    if (!url) {
      const elsewhere = named.find(({ origin }) => origin !== this.origin)
      if (!elsewhere) return undefined
      const address = elsewhere.origin + this.downloader.shownPath(elsewhere)
      throw new DocumentError(
        'invalid',
        `shows a document of another origin. If you trust it, import ${address}`,
      )
    }
    this.asked.add(url.href)
    try {
      const reply = await this.downloader.get(url)
      if (reply.status !== 200) throw statusError(reply)
      const isPage = isWebPage(reply.body.toString('utf8', 0, 4000))
      const parsed = isPage ? undefined : parseFetched(reply.body, new URL(reply.url))
      if (parsed?.format) {
        this.noteOthers(named)
        return parsed
      }
      this.refusal = undefined
      const found = await this.lookInto(reply, url, base, steps)
      if (found) return found
      throw this.refusal ?? new DocumentError('invalid', 'is not an API document.')
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error
      throw new DocumentError(error.code, `names ${this.downloader.shownPath(url)}, which ${error.message}`)
    }
  }

  private async firstAmong(
    urls: URL[],
    base: URL | undefined,
    steps: number,
  ): Promise<FetchedDocument | undefined> {
    for (const url of urls) {
      if (url.origin !== this.origin || this.asked.has(url.href) || this.asked.size > MAX_REQUESTS) continue
      this.asked.add(url.href)
      const reply = await this.downloader.get(url)
      // While a server fails, a later place might give an older document in the place of the right one.
      if (isPassingFailure(reply))
        throw new DocumentError(
          'upstream',
          `is no API document, and ${this.downloader.shownPath(url)} ${statusError(reply).message}`,
        )
      const found = (!base && documentIn(reply)) || (await this.lookInto(reply, url, base, steps))
      if (found) return found
    }
    return undefined
  }

  private noteRefusal(reply: HttpResponse, asked: URL, leads: Leads | undefined): void {
    const isTyped = asked === this.downloader.typed
    const end = URL.parse(reply.headers.location ?? reply.url, reply.url)
    const wasRedirected = end && end.origin + end.pathname !== asked.origin + asked.pathname
    let problem: string | undefined
    if (wasRedirected && (leads?.hasPasswordField || LOGIN_PATH.test(end.hostname + end.pathname)))
      problem = `leads to a login page (${end.origin}${this.downloader.shownPath(end)}).`
    else if (isTyped && leads?.hasPasswordField) problem = 'is a login page.'
    else if (isRefusal(reply)) problem = `answered HTTP ${reply.status}.`
    if (!problem) return
    const subject = isTyped ? '' : `Its ${this.downloader.shownPath(asked)} `
    this.refusal ??= new DocumentError('unauthorized', `${subject}${problem} ${CREDENTIAL_ADVICE}`)
  }
}

function isPassingFailure({ status }: HttpResponse): boolean {
  return status === 429 || (status >= 502 && status <= 504)
}

function notADocument(reply: HttpResponse): string {
  return reply.status === 200
    ? 'is not an OpenAPI document, a Postman collection or a saved tool list.'
    : statusError(reply).message
}

/** Under the typed address. For a viewer's own folder, also beside it. */
function usualPlaces(origin: string, typed: URL): URL[] {
  const folder = `${typed.pathname.replace(/\/([^/]+\.html?)?$/i, '')}/`
  const folders = new Set([folder.replace(DOCS_STEP, '/'), folder])
  return [...folders].flatMap((path) => USUAL_PLACES.map((place) => new URL(origin + path + place)))
}

/** A guess counts only if it is plainly OpenAPI. */
function documentIn({ status, body, url }: HttpResponse): FetchedDocument | undefined {
  if (status !== 200) return undefined
  try {
    const parsed = parseFetched(body, new URL(url))
    return parsed.format?.hasFileReferences ? parsed : undefined
  } catch (error) {
    if (hasCode(error, 'invalid')) return undefined
    throw error
  }
}

/** An object in JavaScript's own syntax is not JSON, but is mostly YAML. */
function parseEmbedded(text: string, page: URL): FetchedDocument {
  const bytes = Buffer.from(text)
  try {
    return parseFetched(bytes, page, /^\{\s*"/.test(text) ? 'page.json' : 'page.yaml')
  } catch (error) {
    if (!(error instanceof ToolprismError)) throw error
    throw new DocumentError(error.code, `holds a document that ${error.message}`)
  }
}
