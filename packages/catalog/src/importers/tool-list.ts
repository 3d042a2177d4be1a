import type { Annotations, EditionKind } from '../model/edition.ts'
import { messageOf } from '../model/errors.ts'
import { asArray, asObject, asString, isObject, type JsonObject } from '../model/json.ts'
import { plainText, toolProse } from '../model/prose.ts'
import { SchemaReader } from '../schemas/schema-reader.ts'
import { type Draft, emptyDraft } from './draft.ts'

const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'] as const

/** Reads the tools of a `tools/list` result, saved in a file or just given by a server. */
export function draftToolList(
  tools: readonly unknown[],
  about: { kind?: EditionKind; title?: string; description?: string } = {},
): Draft {
  const draft = emptyDraft(about.kind ?? 'tool-list', about.title ?? '', about.description ?? '')
  const seen = new Set<string>()
  tools.map(asObject).forEach((tool, index) => {
    const name = asString(tool.name)
    const family = asString(tool.family)
    try {
      if (!name) throw new Error('it has no name')
      if (seen.has(`${family}/${name}`)) throw new Error('an earlier tool has the same name')
      seen.add(`${family}/${name}`)
      const warn = (warning: string): number => draft.warnings.push(`${name}: ${warning}`)
      const reader = new SchemaReader(tool.inputSchema, draft.definitions, warn, `${family}/${name}`)
      const prose = { summary: '', description: asString(tool.description), deprecated: false }
      draft.tools.push({
        original: name,
        method: '',
        path: '',
        ...toolProse(prose, plainText(asString(tool.title) || name, 200)),
        deprecated: false,
        tags: [],
        family,
        annotations: annotationsOf(tool),
        operation: { kind: 'mcp', name, schema: reader.read(tool.inputSchema) },
      })
    } catch (error) {
      draft.skipped.push({ operation: name || `tool ${index + 1}`, reason: messageOf(error) })
    }
  })
  return draft
}

function annotationsOf(tool: JsonObject): Annotations {
  const written = asObject(tool.annotations)
  const annotations: Annotations = {}
  const title = plainText(asString(written.title ?? tool.title), 200)
  if (title) annotations.title = title
  for (const hint of HINTS) if (typeof written[hint] === 'boolean') annotations[hint] = written[hint]
  annotations.readOnlyHint ??= false
  return annotations
}

/** The tools of a saved `tools/list` answer: the result, the whole JSON-RPC message, or the bare array. */
export function listedTools(document: unknown): unknown[] | undefined {
  if (asArray(document).some((tool) => isObject(asObject(tool).inputSchema))) return asArray(document)
  const { tools } = asObject(asObject(document).result ?? document)
  if (!Array.isArray(tools)) return undefined
  return tools.length === 0 || tools.some((tool) => asObject(tool).name) ? tools : undefined
}
