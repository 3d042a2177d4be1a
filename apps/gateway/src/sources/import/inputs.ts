import { readdir, stat } from 'node:fs/promises'
import { join, relative, resolve } from 'node:path'
import { byName, httpUrlSchema, ToolprismError } from '@toolprism/catalog'
import type { HostEnvironment } from '../../config/host-access.ts'
import { packageFile } from '../../config/package-files.ts'
import { parseInput } from '../../config/parse-input.ts'
import type { LocationWithSecrets } from '../../credentials/extract-secrets.ts'
import type { Expectation } from '../changes/expectation.ts'
import { DOCUMENT_FILE } from '../documents/document-file.ts'
import type { DocumentInput } from '../documents/read-document.ts'
import type { GivingFile } from '../kinds/source-kind.ts'

/** One thing to import. */
export interface ImportInput extends DocumentInput {
  /** Found in a folder, not named by the operator. */
  isScanned?: boolean
  name?: string | undefined
  /** The client's file that lists it, if one does. */
  file?: GivingFile
  /** The settings of the source that are to be removed. */
  unset?: string[]
  /** What it must replace. With `null`, it may only be a new source. */
  expect?: Expectation
}

export function urlInput(url: string): ImportInput {
  return { location: { type: 'url', url: parseInput(httpUrlSchema, url, 'The URL') }, label: labelOf(url) }
}

/** How messages name an argument. Of a URL, the user and the query are left out, since they may be secret. */
export function labelOf(argument: string): string {
  return argument.includes('://') ? argument.replace(/\/\/[^/]*@/, '//').replace(/\?.*/s, '?…') : argument
}

/** An MCP server, with the secrets that were found in how it is reached added to the given ones. */
export function serverInput(
  { location, secrets }: LocationWithSecrets,
  given: Pick<ImportInput, 'name' | 'settings' | 'secrets' | 'expect'>,
): ImportInput {
  if (!given.name) throw new ToolprismError('invalid', 'An MCP server needs a name: give one with --name.')
  return { ...given, location, label: given.name, secrets: { ...secrets, ...given.secrets } }
}

/** What a command-line argument stands for: a URL, a file, or the JSON and YAML files under a folder. */
export async function inputsAt(argument: string, { cwd }: HostEnvironment): Promise<ImportInput[]> {
  if (/^[a-z][a-z0-9+.-]+:\/\//i.test(argument)) return [urlInput(argument)]
  const path = resolve(cwd, argument)
  const found = await stat(path).catch(() => undefined)
  if (!found?.isDirectory()) return [{ location: { type: 'file', path }, label: argument }]
  const files = await documentsUnder(path)
  if (files.length === 0) throw new ToolprismError('invalid', 'has no .json, .yaml or .yml file.')
  return files.map((file) => ({
    location: { type: 'file', path: file },
    label: join(argument, relative(path, file)),
    isScanned: true,
  }))
}

/** Links to folders are not followed, so a scan always ends. */
async function documentsUnder(folder: string): Promise<string[]> {
  const files: string[] = []
  for (const entry of (await readdir(folder, { withFileTypes: true })).sort(byName)) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue
    const path = join(folder, entry.name)
    if (entry.isDirectory()) files.push(...(await documentsUnder(path)))
    else if (DOCUMENT_FILE.test(entry.name) && (entry.isFile() || entry.isSymbolicLink())) files.push(path)
  }
  return files
}

export async function starterInputs(): Promise<ImportInput[]> {
  const files = await documentsUnder(packageFile('dist/starter'))
  return files.map((file) => ({ location: { type: 'starter' }, label: file }))
}

/** Whether its location tells it from every other input. That of an upload, for example, does not. */
export function hasUniqueLocation({ location }: ImportInput): boolean {
  return 'path' in location || 'url' in location
}
