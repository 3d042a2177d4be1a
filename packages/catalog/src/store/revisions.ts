import { and, desc, eq, inArray, like, lte } from 'drizzle-orm'
import { UnreadableRevisionError } from '../model/errors.ts'
import { mapValues } from '../model/json.ts'
import type { Manifest, SourceLocation, SourceRecord } from '../model/manifest.ts'
import type { DatabaseConnection } from './connection.ts'
import { isUnused, trackParts } from './revision-parts.ts'

/** A database that goes back to an earlier state gives the same id again, but not at the same time. */
export interface RevisionStamp {
  id: number
  at: number
}

/** Of a catalog that has never changed. */
export const NO_REVISION: RevisionStamp = { id: 0, at: 0 }

export function isSameRevision(a: RevisionStamp, b: RevisionStamp): boolean {
  return a.id === b.id && a.at === b.at
}

export interface RevisionSummary extends RevisionStamp {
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

export interface EncodedManifest {
  manifest: Manifest
  text: string
}

export class RevisionStore {
  constructor(
    private readonly connection: DatabaseConnection,
    private readonly codec?: ManifestCodec,
  ) {}

  async latest(): Promise<RevisionStamp> {
    const { db, tables } = this.connection
    const { id, at } = tables.revisions
    const [row] = await db.select({ id, at }).from(tables.revisions).orderBy(desc(id)).limit(1)
    return row ?? NO_REVISION
  }

  async manifest(id: number): Promise<Manifest | undefined> {
    const { db, tables } = this.connection
    const [row] = await db.select().from(tables.revisions).where(eq(tables.revisions.id, id))
    if (!row) return undefined
    const stored = parseManifest(row.manifest)
    if (!stored) throw new UnreadableRevisionError(id, 'its text is damaged')
    return this.codec ? this.codec.decode(stored) : stored
  }

  /** By the name of its source, what a revision holds encrypted. */
  async sealedValues(id: number): Promise<Record<string, string>> {
    const { db, tables } = this.connection
    const { revisions } = tables
    const hasAny = like(revisions.manifest, '%"sealed":%')
    const [row] = await db
      .select()
      .from(revisions)
      .where(and(eq(revisions.id, id), hasAny))
    const sources = Object.entries((row && parseManifest(row.manifest))?.sources ?? {})
    return Object.fromEntries(sources.flatMap(([name, { sealed }]) => (sealed ? [[name, sealed]] : [])))
  }

  /** Newest first. */
  async history(): Promise<RevisionSummary[]> {
    const { db, tables } = this.connection
    const { id, at, actor, summary, sources, tools } = tables.revisions
    return db.select({ id, at, actor, summary, sources, tools }).from(tables.revisions).orderBy(desc(id))
  }

  /** A manifest in the form that `publish` takes. It is made apart, so that no transaction waits for it. */
  async encode(manifest: Manifest): Promise<EncodedManifest> {
    return { manifest, text: serializeManifest(this.codec ? await this.codec.encode(manifest) : manifest) }
  }

  /** Adds the next revision, and forgets all but the newest `history`, with the secrets of their sources. */
  publish(revision: RevisionSummary, { manifest, text }: EncodedManifest, history: number): Promise<void> {
    return this.connection.transaction(async (connection) => {
      const { db, tables } = connection
      const { revisions, revisionParts: parts, secrets } = tables
      await db.insert(revisions).values({ ...revision, manifest: text })
      await trackParts(connection, revision.id, manifest)
      await db.delete(revisions).where(lte(revisions.id, revision.id - history))
      const unusedSources = db.select({ id: parts.id }).from(parts).where(isUnused(connection, 'source'))
      await db.delete(secrets).where(inArray(secrets.sourceId, unusedSources))
      await db.delete(parts).where(isUnused(connection, 'source'))
    })
  }

  /** Only for upgrading stored data: records what the newest revision names, as `publish` does. */
  track(id: number, manifest: Manifest): Promise<void> {
    return this.connection.transaction(async (connection) => {
      const latest = await new RevisionStore(connection).latest()
      if (latest.id === id) await trackParts(connection, id, manifest)
    })
  }

  /** Only for upgrades and a lost master key: changes a manifest in place, in its stored form. A damaged one is left. */
  async rewrite(id: number, change: (stored: Manifest) => Promise<Manifest>): Promise<void> {
    const { db, tables } = this.connection
    const { revisions } = tables
    for (;;) {
      const [row] = await db.select().from(revisions).where(eq(revisions.id, id))
      const stored = row && parseManifest(row.manifest)
      if (!stored) return
      const manifest = serializeManifest(await change(stored))
      const isUnchanged = and(eq(revisions.id, id), eq(revisions.manifest, row.manifest))
      const written = await db
        .update(revisions)
        .set({ manifest })
        .where(isUnchanged)
        .returning({ id: revisions.id })
      if (written.length > 0) return
    }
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

/** Undefined if the text is damaged. */
function parseManifest(text: string): Manifest | undefined {
  try {
    const stored: Omit<Manifest, 'sources'> & { sources: Record<string, StoredSource> } = JSON.parse(text)
    const sources = mapValues(stored.sources, ({ origin, ...rest }) => ({ ...rest, location: origin }))
    return { ...stored, sources }
  } catch {
    return undefined
  }
}
