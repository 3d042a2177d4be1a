import { randomUUID } from 'node:crypto'
import { type CatalogSearch, type Clock, groupBy, lessonWords } from '@toolprism/catalog'
import type { SearchRecord, Store } from '@toolprism/catalog/store'

/** How long after a search a call still counts as its result. */
const WINDOW_MS = 600_000
/** Time for a search on another replica to reach the store. */
const LAG_MS = 400
const RECENT_SEARCHES = 50
const MAX_WAITING = 20_000

interface Success {
  principalId: string
  tool: string
  at: number
}

/** Turns "searched, then called one of the results" into lessons. Both go through the store, for replicas. */
export class Learner {
  private readonly searches: SearchRecord[] = []
  private readonly successes: Success[] = []
  private loaded = ''

  constructor(
    private readonly learning: Store['learning'],
    private readonly search: CatalogSearch,
    private readonly clock: Clock,
  ) {}

  searched(principalId: string, query: string, results: string[]): void {
    const words = lessonWords(query).join(' ')
    if (words && this.searches.length < MAX_WAITING)
      this.searches.push({ id: randomUUID(), at: this.clock.now(), principalId, words, results })
  }

  succeeded(success: Success): void {
    if (this.successes.length < MAX_WAITING) this.successes.push(success)
  }

  /** What cannot be written stays for the next time. */
  async flush(isLast: boolean): Promise<void> {
    const searches = [...this.searches]
    await this.learning.addSearches(searches)
    this.searches.splice(0, searches.length)

    const lastReady = this.successes.findLastIndex(
      ({ at }) => isLast || Math.abs(this.clock.now() - at) >= LAG_MS,
    )
    const ready = this.successes.slice(0, lastReady + 1)
    for (const [principalId, successes] of groupBy(ready, (success) => success.principalId)) {
      const latestByTool = new Map(successes.map(({ tool, at }) => [tool, at]))
      await this.learnFrom(principalId, latestByTool)
    }
    this.successes.splice(0, ready.length)
  }

  /** Gives the index the lessons of all replicas, if they have changed. */
  async load(): Promise<void> {
    const stamp = await this.learning.stamp()
    if (stamp === this.loaded) return
    const lessons = await this.learning.lessons()
    this.search.setLessons(
      lessons.map(({ tool, principalId, words }) => ({ tool, key: principalId, words: words.split(' ') })),
    )
    this.loaded = stamp
  }

  private async learnFrom(principalId: string, calls: Map<string, number>): Promise<void> {
    let open = await this.learning.openSearches(this.clock.now() - WINDOW_MS, RECENT_SEARCHES, principalId)
    for (const [tool, at] of calls) {
      const answered = open.filter((search) => search.at <= at && search.results.includes(tool))
      if (!answered[0]) continue
      open = open.filter((search) => !answered.includes(search))
      await this.learning.learnFrom(answered[0], tool)
      await this.learning.closeSearches(
        answered.map((search) => search.id),
        tool,
      )
    }
  }
}
