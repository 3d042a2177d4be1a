import { and, count, eq, notInArray, type SQL, sql, sum } from 'drizzle-orm'
import type { DatabaseConnection } from './connection.ts'
import { formerSources } from './revision-parts.ts'

export interface SecretAddress {
  sourceId: string
  scheme: string
  /** Empty for the credential that all keys share. */
  principalId: string
}

export interface SealedSecret extends SecretAddress {
  /** Encrypted: the store never sees a secret. */
  sealed: string
  origins: string[]
  updatedAt: number
}

/**
 * A rollback may take a source out of the catalog. Its secrets then stay, for a rollback that brings it back, until the
 * last revision that had it goes. Every change here is a transaction, so that it is on the disk.
 */
export class SecretStore {
  constructor(private readonly connection: DatabaseConnection) {}

  async put(secret: SealedSecret): Promise<void> {
    const row = { ...secret, origins: JSON.stringify(secret.origins) }
    await this.connection.transaction(({ db, tables: { secrets } }) =>
      db
        .insert(secrets)
        .values(row)
        .onConflictDoUpdate({ target: [secrets.sourceId, secrets.scheme, secrets.principalId], set: row }),
    )
  }

  /** Replaces the content only if it is still `before`, so that a token refresh cannot undo `secret set`. */
  async reseal(address: SecretAddress, before: string, sealed: string): Promise<boolean> {
    const rows = await this.connection.transaction(({ db, tables: { secrets } }) =>
      db
        .update(secrets)
        .set({ sealed })
        .where(and(this.matching(address), eq(secrets.sealed, before)))
        .returning({ at: secrets.updatedAt }),
    )
    return rows.length > 0
  }

  /** Sets the origins of some secrets. Returns how many there are. */
  async rebind(
    filter: Partial<SecretAddress> & { sourceId: string },
    origins: readonly string[],
  ): Promise<number> {
    const rows = await this.connection.transaction(({ db, tables: { secrets } }) =>
      db
        .update(secrets)
        .set({ origins: JSON.stringify(origins) })
        .where(this.matching(filter))
        .returning({ at: secrets.updatedAt }),
    )
    return rows.length
  }

  /** Without a `sourceId`, those of the sources that the catalog has now. */
  async find(filter: Partial<SecretAddress> = {}): Promise<SealedSecret[]> {
    const { db, tables } = this.connection
    const { sourceId, scheme } = tables.secrets
    const isCurrent =
      filter.sourceId === undefined ? notInArray(sourceId, formerSources(this.connection)) : undefined
    const rows = await db
      .select()
      .from(tables.secrets)
      .where(and(this.matching(filter), isCurrent))
      .orderBy(sourceId, scheme)
    return rows.map((row) => ({ ...row, origins: JSON.parse(row.origins) }))
  }

  /** A text that changes when a secret is set or removed. It costs one row, however many secrets there are. */
  async stamp(): Promise<string> {
    const { db, tables } = this.connection
    const { updatedAt, scheme } = tables.secrets
    const totals = { count: count(), times: sum(updatedAt), names: sum(sql`length(${scheme})`) }
    return JSON.stringify(await db.select(totals).from(tables.secrets))
  }

  /** Of every source that has a secret, also one that only earlier revisions have. */
  async sourceIds(): Promise<string[]> {
    const { db, tables } = this.connection
    const rows = await db.selectDistinct({ id: tables.secrets.sourceId }).from(tables.secrets)
    return rows.map(({ id }) => id)
  }

  /** How many were removed. */
  async remove(
    filter: Partial<SecretAddress> & ({ sourceId: string } | { principalId: string }),
  ): Promise<number> {
    const rows = await this.connection.transaction(({ db, tables: { secrets } }) =>
      db.delete(secrets).where(this.matching(filter)).returning({ at: secrets.updatedAt }),
    )
    return rows.length
  }

  private matching(filter: Partial<SecretAddress>): SQL | undefined {
    const { secrets } = this.connection.tables
    const columns = (['sourceId', 'scheme', 'principalId'] as const).filter(
      (column) => filter[column] !== undefined,
    )
    return and(...columns.map((column) => eq(secrets[column], filter[column] ?? '')))
  }
}
