import { and, desc, eq, gt, inArray, lt, lte, ne } from 'drizzle-orm'
import { inBatches } from '../model/pace.ts'
import type { DatabaseConnection } from './connection.ts'

const IDLE_LIFE_MS = 24 * 3_600_000
const MAX_PER_KEY = 1000
const MAX_TOOLS = 200
const MAX_ENDED_PER_KEY = 10_000
const IDS_PER_QUERY = 1000

/** What a session's id says about it. */
export interface SessionIdentity {
  id: string
  principalId: string
  startedAt: number
}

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
      if (names.every((name) => before.tools.includes(name))) return undefined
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

  /** An ended session leaves a mark, so that every replica refuses its id for good. */
  async end({ id, principalId, startedAt }: SessionIdentity, maxMarks = MAX_ENDED_PER_KEY): Promise<void> {
    const { db, tables } = this.connection
    await db.insert(tables.endedSessions).values({ id, principalId, startedAt }).onConflictDoNothing()
    await db.delete(tables.sessions).where(eq(tables.sessions.id, id))
    await this.mergeOldMarks(principalId, maxMarks)
  }

  async hasEnded(session: SessionIdentity): Promise<boolean> {
    return (await this.endedAmong([session])).length > 0
  }

  async endedAmong(sessions: readonly SessionIdentity[]): Promise<SessionIdentity[]> {
    const { db, tables } = this.connection
    const { endedSessions } = tables
    const ids = new Set(sessions.flatMap(({ id, principalId }) => [id, mergedMarkId(principalId)]))
    const marks = new Map<string, number>()
    for (const batch of inBatches([...ids], IDS_PER_QUERY)) {
      const rows = await db.select().from(endedSessions).where(inArray(endedSessions.id, batch))
      for (const { id, startedAt } of rows) marks.set(id, startedAt)
    }
    return sessions.filter(
      ({ id, principalId, startedAt }) =>
        marks.has(id) || startedAt <= (marks.get(mergedMarkId(principalId)) ?? -1),
    )
  }

  async prune(): Promise<void> {
    const { db, tables, clock } = this.connection
    await db.delete(tables.sessions).where(lte(tables.sessions.expiresAt, clock.now()))
  }

  /** Bounds a key's marks. The oldest become one, which ends every session of that key that is as old as they are. */
  private async mergeOldMarks(principalId: string, maxMarks: number): Promise<void> {
    const { db, tables } = this.connection
    const { endedSessions } = tables
    const id = mergedMarkId(principalId)
    const isSingleMark = and(eq(endedSessions.principalId, principalId), ne(endedSessions.id, id))
    const [surplus] = await db
      .select()
      .from(endedSessions)
      .where(isSingleMark)
      .orderBy(desc(endedSessions.startedAt))
      .limit(1)
      .offset(maxMarks)
    if (!surplus) return
    const { startedAt } = surplus
    await db
      .insert(endedSessions)
      .values({ id, principalId, startedAt })
      .onConflictDoUpdate({
        target: endedSessions.id,
        set: { startedAt },
        setWhere: lt(endedSessions.startedAt, startedAt),
      })
    await db.delete(endedSessions).where(and(isSingleMark, lte(endedSessions.startedAt, startedAt)))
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

function mergedMarkId(principalId: string): string {
  return `ended ${principalId}`
}
