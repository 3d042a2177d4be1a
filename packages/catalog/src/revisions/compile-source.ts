import { createHash } from 'node:crypto'
import type { Draft, DraftTool } from '../importers/draft.ts'
import { type Placement, placeTools } from '../importers/placement.ts'
import {
  type CompiledSource,
  type Edition,
  type Listing,
  MAX_WARNINGS,
  type NamedSegment,
  type SourceFacts,
  type Tool,
} from '../model/edition.ts'
import { refusingTooDeep } from '../model/errors.ts'
import { stringifyExact } from '../model/exact-json.ts'
import { assignHeldIds } from '../model/held-ids.ts'
import { digest, groupBy } from '../model/json.ts'
import type { SourceSettings } from '../model/manifest-schemas.ts'
import { byName, identifier, type NamingOptions, nameTools } from '../model/names.ts'
import type { Definitions } from '../model/schema.ts'
import { signatureOf } from '../requests/arguments.ts'
import { schemaLister } from '../schemas/portable.ts'
import { SchemaSet } from '../schemas/schema-set.ts'
import { type ContentCompilation, compileContent } from './compile-content.ts'
import { indexEdition, type ToolToIndex } from './index-edition.ts'
import type { EarlierNames } from './reserved-names.ts'
import { retireTools } from './retired-tools.ts'
import { SharedArguments } from './shared-arguments.ts'

export interface Compilation {
  source: string
  settings: SourceSettings
  previous?: EarlierNames | undefined
  takenElsewhere?: (name: string) => boolean
  /** A tool that asks for one of these families stays in its source's own. */
  closedFamilies?: ReadonlySet<string>
  content?: ContentCompilation
}

/** A tool that has its name and its place, but no listing yet. */
export type PlacedTool = Omit<DraftTool, 'tags' | 'family'> &
  Pick<Tool, 'name' | 'heldIds' | 'family' | 'group'>

/** All that an edition is made from. */
export interface EditionParts extends Pick<Edition, 'families' | 'groupDescriptions' | 'retired'> {
  source: string
  facts: SourceFacts
  tools: PlacedTool[]
  definitions: Definitions
}

export function compileSource(draft: Draft, compilation: Compilation): CompiledSource {
  const { source, settings, previous, takenElsewhere = () => false, closedFamilies } = compilation
  const { tools: drafted, definitions, tagDescriptions, contentDraft, ...facts } = draft
  const { tools: incumbents = [], retired = [] } = previous ?? {}
  const naming: NamingOptions = {
    source,
    prefix: settings.prefix !== false,
    incumbents,
    retired,
    pinned: settings.names ?? {},
    takenElsewhere,
  }
  const names = nameTools(drafted, naming)
  const named = drafted.map(({ original, method, path }, index) => ({
    original,
    method,
    path,
    name: names[index] ?? '',
  }))
  const heldIds = assignHeldIds(named, naming)
  const placements = placeTools(drafted, source, settings.familyBy === 'tag')
  const families = new Map<string, { title: string; description: string }>()

  const tools = drafted.map((tool, index): PlacedTool => {
    const { family: asked, group, label } = placements[index] ?? { family: source, group: '', label: '' }
    const family = closedFamilies?.has(asked) ? source : asked
    if (family !== source)
      families.set(family, { title: label, description: tagDescriptions.get(label) ?? '' })
    return Object.assign({}, tool, { name: names[index] ?? '', heldIds: heldIds[index], family, group })
  })

  const content = contentDraft && compileContent(contentDraft, naming, compilation.content)
  const compiled = refusingTooDeep(() =>
    assembleEdition({
      source,
      facts: {
        ...facts,
        title: settings.title ?? facts.title,
        warnings: facts.warnings.slice(0, MAX_WARNINGS),
        ...(content && { content }),
      },
      tools,
      definitions,
      families: Object.fromEntries(families),
      groupDescriptions: describeGroups(placements, tagDescriptions),
      retired: retireTools([...incumbents, ...retired], new Set(names)),
    }),
  )
  return content?.hasResources ? { ...compiled, resources: contentDraft?.resources } : compiled
}

/** A group has the description of the tag that it is named after, or else of the one tag that all its tools have. */
function describeGroups(
  placements: readonly Placement[],
  tagDescriptions: Map<string, string>,
): Record<string, string> {
  const described = [...groupBy(placements, ({ group }) => group)].map(([group, members]) => {
    const tags = [...new Set(members.map(({ groupTag }) => groupTag))]
    const tag = tags.length === 1 ? tags[0] : tags.find((each) => identifier(each) === group)
    return [group, (tag && tagDescriptions.get(tag)) || ''] as const
  })
  return Object.fromEntries(described.filter(([, description]) => description))
}

/** Renders each tool's listing, and gives the edition its id. */
export function assembleEdition(parts: EditionParts): CompiledSource {
  const { source, facts, definitions, families, groupDescriptions, retired } = parts
  const schemas = new SchemaSet(definitions)
  const listedSchema = schemaLister(schemas)
  const details: CompiledSource['details'] = []
  const toIndex: ToolToIndex[] = []
  const shared = new SharedArguments()

  const tools = parts.tools.map((tool): Tool => {
    const { name, heldIds, family, group } = tool
    const { original, method, path, summary, description, annotations, meta, deprecated } = tool
    const all = signatureOf(tool.operation, schemas).arguments
    const inputSchema = listedSchema(all)
    shared.add(inputSchema)
    const listing = stringifyExact({
      name,
      title: tool.title,
      description,
      inputSchema,
      annotations,
      icons: tool.icons,
      _meta: meta,
    } satisfies Listing)
    const operation = stringifyExact(tool.operation)
    details.push({ name, listing, operation })
    const readOnly = annotations.readOnlyHint === true
    const harmless = !readOnly && annotations.destructiveHint === false
    const bytes = Buffer.byteLength(listing)
    const hash = digest([listing, operation, original, family, group].join(), 12)
    const record: Tool = {
      name,
      source,
      original,
      method,
      path,
      ...(heldIds && { heldIds }),
      family,
      group,
      summary,
      readOnly,
      ...(harmless && { harmless }),
      deprecated,
      bytes,
      hash,
    }
    toIndex.push({ record, description, inputSchema, operation: tool.operation, all, schemas })
    return record
  })

  const edition: Edition = {
    ...facts,
    tools: tools.sort(byName),
    families,
    groupDescriptions,
    sharedArguments: shared.names(),
    retired,
  }
  const definitionsText = stringifyExact(definitions)
  const hash = createHash('sha256').update(JSON.stringify(edition)).update(definitionsText)
  // Two sources without tools must not share an edition, since each has its own resources.
  const id = hash.update(facts.content ? source : '').digest('hex')
  const segments = (): NamedSegment[] => indexEdition(toIndex)
  return { id: id.slice(0, 24), edition, definitions: definitionsText, details, segments }
}
