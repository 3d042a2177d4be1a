/**
 * Who gets a server's instructions, prompts and resources. A resource can hold whatever a tool can read, and so can a
 * prompt. So these are served only where no tool that may read is limited, or they would be a way around that limit.
 */

import {
  type CallerRules,
  type Catalog,
  digest,
  getOwn,
  hasTools,
  includesTool,
  type Source,
  stringifyExact,
  type Tool,
} from '@toolprism/catalog'
import type { Selection } from './selection.ts'
import { standInFor } from './whole-source.ts'

type Plan = { selection: Selection; rules: CallerRules }

/** For the callers who have the same selection and the same rules. */
export class ContentAccess {
  private readonly served = new Map<Source, boolean>()
  private readonly terms = new Map<string, string>()
  private readonly derived = new Map<(access: ContentAccess) => unknown, unknown>()

  private constructor(
    readonly selection: Selection,
    private readonly rules: CallerRules,
  ) {}

  static of({ selection, rules }: Plan): ContentAccess {
    const byRules = selection.derive(noAccessYet)
    const access = byRules.get(rules) ?? new ContentAccess(selection, rules)
    byRules.set(rules, access)
    return access
  }

  /** Instructions speak of all of a server's tools. Without tools, they speak of its prompts and resources. */
  hasInstructionsOf(source: Source): boolean {
    return hasTools(source) ? this.selection.hasWhole(source) : this.serves(source)
  }

  /** Whether the caller may list and read the source's prompts and resources. */
  serves(source: Source): boolean {
    const isServed = this.served.get(source) ?? this.isUnlimited(source)
    this.served.set(source, isServed)
    return isServed
  }

  /** Changes when the caller's rules for the tool do, or its fixed arguments. A link holds only under the terms that it was given on. */
  termsOf(tool: Tool): string {
    let terms = this.terms.get(tool.name)
    if (!terms) {
      const { catalog } = this.selection
      const fixed = [
        catalog.sourceOf(tool).settings.arguments,
        getOwn(catalog.manifest.tools, tool.name)?.arguments,
      ]
      terms = digest(stringifyExact([this.rules.termsOf(tool), fixed]), 24)
      this.terms.set(tool.name, terms)
    }
    return terms
  }

  /** The served sources that have more than tools, by name. */
  get sources(): readonly Source[] {
    return this.derive(servedSources)
  }

  /** A value that depends on nothing but this access, computed once. */
  derive<T>(compute: (access: ContentAccess) => T): T {
    if (!this.derived.has(compute)) this.derived.set(compute, compute(this))
    return this.derived.get(compute) as T
  }

  private isUnlimited(source: Source): boolean {
    const { selection, rules } = this
    const { catalog } = selection
    if (source.edition.kind !== 'mcp' || !selection.hasWhole(source) || whyNotServed(catalog, source))
      return false
    return ![standInFor(source), ...readersOf(catalog, source)].some((tool) => rules.mayLimit(tool))
  }
}

function noAccessYet(): WeakMap<CallerRules, ContentAccess> {
  return new WeakMap()
}

function servedSources(access: ContentAccess): Source[] {
  const { sources } = access.selection.catalog
  return [...sources.values()].filter((source) => source.edition.content && access.serves(source))
}

/** What the owner has set that keeps a source's prompts and resources from everyone. Undefined if nothing does. */
export function whyNotServed(catalog: Catalog, source: Source): string | undefined {
  if (Object.keys(source.settings.arguments ?? {}).length > 0) return 'it has fixed arguments'
  for (const { name } of readersOf(catalog, source)) {
    if (!catalog.tool(name)) return `${name} is excluded or disabled, and it may read the same data`
    if (getOwn(catalog.manifest.tools, name)?.arguments)
      return `${name} has fixed arguments, and it may read the same data`
  }
  return undefined
}

/** All of a source's tools, hidden or not, but those that the server or the owner marks as writes. */
function readersOf({ manifest }: Catalog, { edition, settings }: Source): Tool[] {
  const writes = new Set(edition.content?.writes)
  return edition.tools.filter((tool) => {
    const mark = getOwn(manifest.tools, tool.name)?.mark
    if (mark) return mark === 'read-only'
    return (
      !writes.has(tool.original) || settings.readOnlyTools?.some((pattern) => includesTool(pattern, tool))
    )
  })
}
