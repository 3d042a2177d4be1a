import { DocumentError, recoverFrom } from '../model/errors.ts'
import { isObject, type JsonObject } from '../model/json.ts'

const MAX_FILES = 5000
const FILES_KEY = 'x-toolprism-files'

/** Reads a referenced file, or throws why it may not be read. */
export type ReadReference = (url: URL) => Promise<unknown>

/** A quick look at the text, to spare most documents the walk. */
export function mayReferToFiles(text: string): boolean {
  return /\$ref["']?\s*:\s*["']?[^#"'\s{]/.test(text)
}

/**
 * Makes a split document whole, in place: each referenced file is attached to the root and every `$ref`
 * becomes local. A reference that cannot be read is left as it is. Returns why, for each such file.
 */
export async function bundle(root: JsonObject, documentUrl: URL, read: ReadReference): Promise<string[]> {
  const files: JsonObject = {}
  const prefixes = new Map<string, string | undefined>([[documentUrl.href, '#']])
  const queue: [unknown, URL][] = [[root, documentUrl]]
  const problems: string[] = []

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
      problems.push(`$ref ${written} ${recoverFrom(error)}`)
    }
    return prefixes.get(url.href)
  }

  for (const [document, base] of queue) {
    for (const node of references(document)) {
      const [file = '', pointer = ''] = node.$ref.split('#')
      if (!URL.canParse(file, base.href)) continue
      const prefix = await prefixOf(file ? new URL(file, base) : base, file)
      if (prefix) node.$ref = prefix + pointer
    }
  }
  root[FILES_KEY] = files
  return problems
}

function references(document: unknown): { $ref: string }[] {
  const found: { $ref: string }[] = []
  const stack = [document]
  while (stack.length > 0) {
    const node = stack.pop()
    if (isObject(node) && typeof node.$ref === 'string') found.push(node as { $ref: string })
    if (typeof node === 'object' && node !== null) for (const value of Object.values(node)) stack.push(value)
  }
  return found
}
