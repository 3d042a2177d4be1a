import { setImmediate as nextTurn } from 'node:timers/promises'
import { type MemberPath, PARSE_STEP_LENGTH, parseInSteps, type Turn, TurnQueue } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'

const SLICE_MS = 5

interface Account {
  turns: TurnQueue
  /** By steps that ran without waiting for a turn. */
  spentMs: number
  waitingSteps: number
  lastParse: Promise<void>
  lastRead: Promise<void>
}

/** Shares the serving thread between callers, so that one caller's many short steps never add up to a long stall. */
export class ServingThread {
  private readonly accounts = new LRUCache<string, Account>({
    max: 10_000,
    memoMethod: () => ({
      turns: new TurnQueue(),
      spentMs: 0,
      waitingSteps: 0,
      lastParse: Promise.resolve(),
      lastRead: Promise.resolve(),
    }),
  })

  /** Await this before a step. It lasts until the next wait for I/O or a timer. */
  turnFor(callerId: string): Promise<void> {
    return this.accounts.memo(callerId).turns.wait()
  }

  /** For work of many steps. */
  turnsOf(callerId: string): Turn {
    return () => this.turnFor(callerId)
  }

  /**
   * Await this before reading more from a socket. The reading happens outside any step, so its time cannot be counted.
   * Instead, only one of a caller's waiting sockets goes on in each turn of the event loop.
   */
  turnToRead(callerId: string): Promise<void> {
    const account = this.accounts.memo(callerId)
    account.lastRead = account.lastRead.then(() => nextTurn())
    return account.lastRead
  }

  /** For a step that is mostly too short to be worth a turn. It waits for one only when such steps have filled a slice. */
  async run<T>(callerId: string, step: () => T): Promise<T> {
    const account = this.accounts.memo(callerId)
    if (account.spentMs >= SLICE_MS) {
      account.waitingSteps++
      await account.turns.wait()
      if (--account.waitingSteps === 0) account.spentMs = 0
    }
    const startedAt = performance.now()
    try {
      return step()
    } finally {
      account.spentMs += performance.now() - startedAt
    }
  }

  /** Parses JSON in such steps. A caller's long texts are parsed one after another, which bounds their memory. */
  parse(callerId: string, text: string, exactParts: readonly MemberPath[]): Promise<unknown> {
    const steps = parseInSteps(text, exactParts)
    if (text.length <= PARSE_STEP_LENGTH) return this.run(callerId, () => steps.next().value)
    const parseAll = async (): Promise<unknown> => {
      for (;;) {
        const { done, value } = await this.run(callerId, () => steps.next())
        if (done) return value
      }
    }
    const account = this.accounts.memo(callerId)
    const parsed = account.lastParse.then(parseAll)
    const forget = (): void => {}
    account.lastParse = parsed.then(forget, forget)
    return parsed
  }
}
