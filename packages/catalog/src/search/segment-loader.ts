import { setTimeout as sleep } from 'node:timers/promises'
import { searchDocument } from '../analysis/search-document.ts'
import { decodeSegment, type Segment } from '../analysis/segment.ts'
import { SegmentWriter } from '../analysis/segment-writer.ts'
import { ANALYSIS_VERSION } from '../analysis/version.ts'
import type { Tool } from '../model/edition.ts'
import { parseExact } from '../model/exact-json.ts'
import { getOwn } from '../model/json.ts'
import { inBatches } from '../model/pace.ts'
import type { Catalog } from '../revisions/catalog.ts'
import type { SegmentAddress, SegmentStore } from '../store/segments.ts'
import type { EditionPart } from './edition-parts.ts'

const TOOLS_ANALYSED_PER_STEP = 16
/** How long closing waits for segments to be stored. A locked database would hold up a command's end. */
const LAST_WRITES_MS = 1000

type Pause = () => Promise<void>

/** Reads segments from the database. It builds those that are missing, of another version or damaged, one at a time. */
export class SegmentLoader {
  private readonly unsaved: [SegmentAddress, Uint8Array][] = []
  /** It holds many words, so it is kept only while segments are being built. */
  private writer: SegmentWriter | undefined
  private saving: Promise<void> = Promise.resolve()

  /** Without a store, it builds every segment. */
  constructor(private readonly store: SegmentStore | undefined) {}

  /** In the order asked. */
  async read(parts: readonly EditionPart[]): Promise<(Uint8Array | undefined)[]> {
    return (await this.store?.read(parts, ANALYSIS_VERSION)) ?? []
  }

  /** `stored` is what `read` gave for the part. */
  async segmentOf(
    part: EditionPart,
    stored: Uint8Array | undefined,
    catalog: Catalog,
    pause: Pause,
  ): Promise<Segment> {
    const segment = stored && decodeSegment(stored)
    if (segment) return segment
    const bytes = await this.analyse(
      part.imported,
      (tools) => catalog.importedListingTexts(tools),
      () => [],
      pause,
    )
    this.save({ edition: part.edition, name: part.name }, bytes)
    return decodeNew(bytes)
  }

  /** With the owner's descriptions and keywords. It is not stored, since it belongs to no edition. */
  async segmentOfReworded(reworded: readonly Tool[], catalog: Catalog, pause: Pause): Promise<Segment> {
    const keywordsOf = ({ name }: Tool): string[] => getOwn(catalog.manifest.tools, name)?.keywords ?? []
    return decodeNew(
      await this.analyse(reworded, (tools) => catalog.listingTextsWithPresets(tools), keywordsOf, pause),
    )
  }

  /** Frees what was kept for building the next segment. */
  rest(): void {
    this.writer = undefined
  }

  async close(): Promise<void> {
    await Promise.race([this.saving, sleep(LAST_WRITES_MS, undefined, { ref: false })])
    this.unsaved.length = 0
  }

  private async analyse(
    tools: readonly Tool[],
    listingsOf: (tools: Tool[]) => Promise<string[]>,
    keywordsOf: (tool: Tool) => string[],
    pause: Pause,
  ): Promise<Uint8Array> {
    this.writer ??= new SegmentWriter()
    const { writer } = this
    writer.start()
    for (const batch of inBatches(tools, TOOLS_ANALYSED_PER_STEP)) {
      const texts = await listingsOf(batch)
      for (const [at, tool] of batch.entries())
        writer.add(searchDocument(tool, parseExact(texts[at] ?? ''), keywordsOf(tool)))
      await pause()
    }
    return writer.finish()
  }

  /** No search waits for this. If it fails, those that wait are dropped too, and the next start builds them again. */
  private save(address: SegmentAddress, bytes: Uint8Array): void {
    this.unsaved.push([address, bytes])
    this.saving = this.saving
      .then(async () => {
        const next = this.unsaved.shift()
        if (next) await this.store?.put(next[0], ANALYSIS_VERSION, next[1])
      })
      .catch(() => {
        this.unsaved.length = 0
      })
  }
}

function decodeNew(bytes: Uint8Array): Segment {
  const segment = decodeSegment(bytes)
  if (!segment) throw new Error('A segment that was just written cannot be read')
  return segment
}
