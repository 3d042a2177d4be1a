/** Fetches and parses a document, with the files that it refers to. Messages follow the input's label. */

import { createReadStream } from 'node:fs'
import { realpath, stat } from 'node:fs/promises'
import { dirname, isAbsolute, relative, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import {
  bundle,
  DocumentError,
  type DocumentFormat,
  decodeText,
  formatOf,
  isObject,
  type MissingPart,
  mayReferToFiles,
  messageOf,
  parseDocument,
  type SourceLocation,
  type SourceSettings,
  systemCodeOf,
  ToolprismError,
} from '@toolprism/catalog'
import { refuseOpenDatabase } from '@toolprism/catalog/store'
import { headersAmong } from '../../credentials/extract-secrets.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import { readStream, type SizeLimit, tooLarge } from '../../upstream/read-body.ts'
import { withDeadline } from '../../workers/deadline.ts'
import type { Workspace } from '../../workspace.ts'

const DOWNLOAD_FACTOR = 4
const FILE_PROBLEMS = new Map([
  ['ENOENT', 'does not exist.'],
  ['EACCES', 'may not be read by this user.'],
  ['EISDIR', 'is a folder.'],
])

export interface DocumentInput {
  location: SourceLocation
  /** A path, a URL or an upload's file name, as its user would know it. */
  label: string
  /** The content of an upload. */
  bytes?: Uint8Array | undefined
  settings?: SourceSettings
  /** Credentials for the source, by scheme. Those for headers also go with a download of it. */
  secrets?: Record<string, string>
}

export interface ParsedDocument {
  format: DocumentFormat | undefined
  document: unknown
  /** The URL that it was downloaded from, after redirects. */
  documentUrl: URL | undefined
  missing: MissingPart[]
}

/** Keeps a document that was only looked at, so that it is not read a second time for its tools. */
export class DocumentReader {
  private last: { location: SourceLocation; parsed: Promise<ParsedDocument> } | undefined

  constructor(private readonly workspace: Workspace) {}

  /** Reads a document, and keeps it until the next is read. */
  peek(input: DocumentInput): Promise<ParsedDocument> {
    const parsed = this.take(input)
    this.last = { location: input.location, parsed }
    return parsed
  }

  take(input: DocumentInput): Promise<ParsedDocument> {
    const { last } = this
    this.last = undefined
    return last?.location === input.location ? last.parsed : readDocument(this.workspace, input)
  }
}

async function readDocument(workspace: Workspace, input: DocumentInput): Promise<ParsedDocument> {
  const limit: SizeLimit = { bytes: workspace.settings.maxDocument, what: 'It', flag: '--max-document' }
  const { bytes, url } = await readRoot(workspace, input, limit)
  const text = decodeText(bytes)
  const document = parseDocument(text, url?.pathname ?? input.label)
  const format = formatOf(document)
  const documentUrl = url?.protocol === 'file:' ? undefined : url
  if (!format?.hasFileReferences || !isObject(document) || !mayReferToFiles(text))
    return { format, document, documentUrl, missing: [] }

  let total = bytes.length
  const missing = await bundle(document, url ?? new URL('upload:/document'), async (target) => {
    if (!url)
      throw new DocumentError(
        'forbidden',
        'is another file, and an upload is only one. Bundle the document first.',
      )
    if (total > limit.bytes) throw tooLarge(limit)
    const part = documentUrl
      ? await downloadBeside(workspace, input, target, url, limit)
      : await readBeside(target, url, limit)
    total += part.length
    return parseDocument(decodeText(part), target.pathname)
  })
  if (total > limit.bytes) throw tooLarge({ ...limit, what: 'With the files that it refers to, it' })
  return { format, document, documentUrl, missing }
}

async function readRoot(
  workspace: Workspace,
  input: DocumentInput,
  limit: SizeLimit,
): Promise<{ bytes: Uint8Array; url?: URL }> {
  const { location, bytes, label } = input
  if (bytes && bytes.length > limit.bytes) throw tooLarge(limit)
  if (bytes) return { bytes }
  if (location.type === 'url') return download(workspace, input, new URL(location.url), limit)
  if (location.type !== 'file' && location.type !== 'starter')
    throw new TypeError(`A source of the type ${location.type} has no document.`)
  const path = location.type === 'file' ? location.path : label
  return { bytes: await readLocal(path, limit), url: pathToFileURL(path) }
}

export async function readLocal(path: string, limit: SizeLimit): Promise<Buffer> {
  refuseOpenDatabase(path)
  const stream = createReadStream(path, { highWaterMark: 2 ** 20 }).on('error', () => {})
  try {
    return await readStream(stream, (await stat(path)).size, limit)
  } catch (error) {
    throw error instanceof ToolprismError ? error : fileError(error)
  } finally {
    stream.destroy()
  }
}

function fileError(error: unknown): ToolprismError {
  const known = FILE_PROBLEMS.get(systemCodeOf(error))
  return new DocumentError('invalid', known ?? `cannot be read: ${messageOf(error)}`)
}

async function readBeside(target: URL, root: URL, limit: SizeLimit): Promise<Buffer> {
  const outside = new DocumentError('forbidden', "is outside the document's folder, so it was not read.")
  if (target.protocol !== 'file:' || target.host) throw outside
  const isInside = (folder: string, path: string): boolean => {
    const route = relative(folder, path)
    return route.split(sep)[0] !== '..' && !isAbsolute(route)
  }
  const [folder, path] = [dirname(fileURLToPath(root)), fileURLToPath(target)]
  if (!isInside(folder, path)) throw outside
  const real = await realpath(path).catch((error) => Promise.reject(fileError(error)))
  if (!isInside(await realpath(folder), real)) throw outside
  return readLocal(real, limit)
}

async function downloadBeside(
  workspace: Workspace,
  input: DocumentInput,
  target: URL,
  root: URL,
  limit: SizeLimit,
): Promise<Buffer> {
  if (target.origin !== root.origin)
    throw new DocumentError('forbidden', "is outside the document's origin, so it was not read.")
  return (await download(workspace, input, target, limit, true)).bytes
}

async function download(
  { upstream, settings }: Workspace,
  { location, settings: given = {}, secrets }: DocumentInput,
  url: URL,
  limit: SizeLimit,
  staysOnOrigin = false,
): Promise<{ bytes: Buffer; url: URL }> {
  const ms = settings.timeout * DOWNLOAD_FACTOR
  const deadline = {
    ms,
    error: () =>
      new DocumentError(
        'upstream',
        `did not arrive within ${ms / 1000} s (${DOWNLOAD_FACTOR} times --timeout).`,
      ),
  }
  const privateHosts = allowedPrivateHosts({ location, settings: given })
  const isTypedOrigin = location.type === 'url' && new URL(location.url).origin === url.origin
  const headers = {
    accept: 'application/json, application/yaml, */*;q=0.5',
    ...(isTypedOrigin && headersAmong(secrets)),
  }
  const request = { method: 'GET', origin: url.origin, target: url.pathname + url.search, headers }
  const reply = await withDeadline(deadline, undefined, (signal) =>
    upstream.send(request, { privateHosts, isWrite: false, signal, limit, staysOnOrigin }),
  )
  if (reply.status === 200) return { bytes: reply.body, url: new URL(reply.url) }
  const isRefusal = reply.status === 401 || reply.status === 403
  const advice = isRefusal ? ' Give its credential as a header (--header), or import a downloaded copy.' : ''
  throw new DocumentError(isRefusal ? 'unauthorized' : 'upstream', `answered HTTP ${reply.status}.${advice}`)
}
