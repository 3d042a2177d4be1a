import { and, desc, eq, gt, inArray, lt, lte, ne, or } from 'drizzle-orm'
import type { DatabaseConnection } from './connection.ts'

const IDLE_LIFE_MS = 24 * 3_600_000
const MAX_PER_KEY = 1000
const MAX_TOOLS = 200
const MAX_ENDED_PER_KEY = 10_000
/** The version of a row that marks an ended session. It does not expire, and `expiresAt` holds the session's start. */
const ENDED = -1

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
      .where(
        and(
          eq(sessions.id, id),
          or(eq(sessions.version, ENDED), gt(sessions.expiresAt, this.connection.clock.now())),
        ),
      )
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
      .where(and(eq(sessions.id, id), ne(sessions.version, ENDED), lt(sessions.listed, version)))
  }

  /** An ended session stays as a mark, so that every replica refuses its id for good. */
  async end({ id, principalId, startedAt }: SessionIdentity, maxMarks = MAX_ENDED_PER_KEY): Promise<void> {
    const { db, tables } = this.connection
    const mark = endMark(startedAt)
    await db
      .insert(tables.sessions)
      .values({ id, principalId, ...mark })
      .onConflictDoUpdate({ target: tables.sessions.id, set: mark })
    await this.mergeOldMarks(principalId, maxMarks)
  }

  async hasEnded({ id, principalId, startedAt }: SessionIdentity): Promise<boolean> {
    const { db, tables } = this.connection
    const { sessions } = tables
    const marks = await db
      .select({ id: sessions.id, startedAt: sessions.expiresAt })
      .from(sessions)
      .where(and(inArray(sessions.id, [id, mergedMarkId(principalId)]), eq(sessions.version, ENDED)))
    return marks.some((mark) => mark.id === id || startedAt <= mark.startedAt)
  }

  async prune(): Promise<void> {
    const { db, tables, clock } = this.connection
    const { sessions } = tables
    await db.delete(sessions).where(and(ne(sessions.version, ENDED), lte(sessions.expiresAt, clock.now())))
  }

  /** Bounds a key's marks. The oldest become one, which ends every session of that key that is as old as they are. */
  private async mergeOldMarks(principalId: string, maxMarks: number): Promise<void> {
    const { db, tables } = this.connection
    const { sessions } = tables
    const id = mergedMarkId(principalId)
    const isSingleMark = and(
      eq(sessions.principalId, principalId),
      eq(sessions.version, ENDED),
      ne(sessions.id, id),
    )
    const [surplus] = await db
      .select({ startedAt: sessions.expiresAt })
      .from(sessions)
      .where(isSingleMark)
      .orderBy(desc(sessions.expiresAt))
      .limit(1)
      .offset(maxMarks)
    if (!surplus) return
    const mark = endMark(surplus.startedAt)
    await db
      .insert(sessions)
      .values({ id, principalId, ...mark })
      .onConflictDoUpdate({
        target: sessions.id,
        set: mark,
        setWhere: lt(sessions.expiresAt, surplus.startedAt),
      })
    await db.delete(sessions).where(and(isSingleMark, lte(sessions.expiresAt, surplus.startedAt)))
  }

  private async makeRoom(principalId: string): Promise<void> {
    const { db, tables } = this.connection
    const { sessions } = tables
    await this.prune()
    const oldest = db
      .select({ id: sessions.id })
      .from(sessions)
      .where(and(eq(sessions.principalId, principalId), ne(sessions.version, ENDED)))
      .orderBy(desc(sessions.expiresAt))
      .limit(MAX_PER_KEY)
      .offset(MAX_PER_KEY - 1)
    await db.delete(sessions).where(inArray(sessions.id, oldest))
  }
}

function endMark(startedAt: number): { tools: string; version: number; listed: number; expiresAt: number } {
  return { tools: '[]', version: ENDED, listed: 0, expiresAt: startedAt }
}

function mergedMarkId(principalId: string): string {
  return `ended ${principalId}`
}
