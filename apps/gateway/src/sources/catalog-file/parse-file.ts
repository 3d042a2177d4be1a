import {
  asArray,
  asObject,
  asString,
  type Catalog,
  DocumentError,
  didYouMean,
  getOwn,
  isObject,
  type JsonObject,
  mapValues,
  nearest,
  parseAsWritten,
  parseDocument,
  ruleSchema,
  type SecretVariable,
  throwWithPrefix,
  withoutFence,
} from '@toolprism/catalog'
import type { z } from 'zod'
import type { HostAccess } from '../../config/host-access.ts'
import { type CatalogFile, catalogFileSchema, SECTIONS } from './file-schema.ts'
import { type UnencryptedVariable, VariableFiller, type VariableSecrets } from './fill-variables.ts'
import { ValidationErrors } from './validation-errors.ts'

/** The keys of an entry whose members are text, even where YAML would see a number or a boolean. */
const TEXT_KEYS = ['args', 'env', 'secrets', 'headers', 'serverVariables', 'arguments']

export interface CatalogFileText {
  text: string
  /** What messages call the file. */
  label: string
  /** What its relative paths start from. */
  folder: string
  /** Where it is on the host. One that came in a request has no path. */
  path?: string
}

export interface ParsedFile {
  file: CatalogFile
  errors: ValidationErrors
  /** By source: the secrets that its variables gave, and its URL with the variables still in it. */
  extras: Map<string, { secrets: VariableSecrets; secretVariables: SecretVariable[]; writtenUrl: string }>
  /** By tool: the secrets that variables gave to its fixed arguments. */
  toolVariables: Map<string, SecretVariable[]>
  /** Those that variables gave to rules, and to the settings of sources that are stored in plain. */
  unencrypted: UnencryptedVariable[]
}

/** Checks the file's shape, and fills the variables in its sources, its tools' arguments and its rules. */
export function parseFile(
  { text, label }: CatalogFileText,
  hostAccess: HostAccess,
  catalog: Catalog,
): ParsedFile {
  const { document, written } = parseRoot(text, label)
  const root = mapValues(document, emptyIfBlank)
  const writtenSources = asObject(written.sources)
  const errors = new ValidationErrors(label, withoutFence(text))
  const extras: ParsedFile['extras'] = new Map()
  const toolVariables: ParsedFile['toolVariables'] = new Map()
  const unencrypted: UnencryptedVariable[] = []

  if (isObject(root.sources)) {
    root.sources = mapValues(root.sources, (entry, name) => {
      if (!isObject(entry)) return entry
      const filler = new VariableFiller(name, {
        section: 'sources',
        hostAccess,
        errors,
        existing: catalog.sources.get(name),
        plainEnv: asArray(entry.plainEnv),
      })
      const filled = filler.fill(withTextsAsWritten(entry, asObject(getOwn(writtenSources, name))))
      const { secrets, secretVariables } = filler
      extras.set(name, { secrets, secretVariables, writtenUrl: asString(entry.mcp ?? entry.url) })
      unencrypted.push(...filler.unencrypted)
      return filled
    })
  }
  if (isObject(root.tools)) {
    root.tools = mapValues(root.tools, (entry, name) => {
      if (!isObject(entry) || !isObject(entry.arguments)) return entry
      const filler = new VariableFiller(name, {
        section: 'tools',
        hostAccess,
        errors,
        existing: undefined,
        plainEnv: [],
      })
      const asWritten = withTextsAsWritten(entry, asObject(getOwn(asObject(written.tools), name)))
      const filled = filler.fill(asWritten.arguments, ['arguments'])
      toolVariables.set(name, filler.secretVariables)
      return { ...entry, arguments: filled }
    })
  }
  if (isObject(document.keys)) {
    root.keys = mapValues(document.keys, (entry, name) => {
      if (entry === null)
        errors.add(['keys', name], 'has nothing under it. For a key with every tool, write {}.')
      return isObject(entry) ? withLists(entry, ['families']) : entry
    })
  }
  if (Object.hasOwn(document, 'rules')) root.rules = document.rules ?? []
  if (Array.isArray(root.rules)) {
    root.rules = root.rules.map((rule, index) => {
      if (!isObject(rule)) return rule
      const filler = new VariableFiller(String(index), {
        section: 'rules',
        hostAccess,
        errors,
        existing: undefined,
        plainEnv: [],
      })
      const asWritten = scalarsAsWritten(rule, asArray(written.rules)[index])
      const filled = filler.fill(withLists(asWritten, ['who', 'tools']))
      unencrypted.push(...filler.unencrypted)
      return filled
    })
  }
  errors.throwIfAny()
  const parsed = catalogFileSchema.safeParse(root)
  for (const issue of parsed.error?.issues ?? []) addIssue(issue, errors)
  errors.throwIfAny()
  return { file: parsed.data ?? {}, errors, extras, toolVariables, unencrypted }
}

function parseRoot(text: string, label: string): { document: JsonObject; written: JsonObject } {
  try {
    const document = parseDocument(text, label)
    if (!isObject(document))
      throw new DocumentError('invalid', 'is not a catalog file: it has no keys such as "sources".')
    if (['openapi', 'swagger', 'mcpServers'].some((key) => key in document))
      throw new DocumentError('invalid', 'is not a catalog file. Add it with "toolprism import".')
    return { document, written: asObject(parseAsWritten(text, label)) }
  } catch (error) {
    throwWithPrefix(label, error)
  }
}

/** A section or an entry with nothing under it is an empty one. */
function emptyIfBlank(section: unknown): unknown {
  return isObject(section) ? mapValues(section, (entry) => entry ?? {}) : (section ?? {})
}

/** So that `1.10` in a header stays `1.10`. */
function withTextsAsWritten(entry: JsonObject, written: JsonObject): JsonObject {
  return mapValues(entry, (value, key) => {
    const hasMembers = isObject(value) || Array.isArray(value)
    return hasMembers && TEXT_KEYS.includes(key) ? written[key] : value
  })
}

/** Each number and boolean as the text that was written. A value that was left blank stays `null`, which is an error. */
function scalarsAsWritten(value: unknown, written: unknown): unknown {
  if (Array.isArray(value)) return value.map((item, index) => scalarsAsWritten(item, asArray(written)[index]))
  if (isObject(value))
    return mapValues(value, (member, key) => scalarsAsWritten(member, getOwn(asObject(written), key)))
  return value !== null && typeof written === 'string' ? written : value
}

/** Under these keys, a single text stands for a list of one. */
function withLists(entry: unknown, keys: string[]): JsonObject {
  return mapValues(asObject(entry), (value, key) =>
    keys.includes(key) && typeof value === 'string' ? [value] : value,
  )
}

function addIssue(issue: z.core.$ZodIssue, errors: ValidationErrors): void {
  const { path } = issue
  if (issue.code === 'unrecognized_keys') {
    const schema =
      getOwn<z.ZodObject>({ ...SECTIONS, rules: ruleSchema }, String(path[0])) ?? catalogFileSchema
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
