import { type Catalog, digest, getOwn, groupBy, listingOverride, type Tool } from '@toolprism/catalog'

const HASH_DIGITS = 12
export const HASH_RANGE = 16 ** HASH_DIGITS

const known = new WeakMap<Catalog['tools'], ToolColumns>()

/**
 * What every selection needs of a revision's tools, by their positions. A pass over one of these arrays is many
 * times faster than a pass over the tools, which lie scattered in memory.
 */
export class ToolColumns {
  /** In a list, with a comma for each. */
  readonly bytes: Uint32Array
  /** The positions of each family's tools. The families are in the order of their names. */
  readonly families: ReadonlyMap<string, readonly number[]>
  private hashes: Float64Array | undefined
  private bySource: ReadonlyMap<string, readonly number[]> | undefined

  private constructor(private readonly catalog: Catalog) {
    const families = new Map<string, number[]>()
    this.bytes = new Uint32Array(catalog.tools.length)
    catalog.tools.forEach(({ family, bytes }, position) => {
      this.bytes[position] = bytes + 1
      const positions = families.get(family)
      if (positions) positions.push(position)
      else families.set(family, [position])
    })
    this.families = new Map([...families].sort(([a], [b]) => (a < b ? -1 : 1)))
  }

  static of(catalog: Catalog): ToolColumns {
    const columns = known.get(catalog.tools) ?? new ToolColumns(catalog)
    known.set(catalog.tools, columns)
    return columns
  }

  positionsOf(source: string): readonly number[] {
    const { tools } = this.catalog
    this.bySource ??= groupBy(tools.keys(), (position) => tools[position]?.source ?? '')
    return this.bySource.get(source) ?? []
  }

  /** Each differs between two revisions when the tool's listing does, apart from its source's presets. */
  get listingHashes(): Float64Array {
    this.hashes ??= new Float64Array(this.catalog.tools.map((tool) => this.listingHash(tool)))
    return this.hashes
  }

  private listingHash({ name, hash }: Tool): number {
    const override = listingOverride(getOwn(this.catalog.manifest.tools, name))
    return Number.parseInt(override ? digest(hash + override, HASH_DIGITS) : hash.slice(0, HASH_DIGITS), 16)
  }
}
