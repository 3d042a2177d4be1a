import { randomUUID } from 'node:crypto'
import type { Catalog } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { LRUCache } from 'lru-cache'
import type { McpConnections } from './connections.ts'
import { isServer } from './server-target.ts'

const MAX_GENERATIONS = 10_000

/** A refresh stores a new generation for its source. Each replica restarts the server once for each that it sees. */
export class Restarts {
  /** The stored generations are looked up all the time, so only those that were replaced long ago are dropped. */
  private readonly seen = new LRUCache<string, true>({ max: MAX_GENERATIONS })

  constructor(
    private readonly states: Store['sourceStates'],
    private readonly connections: McpConnections,
  ) {}

  /** Call it before `catalog` is served, so that no new tool is called on an old process. */
  async follow({ sources }: Catalog): Promise<void> {
    if (![...sources.values()].some(({ location }) => isServer(location))) return
    for (const [source, generation] of await this.states.generations()) {
      if (this.seen.get(`${source} ${generation}`)) continue
      this.seen.set(`${source} ${generation}`, true)
      this.connections.restart(source)
    }
  }

  /** Restarts the server of this replica now. The others follow once the generation that this returns is stored. */
  restartHere(source: string): string {
    const generation = randomUUID()
    this.seen.set(`${source} ${generation}`, true)
    this.connections.restart(source)
    return generation
  }
}
