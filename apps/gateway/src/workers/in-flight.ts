/** A map for work that is in progress, whose entries are added and deleted thousands of times a second. */

/** After this many deletions, or as many as there are entries, the table is copied. */
const MIN_DELETIONS_PER_COPY = 64

/**
 * When V8 resizes a `Map`, the old table keeps its entries and points to the new table. Once one of these tables is in the
 * old generation, that chain keeps every finished call in memory until a full garbage collection. That can be a fifth of
 * an MCP call's CPU. A copy of the map has no link to earlier tables, so this class makes one regularly.
 */
export class InFlight<Key, Value> {
  private map = new Map<Key, Value>()
  private deletions = 0

  get(key: Key): Value | undefined {
    return this.map.get(key)
  }

  set(key: Key, value: Value): void {
    this.map.set(key, value)
  }

  delete(key: Key): void {
    if (!this.map.delete(key)) return
    if (++this.deletions < Math.max(MIN_DELETIONS_PER_COPY, this.map.size)) return
    this.map = new Map(this.map)
    this.deletions = 0
  }

  clear(): void {
    this.map = new Map()
  }

  /** In the order of adding. It is a copy, so the map may change during a loop. */
  values(): Value[] {
    return [...this.map.values()]
  }
}
