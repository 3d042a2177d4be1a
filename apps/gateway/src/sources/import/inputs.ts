import { readdir, stat } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import {
  byName,
  httpUrlSchema,
  type SourceLocation,
  type SourceSettings,
  ToolprismError,
} from '@toolprism/catalog'
import { packageFile } from '../../config/package-files.ts'
import { parseInput } from '../../config/parse-input.ts'
import { isSecretValue, type LocationWithSecrets } from '../../credentials/extract-secrets.ts'
import { isSecretName } from '../../credentials/secret-content.ts'

const DOCUMENT_FILE = /\.(json|ya?ml)$/i

/** One thing to import. */
export interface ImportInput {
  location: SourceLocation
  /** A path, a URL or an upload's file name, as its user would know it. */
  label: string
  /** The content of an upload. */
  bytes?: Uint8Array
  /** Found in a folder, not named by the operator. */
  isScanned?: boolean
  name?: string | undefined
  settings?: SourceSettings
  /** Credentials to store for the source, by scheme. Those for headers also go with a download of it. */
  secrets?: Record<string, string>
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
  given: Pick<ImportInput, 'name' | 'settings' | 'secrets'>,
): ImportInput {
  if (!given.name) throw new ToolprismError('invalid', 'An MCP server needs a name: give one with --name.')
  return { ...given, location, label: given.name, secrets: { ...secrets, ...given.secrets } }
}

/** What a command-line argument stands for: a URL, a file, or the JSON and YAML files under a folder. */
export async function inputsAt(argument: string): Promise<ImportInput[]> {
  if (/^[a-z][a-z0-9+.-]+:\/\//i.test(argument)) return [urlInput(argument)]
  const found = await stat(argument).catch(() => undefined)
  if (!found?.isDirectory()) return [{ location: { type: 'file', path: resolve(argument) }, label: argument }]
  const files = await documentsUnder(argument)
  if (files.length === 0) throw new ToolprismError('invalid', 'has no .json, .yaml or .yml file.')
  return files.map((file) => ({
    location: { type: 'file', path: resolve(file) },
    label: file,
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

/** Headers that look like credentials become secrets. The others stay among the settings. */
export function splitSecrets(given: SourceSettings): Required<Pick<ImportInput, 'settings' | 'secrets'>> {
  const headers = Object.entries(given.headers ?? {})
  const isSecret = ([name, value]: [string, string]): boolean => isSecretName(name) || isSecretValue(value)
  const plain = headers.filter((header) => !isSecret(header))
  return {
    settings: { ...given, headers: plain.length > 0 ? Object.fromEntries(plain) : undefined },
    secrets: Object.fromEntries(headers.filter(isSecret).map(([name, value]) => [`header:${name}`, value])),
  }
}

/** A file may hold a credential that was never filled in. A bare `Bearer` is such a one too. */
export function withoutEmpty(secrets: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(secrets).filter(([, value]) => !/^(Bearer)?\s*$/.test(value)))
}

/** The names and values of the schemes that are headers. */
export function headersAmong(secrets: Record<string, string> = {}): Record<string, string> {
  const headers = Object.entries(secrets).filter(([scheme]) => scheme.startsWith('header:'))
  return Object.fromEntries(
    headers.map(([scheme, value]) => [scheme.slice('header:'.length).toLowerCase(), value]),
  )
}
