import {
  type Catalog,
  didYouMean,
  getOwn,
  isObject,
  mapValues,
  messageOf,
  nearest,
  parseDocument,
  ToolprismError,
  withoutFence,
} from '@toolprism/catalog'
import type { z } from 'zod'
import { storedAddresses } from '../../credentials/address-secrets.ts'
import { isSecretValue } from '../../credentials/extract-secrets.ts'
import { isSecretName } from '../../credentials/secret-content.ts'
import { type CatalogFile, catalogFileSchema, SECTIONS } from './file-schema.ts'
import { type Path, ValidationErrors } from './validation-errors.ts'
import { expand, type Variables } from './variables.ts'

/** The parts of a source whose members are text, even where YAML would see a number. */
const TEXTS = ['args', 'env', 'secrets', 'headers', 'serverVariables']
const ADDRESSES = ['url', 'mcp', 'baseUrl', 'serverVariables']
const PATH = /^(\/|[A-Za-z]:\\)/

export interface ParsedFile {
  file: CatalogFile
  errors: ValidationErrors
  /** By source: the secrets that its variables gave to `env`, `headers` and `args`. */
  secrets: Map<string, Record<string, string>>
}

/** Checks the file's shape, and fills the variables in its sources. */
export function parseFile(text: string, label: string, variables: Variables, catalog: Catalog): ParsedFile {
  const document = documentOf(text, label)
  const errors = new ValidationErrors(label, withoutFence(text))
  const secrets = new Map<string, Record<string, string>>()

  const fill = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, index]))
    if (isObject(value)) {
      const members = Object.entries(mapValues(value, (member, key) => fill(member, [...path, key])))
      return Object.fromEntries(members.filter(([, member]) => member !== undefined))
    }
    const [, source = '', part = '', key] = path.map(String)
    const isText = typeof value === 'string' || (path.length === 4 && TEXTS.includes(part))
    if (!isText) return value
    const keep = (scheme: string, secret: string): unknown =>
      secrets.set(source, { ...secrets.get(source), [scheme]: secret })
    let isSecret = false
    const use = (name: string, given: string): string => {
      isSecret ||= isSecretName(name) || !PATH.test(given)
      if (part !== 'args' || !(isSecretName(name) || isSecretValue(given))) return given
      keep(`env:${name}`, given)
      return `\${${name}}`
    }
    try {
      const written = typeof value === 'string' ? value : (errors.written(path) ?? unquoted(value))
      const filled = expand(written, variables, use)
      if (!isSecret || !key || (part !== 'env' && part !== 'headers')) return filled
      keep(`${part === 'env' ? 'env' : 'header'}:${key}`, filled)
    } catch (error) {
      // An export has a variable for the token in an address. Unset, it leaves the stored address.
      const existing = ADDRESSES.includes(part) && catalog.sources.get(source)
      const stored = existing && storedAddresses(existing).get(String(value))
      if (stored) return stored
      errors.add(path, messageOf(error))
    }
    return undefined
  }

  // A section or an entry with nothing under it is an empty one.
  const orEmpty = (value: unknown): unknown =>
    isObject(value) ? mapValues(value, (entry) => entry ?? {}) : (value ?? {})
  const root = mapValues(document, (section, name) =>
    name === 'sources' ? fill(orEmpty(section), [name]) : orEmpty(section),
  )
  errors.throwIfAny()
  const parsed = catalogFileSchema.safeParse(root)
  for (const issue of parsed.error?.issues ?? []) note(issue, errors)
  errors.throwIfAny()
  return { file: parsed.data ?? {}, errors, secrets }
}

/** For a scalar whose spelling is not known, as in JSON with comments: `1.10` has become 1.1. */
function unquoted(value: unknown): string {
  if (typeof value !== 'number' || Number.isSafeInteger(value)) return String(value ?? '')
  throw new ToolprismError('invalid', 'is read as a number, which may change its digits. Put it in quotes.')
}

function documentOf(text: string, label: string): Record<string, unknown> {
  try {
    const document = parseDocument(text, label)
    if (!isObject(document)) throw new Error('is not a catalog file: it has no keys such as "sources".')
    if (['openapi', 'swagger', 'mcpServers'].some((key) => key in document))
      throw new Error('is not a catalog file. Add it with "toolprism import".')
    return document
  } catch (error) {
    throw new ToolprismError('invalid', `${label} ${messageOf(error)}`)
  }
}

function note(issue: z.core.$ZodIssue, errors: ValidationErrors): void {
  const { path } = issue
  if (issue.code === 'unrecognized_keys') {
    const schema = getOwn<z.ZodObject>(SECTIONS, String(path[0])) ?? catalogFileSchema
    const known = Object.keys(schema.shape).filter((key) => key !== '$schema')
    for (const key of issue.keys)
      errors.add(
        [...path, key],
        `is not a known key.${didYouMean(key, nearest(key, known, 1)) || ` Choose from: ${known.join(', ')}.`}`,
      )
  } else if (issue.code === 'invalid_type' && issue.expected === 'record') {
    errors.add(path, 'must be a mapping, with one "name: …" for each entry.')
  } else {
    const message = issue.code === 'invalid_key' ? `the name ${issue.issues[0]?.message}` : issue.message
    errors.add(path, `${message}.`)
  }
}
