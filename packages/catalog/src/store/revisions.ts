import { and, desc, eq, lte, max } from 'drizzle-orm'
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

/** Converts a manifest on its way into the store and out of it, for example to encrypt parts of it. */
export interface ManifestCodec {
  encode(manifest: Manifest): Promise<Manifest>
  decode(manifest: Manifest): Promise<Manifest>
}

export class RevisionStore {
  constructor(
    private readonly connection: DatabaseConnection,
    private readonly codec?: ManifestCodec,
  ) {}

  /** 0 for a catalog that has never changed. */
  async latest(): Promise<number> {
    const { db, tables } = this.connection
    const [row] = await db.select({ id: max(tables.revisions.id) }).from(tables.revisions)
    return row?.id ?? 0
  }

  async manifest(id: number): Promise<Manifest | undefined> {
    const { db, tables } = this.connection
    const [row] = await db.select().from(tables.revisions).where(eq(tables.revisions.id, id))
    if (!row) return undefined
    const stored = parseManifest(row.manifest)
    return this.codec ? this.codec.decode(stored) : stored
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
    const stored = this.codec ? await this.codec.encode(manifest) : manifest
    const rows = await db
      .insert(tables.revisions)
      .values({ ...revision, manifest: serializeManifest(stored) })
      .onConflictDoNothing()
      .returning({ id: tables.revisions.id })
    return rows.length > 0
  }

  /** Only for upgrading stored data: changes a manifest in place, in its stored form. */
  async rewrite(id: number, change: (stored: Manifest) => Promise<Manifest>): Promise<void> {
    const { db, tables } = this.connection
    const { revisions } = tables
    for (;;) {
      const [row] = await db.select().from(revisions).where(eq(revisions.id, id))
      if (!row) return
      const manifest = serializeManifest(await change(parseManifest(row.manifest)))
      const isUnchanged = and(eq(revisions.id, id), eq(revisions.manifest, row.manifest))
      const written = await db
        .update(revisions)
        .set({ manifest })
        .where(isUnchanged)
        .returning({ id: revisions.id })
      if (written.length > 0) return
    }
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
