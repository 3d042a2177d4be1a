/** Fetches and parses a document, with the files that it refers to. Messages follow the input's label. */

import { createReadStream } from 'node:fs'
import { realpath, stat } from 'node:fs/promises'
import { dirname, isAbsolute, relative, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import {
  bundle,
  type DocumentFormat,
  decodeText,
  formatOf,
  isObject,
  mayReferToFiles,
  messageOf,
  parseDocument,
  ToolprismError,
} from '@toolprism/catalog'
import { withDeadline } from '../../upstream/deadline.ts'
import { allowedPrivateHosts } from '../../upstream/private-hosts.ts'
import { readStream, type SizeLimit, tooLarge } from '../../upstream/read-body.ts'
import type { Workspace } from '../../workspace.ts'
import { headersAmong, type ImportInput } from '../import/inputs.ts'

const DOWNLOAD_FACTOR = 4
const FILE_FAULTS = new Map([
  ['ENOENT', 'does not exist.'],
  ['EACCES', 'may not be read by this user.'],
  ['EISDIR', 'is a folder.'],
])

export interface ReadDocument {
  kind: DocumentFormat | undefined
  document: unknown
  /** The URL that it came from, after redirects. */
  location?: URL | undefined
  warnings: string[]
}

type Reader = Pick<Workspace, 'settings' | 'upstream'>

export async function readDocument(reader: Reader, input: ImportInput): Promise<ReadDocument> {
  const limit: SizeLimit = { bytes: reader.settings.maxDocument, what: 'It', flag: '--max-document' }
  const { bytes, url } = await readRoot(reader, input, limit)
  const text = decodeText(bytes)
  const document = parseDocument(text, url?.pathname ?? input.label)
  const kind = formatOf(document)
  const location = url?.protocol === 'file:' ? undefined : url
  if (!kind?.hasFileReferences || !isObject(document) || !mayReferToFiles(text))
    return { kind, document, location, warnings: [] }

  let total = bytes.length
  const warnings = await bundle(document, url ?? new URL('upload:/document'), async (target) => {
    if (!url) throw new Error('is another file, and an upload is only one. Bundle the document first.')
    if (total > limit.bytes) throw tooLarge(limit)
    const part = location
      ? await downloadBeside(reader, input, target, url, limit)
      : await readBeside(target, url, limit)
    total += part.length
    return parseDocument(decodeText(part), target.pathname)
  })
  if (total > limit.bytes) throw tooLarge({ ...limit, what: 'With the files that it refers to, it' })
  return { kind, document, location, warnings }
}

async function readRoot(
  reader: Reader,
  input: ImportInput,
  limit: SizeLimit,
): Promise<{ bytes: Uint8Array; url?: URL }> {
  const { location, bytes, label } = input
  if (bytes && bytes.length > limit.bytes) throw tooLarge(limit)
  if (bytes) return { bytes }
  if (location.type === 'url') return download(reader, input, new URL(location.url), limit)
  const path = location.type === 'file' ? location.path : label
  return { bytes: await readLocal(path, limit), url: pathToFileURL(path) }
}

export async function readLocal(path: string, limit: SizeLimit): Promise<Buffer> {
  const stream = createReadStream(path, { highWaterMark: 2 ** 20 }).on('error', () => {})
  try {
    return await readStream(stream, (await stat(path)).size, limit)
  } catch (error) {
    throw error instanceof ToolprismError ? error : fileFault(error)
  } finally {
    stream.destroy()
  }
}

function fileFault(error: unknown): ToolprismError {
  const known = FILE_FAULTS.get(String((error as NodeJS.ErrnoException).code))
  return new ToolprismError('invalid', known ?? `cannot be read: ${messageOf(error)}`)
}

async function readBeside(target: URL, root: URL, limit: SizeLimit): Promise<Buffer> {
  const outside = new Error("is outside the document's folder, so it was not read.")
  if (target.protocol !== 'file:' || target.host) throw outside
  const isInside = (folder: string, path: string): boolean => {
    const route = relative(folder, path)
    return route.split(sep)[0] !== '..' && !isAbsolute(route)
  }
  const [folder, path] = [dirname(fileURLToPath(root)), fileURLToPath(target)]
  if (!isInside(folder, path)) throw outside
  const real = await realpath(path).catch((error) => Promise.reject(fileFault(error)))
  if (!isInside(await realpath(folder), real)) throw outside
  return readLocal(real, limit)
}

async function downloadBeside(
  reader: Reader,
  input: ImportInput,
  target: URL,
  root: URL,
  limit: SizeLimit,
): Promise<Buffer> {
  if (target.origin !== root.origin) throw new Error("is outside the document's origin, so it was not read.")
  return (await download(reader, input, target, limit, true)).bytes
}

async function download(
  { upstream, settings }: Reader,
  { location, settings: given = {}, secrets }: ImportInput,
  url: URL,
  limit: SizeLimit,
  staysOnOrigin = false,
): Promise<{ bytes: Buffer; url: URL }> {
  const ms = settings.timeout * DOWNLOAD_FACTOR
  const deadline = {
    ms,
    message: `did not arrive within ${ms / 1000} s (${DOWNLOAD_FACTOR} times --timeout).`,
  }
  const privateHosts = allowedPrivateHosts({ location, settings: given })
  const isTypedOrigin = location.type === 'url' && new URL(location.url).origin === url.origin
  const headers = {
    accept: 'application/json, application/yaml, */*;q=0.5',
    ...(isTypedOrigin && headersAmong(secrets)),
  }
  const request = { method: 'GET', origin: url.origin, target: url.pathname + url.search, headers }
  const reply = await withDeadline(deadline, undefined, (signal) =>
    upstream.send(request, { privateHosts, signal, limit, staysOnOrigin }),
  )
  if (reply.status === 200) return { bytes: reply.body, url: new URL(reply.url) }
  const isRefusal = reply.status === 401 || reply.status === 403
  const advice = isRefusal ? ' Give its credential with --header, or import a downloaded copy.' : ''
  throw new ToolprismError(isRefusal ? 'unauthorized' : 'upstream', `answered HTTP ${reply.status}.${advice}`)
}
