import { type MemberPath, PARSE_STEP_LENGTH, parseInSteps } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'

const SLICE_MS = 10
/** Timers are no finer than this. */
const MIN_REST_MS = 2

interface Account {
  spentMs: number
  /** Only while the caller rests. */
  waiting: (() => void)[] | undefined
  lastParse: Promise<void>
}

/**
 * Shares the serving thread between callers. After a slice of its short steps, a caller rests while other requests
 * are served, and for as long again as it went over. So many short steps never add up to a long stall.
 */
export class ServingThread {
  private readonly accounts = new LRUCache<string, Account>({ max: 10_000 })

  /** Runs the step at once, unless the caller rests. */
  async run<T>(callerId: string, step: () => T): Promise<T> {
    const account = this.accountOf(callerId)
    const { waiting } = account
    if (!waiting) return this.measured(account, step)
    return new Promise((resolve, reject) => {
      waiting.push(() => {
        try {
          resolve(this.measured(account, step))
        } catch (error) {
          reject(error)
        }
      })
    })
  }

  /** Parses JSON in such steps. A caller's long texts are parsed one after another, which bounds their memory. */
  parse(callerId: string, text: string, exactParts: readonly MemberPath[]): Promise<unknown> {
    const steps = parseInSteps(text, exactParts)
    const parseAll = async (): Promise<unknown> => {
      for (;;) {
        const { done, value } = await this.run(callerId, () => steps.next())
        if (done) return value
      }
    }
    if (text.length <= PARSE_STEP_LENGTH) return parseAll()
    const account = this.accountOf(callerId)
    const parsed = account.lastParse.then(parseAll)
    const forget = (): void => {}
    account.lastParse = parsed.then(forget, forget)
    return parsed
  }

  /** Waits for a turn for a step that cannot be measured here, such as a query, and counts its usual time. */
  turnFor(callerId: string, usualMs: number): Promise<void> {
    return this.run(callerId, () => {
      this.accountOf(callerId).spentMs += usualMs
    })
  }

  private accountOf(callerId: string): Account {
    let account = this.accounts.get(callerId)
    if (!account) {
      account = { spentMs: 0, waiting: undefined, lastParse: Promise.resolve() }
      this.accounts.set(callerId, account)
    }
    return account
  }

  private measured<T>(account: Account, step: () => T): T {
    const startedAt = performance.now()
    try {
      return step()
    } finally {
      account.spentMs += performance.now() - startedAt
      if (account.spentMs >= SLICE_MS) this.rest(account)
    }
  }

  private rest(account: Account): void {
    account.waiting ??= []
    const overMs = account.spentMs - SLICE_MS
    if (overMs < MIN_REST_MS) setImmediate(() => this.resume(account))
    else setTimeout(() => this.resume(account), overMs)
  }

  private resume(account: Account): void {
    account.spentMs = 0
    while (account.spentMs < SLICE_MS) {
      const next = account.waiting?.shift()
      if (!next) {
        account.waiting = undefined
        return
      }
      next()
    }
  }
}
