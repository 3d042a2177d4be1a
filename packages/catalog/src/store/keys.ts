import { and, asc, eq, isNotNull, isNull, lte, or, type SQLWrapper } from 'drizzle-orm'
import type { Scope } from '../model/manifest-schemas.ts'
import type { DatabaseConnection } from './connection.ts'
import type { Tables } from './tables.ts'

export interface Grants {
  admin: boolean
  scope: Scope
  /** A saved view that limits the key further, as that view is at the time of each request. */
  view?: string | undefined
  rate?: string | undefined
}

export interface KeyRecord extends Grants {
  id: string
  name: string
  createdAt: number
  expiresAt: number | null
  revokedAt: number | null
}

export type KeyRow = Tables['keys']['$inferSelect']

export function keyRecordOf({ grants, hash: _, ...row }: KeyRow): KeyRecord {
  return { ...row, ...(JSON.parse(grants) as Grants) }
}

function grantsText({ admin, scope, view, rate }: Grants): string {
  return JSON.stringify({ admin, scope, view, rate })
}

/** A subquery for the keys that are revoked or expired. */
export function endedKeyIds({ db, tables: { keys } }: DatabaseConnection, now: number): SQLWrapper {
  return db
    .select({ id: keys.id })
    .from(keys)
    .where(or(isNotNull(keys.revokedAt), lte(keys.expiresAt, now)))
}

export class KeyStore {
  constructor(private readonly connection: DatabaseConnection) {}

  /** False if a key that is not revoked has the name already. */
  async add(key: KeyRecord, hash: string): Promise<boolean> {
    const { id, name, createdAt, expiresAt, revokedAt } = key
    const added = await this.connection.transaction(({ db, tables }) =>
      db
        .insert(tables.keys)
        .values({ id, name, createdAt, expiresAt, revokedAt, hash, grants: grantsText(key) })
        .onConflictDoNothing()
        .returning({ id: tables.keys.id }),
    )
    return added.length > 0
  }

  async byHash(hash: string): Promise<KeyRecord | undefined> {
    const { db, tables } = this.connection
    const [row] = await db.select().from(tables.keys).where(eq(tables.keys.hash, hash))
    return row && keyRecordOf(row)
  }

  async byId(id: string): Promise<KeyRecord | undefined> {
    const { db, tables } = this.connection
    const [row] = await db.select().from(tables.keys).where(eq(tables.keys.id, id))
    return row && keyRecordOf(row)
  }

  /** Oldest first, revoked and expired ones included. */
  async all(): Promise<KeyRecord[]> {
    const { db, tables } = this.connection
    return (await db.select().from(tables.keys).orderBy(asc(tables.keys.createdAt))).map(keyRecordOf)
  }

  /** Stores its grants and its expiry. */
  async setGrants(key: KeyRecord): Promise<void> {
    const { db, tables } = this.connection
    await db
      .update(tables.keys)
      .set({ grants: grantsText(key), expiresAt: key.expiresAt })
      .where(eq(tables.keys.id, key.id))
  }

  async revoke(id: string): Promise<void> {
    await this.connection.transaction(({ db, tables: { keys }, clock }) =>
      db
        .update(keys)
        .set({ revokedAt: clock.now() })
        .where(and(eq(keys.id, id), isNull(keys.revokedAt))),
    )
  }
}
