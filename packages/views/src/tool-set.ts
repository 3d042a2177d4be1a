import type { Catalog, Scope, Tool } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'
import { permits } from './scope.ts'

/** For each revision: about 2,500 scopes of a catalog with 50,000 tools. */
const CACHE_BYTES = 16 * 2 ** 20
const cached = new WeakMap<Catalog, Record<'withPatterns' | 'plain', LRUCache<string, ToolSet>>>()

/** Some tools of a revision, as one bit for each. It is small enough to keep for every key and saved view. */
export class ToolSet {
  private constructor(private readonly words: Uint32Array) {}

  static where({ tools }: Catalog, test: (tool: Tool) => boolean): ToolSet {
    const words = new Uint32Array(Math.ceil(tools.length / 32))
    let index = 0
    for (const tool of tools) {
      if (test(tool)) words[index >>> 5] = (words[index >>> 5] ?? 0) | (1 << (index & 31))
      index++
    }
    return new ToolSet(words)
  }

  /** Scopes with patterns cost more to match, and are kept apart: a caller's `?family=` cannot push them out. */
  static of(catalog: Catalog, scope: Scope): ToolSet {
    const caches = cached.get(catalog) ?? { withPatterns: newCache(), plain: newCache() }
    cached.set(catalog, caches)
    const cache = scope.include?.length || scope.exclude?.length ? caches.withPatterns : caches.plain
    const key = JSON.stringify(scope)
    let set = cache.get(key)
    if (!set) {
      set = ToolSet.where(catalog, permits(scope, catalog.families))
      cache.set(key, set)
    }
    return set
  }

  get byteLength(): number {
    return this.words.byteLength
  }

  get isEmpty(): boolean {
    return this.words.every((word) => word === 0)
  }

  /** `index` is a position in the catalog's tools. */
  has(index: number): boolean {
    return (((this.words[index >>> 5] ?? 0) >>> (index & 31)) & 1) === 1
  }

  and(other: ToolSet): ToolSet {
    return new ToolSet(this.words.map((word, at) => word & (other.words[at] ?? 0)))
  }

  contains(other: ToolSet): boolean {
    return other.words.every((word, at) => (word & ~(this.words[at] ?? 0)) === 0)
  }
}

function newCache(): LRUCache<string, ToolSet> {
  return new LRUCache({
    maxSize: CACHE_BYTES,
    sizeCalculation: (set, key) => set.byteLength + key.length + 200,
  })
}
