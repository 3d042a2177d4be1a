/** Fetches and parses a document, with the files that it refers to. Messages follow the input's label. */

import { createReadStream, readFileSync, statSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { dirname, isAbsolute, relative, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import {
  bundle,
  DocumentError,
  decodeText,
  hasCode,
  isObject,
  type MissingPart,
  messageOf,
  parseDocument,
  type SourceLocation,
  type SourceSettings,
  systemCodeOf,
  ToolprismError,
} from '@toolprism/catalog'
import { refuseOpenDatabase } from '@toolprism/catalog/store'
import { headersAmong } from '../../credentials/extract-secrets.ts'
import { readStream, type SizeLimit, tooLarge } from '../../upstream/read-body.ts'
import type { Workspace } from '../../workspace.ts'
import { DOCUMENT_FILE } from './document-file.ts'
import { Downloader, statusError } from './download.ts'
import type { FetchedDocument } from './fetched-document.ts'

/** Shows that a text which cannot be read is a damaged or unsupported document, and not a service's greeting. */
const DOCUMENT_START = /\b(openapi|swagger(Version)?|asyncapi|discoveryVersion|paths|_postman_id)["']?\s*:/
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
  /** Credentials for the source, by scheme. The document's own go with a download of it, or else those for headers. */
  secrets?: Record<string, string>
  onFile?: OnFile
}

/** Is told of each local file of a document: its content, or why it could not be read. */
export type OnFile = (url: URL, content: Buffer | Error) => void

export interface ParsedDocument
  extends Pick<FetchedDocument, 'format' | 'document' | 'foundAt' | 'warnings'> {
  /** The URL that it was downloaded from, after redirects. */
  documentUrl: URL | undefined
  missing: MissingPart[]
}

/** Keeps a document that was only looked at, so that it is not read a second time for its tools. */
export class DocumentReader {
  private last: { input: DocumentInput; parsed: Promise<ParsedDocument> } | undefined

  constructor(private readonly workspace: Workspace) {}

  /** Reads a document, and keeps it until the next is read. */
  peek(input: DocumentInput): Promise<ParsedDocument> {
    const parsed = this.take(input)
    this.last = { input, parsed }
    return parsed
  }

  take(input: DocumentInput): Promise<ParsedDocument> {
    const { last } = this
    this.last = undefined
    return last && isSameRead(last.input, input) ? last.parsed : readDocument(this.workspace, input)
  }
}

/** A server may give another document, or none, for other headers or another certificate. */
function isSameRead(first: DocumentInput, second: DocumentInput): boolean {
  const sentBy = (input: DocumentInput): unknown[] => [
    headersOf(input),
    input.settings?.ca,
    input.settings?.clientCert,
  ]
  if (first.location !== second.location) return false
  return first.location.type !== 'url' || isDeepStrictEqual(sentBy(first), sentBy(second))
}

function headersOf({ settings, secrets }: DocumentInput): Record<string, string> {
  const plain = Object.entries(settings?.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])
  // A header that chooses the format of the API's replies would not fit a document.
  const { accept, ...others } = Object.fromEntries(plain)
  return { ...others, ...headersAmong(secrets) }
}

async function readDocument(workspace: Workspace, input: DocumentInput): Promise<ParsedDocument> {
  const { location, settings = {} } = input
  const limit = documentLimit(workspace)
  const downloader =
    location.type === 'url'
      ? new Downloader(workspace, { location, settings }, headersOf(input), limit)
      : undefined
  const root = downloader ? await downloadRoot(downloader) : await readRoot(input, limit)
  const { document, url } = root
  const documentUrl = downloader && url
  if (!root.mayReferToFiles || !isObject(document)) return { ...root, documentUrl, missing: [] }

  let total = root.bytes
  const missing = await bundle(document, url, async (target) => {
    if (input.bytes)
      throw new DocumentError(
        'forbidden',
        'is another file, and an upload is only one. Bundle the document first.',
      )
    if (total > limit.bytes) throw tooLarge(limit)
    const part = downloader
      ? await downloadBeside(downloader, target, url)
      : await reporting(input, target, readBeside(target, url, limit))
    total += part.length
    return parseDocument(decodeText(part), target.pathname)
  })
  if (total > limit.bytes) throw tooLarge({ ...limit, what: 'With the files that it refers to, it' })
  return { ...root, documentUrl, missing }
}

function documentLimit({ settings }: Workspace): SizeLimit {
  return { bytes: settings.maxDocument, what: 'It', flag: '--max-document' }
}

async function readRoot(input: DocumentInput, limit: SizeLimit): Promise<FetchedDocument> {
  const { bytes, label } = input
  const { parseFetched } = await import('./fetched-document.ts')
  if (bytes && bytes.length > limit.bytes) throw tooLarge(limit)
  if (bytes) return parseFetched(bytes, new URL('upload:/document'), label)
  const path = localPathOf(input)
  const url = pathToFileURL(path)
  return parseFetched(await reporting(input, url, readLocal(path, limit)), url)
}

export function localPathOf({ location, label }: DocumentInput): string {
  if (location.type !== 'file' && location.type !== 'starter')
    throw new TypeError(`A source of the type ${location.type} has no document.`)
  return location.type === 'file' ? location.path : label
}

/** Reads a local document's files for `onFile` alone, and parses none. `references` are the URLs that it was told of before. */
export async function readFilesAgain(
  workspace: Workspace,
  input: DocumentInput,
  references: readonly string[],
): Promise<void> {
  const limit = documentLimit(workspace)
  const path = localPathOf(input)
  const root = pathToFileURL(path)
  await reporting(input, root, readLocal(path, limit)).catch(() => {})
  for (const target of references.map((href) => new URL(href)))
    await reporting(input, target, readBeside(target, root, limit)).catch(() => {})
}

async function reporting({ onFile }: DocumentInput, url: URL, reading: Promise<Buffer>): Promise<Buffer> {
  const content = await reading.catch((error: Error) => error)
  onFile?.(url, content)
  return reading
}

/** What is at the address, or else the document that it leads to. */
async function downloadRoot(downloader: Downloader): Promise<FetchedDocument> {
  const { parseFetched } = await import('./fetched-document.ts')
  const reply = await downloader.get(downloader.typed)
  if (reply.status >= 500 || reply.status === 429) throw statusError(reply)
  const isMeantAsDocument =
    DOCUMENT_FILE.test(downloader.typed.pathname) || DOCUMENT_START.test(reply.body.toString('utf8', 0, 2000))
  try {
    const fetched = reply.status === 200 ? parseFetched(reply.body, new URL(reply.url)) : undefined
    if (fetched?.format) return fetched
  } catch (error) {
    const isMarkup = /^\s*</.test(reply.body.toString('utf8', 0, 2000))
    if (!hasCode(error, 'invalid') || (isMeantAsDocument && !isMarkup)) throw error
  }
  const { findDocument } = await import('./find-document.ts')
  return findDocument(downloader, reply)
}

export async function readLocal(path: string, limit: SizeLimit): Promise<Buffer> {
  refuseOpenDatabase(path)
  try {
    const stats = statSync(path)
    if (stats.isFile() && stats.size > limit.bytes) throw tooLarge(limit)
    // Parsing the file blocks far longer than this.
    const bytes = stats.isFile() && stats.size > 0 ? readFileSync(path) : await readUnsized(path, limit)
    if (bytes.length > limit.bytes) throw tooLarge(limit)
    return bytes
  } catch (error) {
    throw error instanceof ToolprismError ? error : fileError(error)
  }
}

/** A pipe or a device does not say how much it holds, and may never end. */
async function readUnsized(path: string, limit: SizeLimit): Promise<Buffer> {
  const stream = createReadStream(path)
  try {
    return await readStream(stream, undefined, limit)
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

async function downloadBeside(downloader: Downloader, target: URL, root: URL): Promise<Buffer> {
  if (target.origin !== root.origin)
    throw new DocumentError('forbidden', "is outside the document's origin, so it was not read.")
  const reply = await downloader.get(target)
  if (reply.status === 200) return reply.body
  throw statusError(reply)
}
