import { DocumentError, recoverFrom, ToolprismError } from '../model/errors.ts'
import { asObject, isObject, type JsonObject } from '../model/json.ts'
import { followPointer } from '../schemas/pointer.ts'
import type { MissingPart } from './missing-parts.ts'
import { type Place, problemOfShape } from './part-shapes.ts'

const MAX_FILES = 5000
const FILES_KEY = 'x-toolprism-files'
const PATH_ITEM_KEY = /^(get|put|post|delete|options|head|patch|trace|parameters|\$ref)$/i

interface Reference extends Place {
  node: { $ref: string }
}

/** Reads a referenced file, or throws why it may not be read. */
export type ReadReference = (url: URL) => Promise<unknown>

/** A quick look at the text, to spare most documents the walk. */
export function mayReferToFiles(text: string): boolean {
  return /\$ref["']?\s*:\s*["']?[^#"'\s{]/.test(text)
}

/**
 * Makes a split document whole, in place: each referenced file is attached to the root and every `$ref`
 * becomes local. A reference that cannot be read is left as it is. Returns the parts that are missing.
 */
export async function bundle(
  root: JsonObject,
  documentUrl: URL,
  read: ReadReference,
): Promise<MissingPart[]> {
  const files: JsonObject = {}
  const prefixes = new Map<string, string | undefined>([[documentUrl.href, '#']])
  const queue: [unknown, URL][] = [[root, documentUrl]]
  const missing = new Map<string, MissingPart>()
  const pathItems = new Set(Object.values(asObject(root.paths)))

  const prefixOf = async (url: URL, written: string): Promise<string | undefined> => {
    if (prefixes.has(url.href)) return prefixes.get(url.href)
    prefixes.set(url.href, undefined)
    try {
      if (prefixes.size > MAX_FILES)
        throw new DocumentError('too_large', `is past the limit of ${MAX_FILES} files in one document.`)
      const key = String(prefixes.size)
      files[key] = await read(url)
      queue.push([files[key], url])
      prefixes.set(url.href, `#/${FILES_KEY}/${key}`)
    } catch (error) {
      const code = error instanceof ToolprismError ? error.code : 'invalid'
      const failure = code === 'forbidden' ? undefined : code
      missing.set(url.href, { reference: written, problem: recoverFrom(error), failure })
    }
    return prefixes.get(url.href)
  }

  const followed: (Reference & { reference: string; isWholeFile: boolean })[] = []
  for (const [document, base] of queue) {
    for (const { node, ...place } of references(document)) {
      const [file = '', pointer = ''] = node.$ref.split('#')
      if (!URL.canParse(file, base.href)) continue
      const prefix = await prefixOf(file ? new URL(file, base) : base, file)
      if (!prefix) continue
      if (prefix !== '#') followed.push({ node, ...place, reference: node.$ref, isWholeFile: !pointer })
      node.$ref = prefix + pointer
    }
  }
  root[FILES_KEY] = files
  for (const { node, reference, isWholeFile, ...place } of followed) {
    const target = followPointer(root, node.$ref)
    const wrongShape = isWholeFile && problemOfShape(target, place)
    const problem = problemOfTarget(target, pathItems.has(node))
    if (wrongShape) missing.set(node.$ref, { reference, problem: wrongShape, failure: 'invalid' })
    else if (problem) missing.set(node.$ref, { reference, problem })
  }
  return [...missing.values()]
}

/** A file may have been cut short, or a server may have sent an error's text in its place. */
function problemOfTarget(target: unknown, isPathItem: boolean): string | undefined {
  if (target === undefined) return 'is not in its file.'
  if (target === null || typeof target === 'string') return 'is only text, or is empty.'
  const hasNoOperation = isPathItem && !Object.keys(asObject(target)).some((key) => PATH_ITEM_KEY.test(key))
  return hasNoOperation ? 'has no operation.' : undefined
}

/** YAML that was cut short is mostly still valid. What gives it away is that the section at its end is gone. */
export function missingSections(document: unknown): MissingPart[] {
  if (!isObject(document) || !document.paths || document.components || document.definitions) return []
  const first = references(document).find(({ node }) => /^#\/(components|definitions)\//.test(node.$ref))
  return first ? [{ reference: first.node.$ref, problem: 'leads to a section that is not there.' }] : []
}

function references(document: unknown): Reference[] {
  const found: Reference[] = []
  const stack: (Place & { node: unknown })[] = [{ node: document }]
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { node, key: parentKey } = next
    if (isObject(node) && typeof node.$ref === 'string') found.push(next as Reference)
    if (typeof node !== 'object' || node === null) continue
    for (const [key, value] of Object.entries(node))
      if (typeof value === 'object') stack.push({ node: value, key, parentKey })
  }
  return found
}
