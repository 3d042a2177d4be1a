import { desc, eq, lte, max } from 'drizzle-orm'
import { mapValues } from '../model/json.ts'
import type { Manifest, SourceLocation, SourceRecord } from '../model/manifest.ts'
import type { DatabaseConnection } from './connection.ts'

export interface RevisionSummary {
  id: number
  at: number
  actor: string
  summary: string
  sources: number
  tools: number
}

export class RevisionStore {
  constructor(private readonly connection: DatabaseConnection) {}

  /** 0 for a catalog that has never changed. */
  async latest(): Promise<number> {
    const { db, tables } = this.connection
    const [row] = await db.select({ id: max(tables.revisions.id) }).from(tables.revisions)
    return row?.id ?? 0
  }

  async manifest(id: number): Promise<Manifest | undefined> {
    const { db, tables } = this.connection
    const [row] = await db.select().from(tables.revisions).where(eq(tables.revisions.id, id))
    return row && parseManifest(row.manifest)
  }

  /** Newest first. */
  async history(): Promise<RevisionSummary[]> {
    const { db, tables } = this.connection
    const { id, at, actor, summary, sources, tools } = tables.revisions
    return db.select({ id, at, actor, summary, sources, tools }).from(tables.revisions).orderBy(desc(id))
  }

  /** One insert publishes a whole revision. False if another writer took its id first. */
  async publish(revision: RevisionSummary, manifest: Manifest): Promise<boolean> {
    const { db, tables } = this.connection
    const rows = await db
      .insert(tables.revisions)
      .values({ ...revision, manifest: serializeManifest(manifest) })
      .onConflictDoNothing()
      .returning({ id: tables.revisions.id })
    return rows.length > 0
  }

  /** Forgets revisions up to `id`, and returns the editions that the others still use. */
  async prune(id: number): Promise<Set<string>> {
    const { db, tables } = this.connection
    await db.delete(tables.revisions).where(lte(tables.revisions.id, id))
    const rows = await db.select({ manifest: tables.revisions.manifest }).from(tables.revisions)
    const manifests = rows.map((row) => parseManifest(row.manifest))
    return new Set(manifests.flatMap(({ sources }) => Object.values(sources).map((source) => source.edition)))
  }
}

/** In the stored form, a source's location has the key `origin`. */
type StoredSource = Omit<SourceRecord, 'location'> & { origin: SourceLocation }

function serializeManifest(manifest: Manifest): string {
  const sources = mapValues(
    manifest.sources,
    ({ location, ...rest }): StoredSource => ({ ...rest, origin: location }),
  )
  return JSON.stringify({ ...manifest, sources })
}

function parseManifest(text: string): Manifest {
  const stored: Omit<Manifest, 'sources'> & { sources: Record<string, StoredSource> } = JSON.parse(text)
  const sources = mapValues(stored.sources, ({ origin, ...rest }) => ({ ...rest, location: origin }))
  return { ...stored, sources }
}
