import { createHash } from 'node:crypto'
import type { Draft } from '../importers/draft.ts'
import { placeTools } from '../importers/placement.ts'
import type { CompiledSource, Edition, Listing, Tool } from '../model/edition.ts'
import { stringifyExact } from '../model/exact-json.ts'
import { digest } from '../model/json.ts'
import type { SourceSettings } from '../model/manifest.ts'
import { byName, identityKey, nameTools } from '../model/names.ts'
import { signatureOf } from '../requests/arguments.ts'
import { listedSchema } from '../schemas/portable.ts'
import { SchemaSet } from '../schemas/schema-set.ts'

const MAX_WARNINGS = 50

export interface Compilation {
  source: string
  settings: SourceSettings
  previous?: Edition | undefined
  takenElsewhere?: (name: string) => boolean
}

export function compileSource(draft: Draft, compilation: Compilation): CompiledSource {
  const { source, settings, previous, takenElsewhere = () => false } = compilation
  const { tools: drafted, definitions, tagDescriptions, ...facts } = draft
  const incumbents = [...(previous?.tools ?? []), ...(previous?.retired ?? [])]
  const prefix = settings.prefix !== false
  const names = nameTools(drafted, {
    source,
    prefix,
    incumbents,
    pinned: settings.names ?? {},
    takenElsewhere,
  })
  const placements = placeTools(drafted, source, settings.familyBy === 'tag')
  const schemas = new SchemaSet(definitions)
  const families = new Map<string, { title: string; description: string }>()
  const details: CompiledSource['details'] = []

  const tools = drafted.map((tool, index): Tool => {
    const name = names[index] ?? ''
    const { family, group, label } = placements[index] ?? { family: source, group: '', label: '' }
    if (family !== source)
      families.set(family, { title: label, description: tagDescriptions.get(label) ?? '' })
    const { original, method, path, summary, description, annotations, deprecated } = tool
    const inputSchema = listedSchema(signatureOf(tool.operation, schemas).arguments, schemas)
    const listing = stringifyExact({ name, description, inputSchema, annotations } satisfies Listing)
    const operation = stringifyExact(tool.operation)
    details.push({ name, listing, operation })
    const readOnly = annotations.readOnlyHint === true
    const bytes = Buffer.byteLength(listing)
    const hash = digest([listing, operation, original, family, group].join(), 12)
    return { name, source, original, method, path, family, group, summary, readOnly, deprecated, bytes, hash }
  })

  const living = new Set([...names, ...drafted.map(identityKey)])
  const retired = incumbents
    .filter((given) => !living.has(given.name) && !living.has(identityKey(given)))
    .map(({ name, original, method, path }) => ({ name, original, method, path }))
  const edition: Edition = {
    ...facts,
    warnings: facts.warnings.slice(0, MAX_WARNINGS),
    tools: tools.sort(byName),
    families: Object.fromEntries(families),
    retired: retired.sort(byName),
  }
  const definitionsText = stringifyExact(definitions)
  const id = createHash('sha256').update(JSON.stringify(edition)).update(definitionsText).digest('hex')
  return { id: id.slice(0, 24), edition, definitions: definitionsText, details }
}
