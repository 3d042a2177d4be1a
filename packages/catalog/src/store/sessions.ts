import { and, desc, eq, gt, inArray, lt, lte } from 'drizzle-orm'
import type { DatabaseConnection } from './connection.ts'

const IDLE_LIFE_MS = 24 * 3_600_000
const MAX_PER_KEY = 1000
const MAX_TOOLS = 200
const ENDED = -1

/** What a progressive session has found. */
export interface SessionTools {
  tools: string[]
  /** Goes up with each change of the list. */
  version: number
  /** The last version that the client has listed. */
  listed: number
}

export class SessionStore {
  constructor(private readonly connection: DatabaseConnection) {}

  async found(id: string): Promise<SessionTools> {
    const { db, tables } = this.connection
    const { sessions } = tables
    const [row] = await db
      .select()
      .from(sessions)
      .where(and(eq(sessions.id, id), gt(sessions.expiresAt, this.connection.clock.now())))
    return { tools: row ? JSON.parse(row.tools) : [], version: row?.version ?? 0, listed: row?.listed ?? 0 }
  }

  /** The list's new version, or undefined if it had all the tools. When full, the oldest give way. */
  async add(id: string, principalId: string, names: readonly string[]): Promise<number | undefined> {
    const { db, tables } = this.connection
    const { sessions } = tables
    for (;;) {
      const before = await this.found(id)
      if (before.version === ENDED || names.every((name) => before.tools.includes(name))) return undefined
      if (before.version === 0) await this.makeRoom(principalId)
      const kept = before.tools.filter((name) => !names.includes(name))
      const change = {
        tools: JSON.stringify([...kept, ...names].slice(-MAX_TOOLS)),
        version: before.version + 1,
        expiresAt: this.connection.clock.now() + IDLE_LIFE_MS,
      }
      const written = await db
        .insert(sessions)
        .values({ id, principalId, listed: 0, ...change })
        .onConflictDoUpdate({
          target: sessions.id,
          set: change,
          setWhere: eq(sessions.version, before.version),
        })
        .returning({ id: sessions.id })
      if (written.length > 0) return change.version
    }
  }

  async markListed(id: string, version: number): Promise<void> {
    const { db, tables } = this.connection
    const { sessions } = tables
    await db
      .update(sessions)
      .set({ listed: version, expiresAt: this.connection.clock.now() + IDLE_LIFE_MS })
      .where(and(eq(sessions.id, id), lt(sessions.listed, version)))
  }

  /** An ended session stays as a mark, so that every replica refuses its id. */
  async end(id: string, principalId: string): Promise<void> {
    const { db, tables } = this.connection
    const ended = {
      tools: '[]',
      version: ENDED,
      listed: 0,
      expiresAt: this.connection.clock.now() + IDLE_LIFE_MS,
    }
    await this.makeRoom(principalId)
    await db
      .insert(tables.sessions)
      .values({ id, principalId, ...ended })
      .onConflictDoUpdate({ target: tables.sessions.id, set: ended })
  }

  async hasEnded(id: string): Promise<boolean> {
    return (await this.found(id)).version === ENDED
  }

  async prune(): Promise<void> {
    const { db, tables } = this.connection
    await db.delete(tables.sessions).where(lte(tables.sessions.expiresAt, this.connection.clock.now()))
  }

  private async makeRoom(principalId: string): Promise<void> {
    const { db, tables } = this.connection
    const { sessions } = tables
    await this.prune()
    const oldest = db
      .select({ id: sessions.id })
      .from(sessions)
      .where(eq(sessions.principalId, principalId))
      .orderBy(desc(sessions.expiresAt))
      .limit(MAX_PER_KEY)
      .offset(MAX_PER_KEY - 1)
    await db.delete(sessions).where(inArray(sessions.id, oldest))
  }
}
