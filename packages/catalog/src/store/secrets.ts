import { and, eq, type SQL } from 'drizzle-orm'
import type { DatabaseConnection } from './connection.ts'

export interface SecretAddress {
  source: string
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

export class SecretStore {
  constructor(private readonly connection: DatabaseConnection) {}

  async put(secret: SealedSecret): Promise<void> {
    const { db, tables } = this.connection
    const { source, scheme, principalId } = tables.secrets
    const row = { ...secret, origins: JSON.stringify(secret.origins) }
    await db
      .insert(tables.secrets)
      .values(row)
      .onConflictDoUpdate({ target: [source, scheme, principalId], set: row })
  }

  /** Replaces the content only if it is still `before`, so that a token refresh cannot undo `secret set`. */
  async reseal(address: SecretAddress, before: string, sealed: string): Promise<void> {
    const { db, tables } = this.connection
    const unchanged = and(this.matching(address), eq(tables.secrets.sealed, before))
    await db.update(tables.secrets).set({ sealed }).where(unchanged)
  }

  /** Sets the origins of some secrets. Returns how many there are. */
  async rebind(
    filter: Partial<SecretAddress> & { source: string },
    origins: readonly string[],
  ): Promise<number> {
    const { db, tables } = this.connection
    const change = db.update(tables.secrets).set({ origins: JSON.stringify(origins) })
    return (await change.where(this.matching(filter)).returning({ at: tables.secrets.updatedAt })).length
  }

  async find(filter: Partial<SecretAddress> = {}): Promise<SealedSecret[]> {
    const { db, tables } = this.connection
    const { source, scheme } = tables.secrets
    const rows = await db.select().from(tables.secrets).where(this.matching(filter)).orderBy(source, scheme)
    return rows.map((row) => ({ ...row, origins: JSON.parse(row.origins) }))
  }

  /** How many were removed. */
  async remove(
    filter: Partial<SecretAddress> & ({ source: string } | { principalId: string }),
  ): Promise<number> {
    const { db, tables } = this.connection
    const rows = await db
      .delete(tables.secrets)
      .where(this.matching(filter))
      .returning({ at: tables.secrets.updatedAt })
    return rows.length
  }

  private matching(filter: Partial<SecretAddress>): SQL | undefined {
    const { secrets } = this.connection.tables
    const columns = (['source', 'scheme', 'principalId'] as const).filter(
      (column) => filter[column] !== undefined,
    )
    return and(...columns.map((column) => eq(secrets[column], filter[column] ?? '')))
  }
}
