import {
  byName,
  type Catalog,
  didYouMean,
  digest,
  getOwn,
  groupBy,
  indexAfter,
  listingOverride,
  type Scope,
  shorten,
  type Tool,
  ToolprismError,
} from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'
import { scopeOfNames } from './scope.ts'
import { ToolSet } from './tool-set.ts'

/** Bounds what all cached selections of a revision refer to. One that was dropped is made again from its `ToolSet`s. */
const MAX_REFERENCES = 2_000_000
/** A family's tallies take about as much memory as this many references. */
const REFERENCES_PER_FAMILY = 40
const HASH_DIGITS = 12
const HASH_RANGE = 16 ** HASH_DIGITS
const cached = new WeakMap<Catalog, LRUCache<string, Selection>>()

export interface Tally {
  name: string
  tools: number
  bytes: number
}

export interface FamilyTally extends Tally {
  groups: Tally[]
}

/** The tools of one revision that some scopes permit. Whatever a caller sees is derived from one of these. */
export class Selection {
  readonly tools: readonly Tool[]
  /** The same tools, for comparing with others. */
  readonly set: ToolSet
  readonly bytes: number
  /** Whether a scope forbids writes. That holds also after the next import, unlike what the tools are now. */
  readonly isReadOnly: boolean
  private readonly derived = new Map<(selection: Selection) => unknown, unknown>()

  private constructor(
    readonly catalog: Catalog,
    private readonly scopes: readonly Scope[],
    /** The same for equal scopes. */
    readonly id: string,
  ) {
    const [first, ...others] = scopes.map((scope) => ToolSet.of(catalog, scope))
    const set = others.reduce((both, other) => both.and(other), first ?? ToolSet.of(catalog, {}))
    this.set = set
    this.tools = first ? catalog.tools.filter((_, index) => set.has(index)) : catalog.tools
    this.bytes = bytesOf(this.tools)
    this.isReadOnly = scopes.some((scope) => scope.readOnly)
  }

  static of(catalog: Catalog, given: readonly Scope[]): Selection {
    const scopes = given.filter(restricts)
    const id = JSON.stringify(scopes)
    let cache = cached.get(catalog)
    if (!cache) {
      const sizeCalculation = ({ tools, id, set }: Selection): number =>
        tools.length +
        Math.min(tools.length, catalog.families.size) * REFERENCES_PER_FAMILY +
        id.length +
        Math.ceil(set.byteLength / 8) +
        1000
      cache = new LRUCache({ maxSize: MAX_REFERENCES, sizeCalculation })
      cached.set(catalog, cache)
    }
    let selection = cache.get(id)
    if (!selection) {
      selection = new Selection(catalog, scopes, id)
      cache.set(id, selection)
    }
    return selection
  }

  narrowedTo(scope: Scope): Selection {
    return restricts(scope) ? Selection.of(this.catalog, [...this.scopes, scope]) : this
  }

  /** The selection that this one was narrowed from. */
  get wider(): Selection | undefined {
    return this.scopes.length > 0 ? Selection.of(this.catalog, this.scopes.slice(0, -1)) : undefined
  }

  /** Only these families or `family/group`. With no names it is everything. Throws for a name that has no tool here. */
  narrowedToNames(names: readonly string[]): Selection {
    this.requireNames(names)
    return this.narrowedTo(scopeOfNames(names))
  }

  /** Undefined alike for a tool that is out of scope and for one that does not exist. */
  tool(name: string): Tool | undefined {
    const tool = this.tools[indexAfter(this.tools, name) - 1]
    return tool?.name === name ? tool : undefined
  }

  /** A value that depends on nothing but this selection, computed once. */
  derive<T>(compute: (selection: Selection) => T): T {
    if (!this.derived.has(compute)) this.derived.set(compute, compute(this))
    return this.derived.get(compute) as T
  }

  /** By name, in order. */
  get families(): ReadonlyMap<string, FamilyTally> {
    return this.derive(tallyFamilies)
  }

  /** Differs between two revisions exactly when the listed tools do. */
  get fingerprint(): string {
    return this.derive(fingerprintOf)
  }

  /** A message for each family, or `family/group`, that has no tool here. */
  unknownNames(names: readonly string[]): string[] {
    return names.flatMap((name) => this.problemWith(name) ?? [])
  }

  requireNames(names: readonly string[]): void {
    for (const name of names) {
      const problem = this.problemWith(name)
      if (problem) throw new ToolprismError('not_found', problem)
    }
  }

  private problemWith(name: string): string | undefined {
    const [familyName = '', group] = name.split(/\/(.*)/)
    const family = this.families.get(familyName)
    if (!family)
      return `There is no family "${shorten(familyName, 80)}".${hint(familyName, [...this.families.keys()])}`
    if (group === undefined || family.groups.some((each) => each.name === group)) return undefined
    const groups = family.groups.map((each) => each.name)
    return `The family ${familyName} has no group "${shorten(group, 80)}".${hint(group, groups)}`
  }
}

function hint(typed: string, known: string[]): string {
  return (
    didYouMean(typed, known) ||
    (known.length > 0 ? ` There are: ${shorten(known.slice(0, 40).join(', '), 300)}` : '')
  )
}

function restricts(scope: Scope): boolean {
  return Object.values(scope).some((value) => (Array.isArray(value) ? value.length > 0 : value === true))
}

/** A family that the last scope left whole shares its tally with the wider selection. */
function tallyFamilies({ tools, wider }: Selection): Map<string, FamilyTally> {
  const families = [...groupBy(tools, (tool) => tool.family)].map(([name, ofFamily]) => {
    const whole = wider?.families.get(name)
    return whole?.tools === ofFamily.length ? whole : tallyFamily(name, ofFamily)
  })
  return new Map(families.sort(byName).map((family) => [family.name, family]))
}

function tallyFamily(name: string, tools: readonly Tool[]): FamilyTally {
  const groups = [...groupBy(tools, (tool) => tool.group)].map(([group, ofGroup]) => tally(group, ofGroup))
  return { ...tally(name, tools), groups: groups.sort(byName) }
}

function tally(name: string, tools: readonly Tool[]): Tally {
  return { name, tools: tools.length, bytes: bytesOf(tools) }
}

/** In a list, with a comma for each. */
function bytesOf(tools: readonly Tool[]): number {
  let bytes = 0
  for (const tool of tools) bytes += tool.bytes + 1
  return bytes
}

/** The sum of its tools' hashes, so that each tool is hashed once for a revision, and not for each selection. */
function fingerprintOf({ catalog, set, tools }: Selection): string {
  const hashes = Selection.of(catalog, []).derive(listingHashes)
  let sum = 0
  for (let index = 0; index < hashes.length; index++) {
    if (set.has(index)) sum += hashes[index] ?? 0
    if (sum >= HASH_RANGE) sum -= HASH_RANGE
  }
  return `${tools.length} ${sum}`
}

function listingHashes({ tools, catalog }: Selection): Float64Array {
  return Float64Array.from(tools, ({ name, hash }) => {
    const override = listingOverride(getOwn(catalog.manifest.tools, name))
    return Number.parseInt(override ? digest(hash + override, HASH_DIGITS) : hash.slice(0, HASH_DIGITS), 16)
  })
}
