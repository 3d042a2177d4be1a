import {
  type Catalog,
  type CatalogEditor,
  type Draft,
  type Hold,
  hasTools,
  isEmptyDraft,
  offersAnything,
  type PreviewOptions,
  type Source,
  type SourceRecord,
  type StoredEdition,
  ToolprismError,
} from '@toolprism/catalog'
import PQueue from 'p-queue'
import { requireUnsealed } from '../../credentials/sealed-sources.ts'
import { editCatalog } from '../../edit-catalog.ts'
import { isServer } from '../../mcp-client/server-target.ts'
import { SourceError } from '../../upstream/source-error.ts'
import { onStore, sourceNamed, type Workspace } from '../../workspace.ts'
import { DocumentReader } from '../documents/read-document.ts'
import { type DiscoveryContext, type PendingSource, sourceWithoutTools } from '../kinds/source-kind.ts'
import { kindOf } from '../kinds/source-kinds.ts'
import { checkCallerSettings } from './caller-settings.ts'
import { type ChangeReport, type InputProblem, reportChange } from './change-report.ts'
import { applySecrets } from './secret-plan.ts'
import { checkOverlay } from './source-files.ts'
import { checkSecrets, refuseAdminKeys, refuseNewAdminKeys, type SecretChange } from './source-secrets.ts'
import {
  type Discovery,
  type ReadOutcome,
  recordDiscoveries,
  recordRestart,
  recordState,
} from './source-states.ts'
import { variableOriginsAfter } from './variable-origins.ts'
import { isRejected, mustWait, waitingChanges } from './waiting-change.ts'

const DISCOVERED_AT_ONCE = 6

export interface ChangeOptions extends PreviewOptions {
  /** Nobody asked for it, so nobody reads its report. It restarts no server, and waits if it widens access. */
  isAutomatic?: boolean | undefined
  /** Restarts each server that was read, also one whose tools are the same. See `Restarts`. */
  generation?: string | undefined
  /** What was read may be older than the change that waits, so it must not make that change disappear. */
  mayBeOlder?: boolean | undefined
}

/** The sources of one revision in the making, with the secrets and states that are stored once it is published. */
export class ChangeSet {
  readonly failures: InputProblem[] = []
  readonly documents: DocumentReader
  /** The catalog with the change, once it is published or tried. */
  result: Catalog
  private readonly added = new Map<string, { source: PendingSource; discovery?: ReadOutcome }>()
  private isAnyHeld = false
  private readonly discoveries = new PQueue({ concurrency: DISCOVERED_AT_ONCE })

  private constructor(
    private readonly workspace: Workspace,
    readonly editor: CatalogEditor,
    private readonly options: ChangeOptions,
  ) {
    this.result = editor.base
    this.documents = new DocumentReader(workspace)
  }

  static async open(workspace: Workspace, options: ChangeOptions = {}): Promise<ChangeSet> {
    const { dryRun, preview } = options
    return new ChangeSet(workspace, await editCatalog(workspace, { dryRun, preview }), options)
  }

  has(name: string): boolean {
    return this.added.has(name)
  }

  /** Whether this change has its tools fresh from where they come from. */
  wasRead(name: string): boolean {
    return 'isRead' in (this.added.get(name)?.discovery ?? {})
  }

  /** The source of this name before the change. */
  existing(name: string): Source | undefined {
    return this.editor.base.sources.get(name)
  }

  /**
   * Starts reading a source's tools. Several may be started at once. Put them in a fixed order, so that
   * tools' names do not depend on which source answers first.
   */
  discover(source: PendingSource): Promise<Discovery> {
    return this.enqueue(source, (context) => kindOf(source).discover(source, context))
  }

  /** Like `discover`, but with the kind's `refresh` where it has one. */
  refresh(source: PendingSource): Promise<Discovery> {
    const kind = kindOf(source)
    return this.enqueue(source, (context) => (kind.refresh ?? kind.discover)(source, context))
  }

  /** A source that did not answer keeps the tools that it had, and is reported. */
  async put(source: PendingSource, discovery: Discovery): Promise<void> {
    if ('failure' in discovery) await this.putFailed(source, discovery.failure)
    else {
      checkSecrets(sourceWithoutTools(source, discovery.draft), source.secrets)
      await this.putDraft(source, discovery.draft, (read) => this.hold(source, read))
    }
    // A draft is not kept: those of a thousand documents would fill a gigabyte.
    this.added.set(source.name, { source, discovery: 'failure' in discovery ? discovery : { isRead: true } })
  }

  /** Like `put`, but a source that had tools and now gives none counts as failed. */
  putRefreshed(source: PendingSource, discovery: Discovery): Promise<void> {
    const existing = this.existing(source.name)
    const losesAll = (draft: Draft): boolean =>
      hasTools(existing) ? draft.tools.length === 0 : offersAnything(existing) && isEmptyDraft(draft)
    if ('draft' in discovery && losesAll(discovery.draft))
      return this.put(source, { failure: new SourceError('has_none', 'It now gives no tools.') })
    return this.put(source, discovery)
  }

  /** Gives a source of the catalog another location or other settings, without reading it. */
  updateWithoutReading(source: PendingSource): void {
    const { name, location, settings, secrets } = source
    const existing = this.existing(name)
    // A failed refresh passes the stored settings, which were checked then.
    if (settings !== existing?.settings) checkCallerSettings(source, secrets)
    if (existing) checkSecrets({ ...existing, location, settings }, secrets)
    this.editor.edit(({ sources }) => {
      const record = sources[name]
      if (!record || record.id !== existing?.id)
        throw new ToolprismError('conflict', `Someone else removed ${name} meanwhile. Try again.`)
      // A failed refresh must not undo what someone changed while it ran.
      if (location !== existing?.location) record.location = location
      if (existing && settings !== existing.settings) {
        record.settings = settings
        record.variableOrigins = this.variableOrigins(source, { ...existing, settings })
      }
    })
    this.added.set(name, { source })
  }

  /** Like `put`, where reading the source again is known to give exactly what the catalog has. */
  putUnchanged(source: PendingSource): void {
    checkCallerSettings(source, source.secrets)
    checkSecrets(sourceNamed(this.editor.base, source.name), source.secrets)
    this.editor.keepSource(source.name)
    this.added.set(source.name, { source, discovery: { isRead: true } })
  }

  /** For a dry run that must not read a source. It keeps the tools that it has, if any. */
  async putUnread(source: PendingSource): Promise<void> {
    if (this.existing(source.name)?.location.type === source.location.type)
      return this.updateWithoutReading(source)
    await this.putDraft(source, kindOf(source).emptyDraft())
    this.added.set(source.name, { source })
  }

  /** For a dry run, which stores nothing by itself: records for each source whether it could be read. */
  async recordStates(): Promise<void> {
    for (const [name, { discovery }] of this.added) {
      // A source that has never given tools is asked again until it has, so an answer is not recorded for it.
      if (discovery && ('failure' in discovery || offersAnything(this.existing(name))))
        await recordState(this.workspace.store, name, discovery)
    }
  }

  /** The sources of the change as a revision's summary names them. */
  describeSources(): string {
    return this.added.size > 5 ? `${this.added.size} sources` : [...this.added.keys()].join(', ')
  }

  /** The sources' secrets, and whatever `alongside` stores, are published together with the revision. */
  async publish(
    summary: string,
    alongside?: (workspace: Workspace, catalog: Catalog) => Promise<void>,
  ): Promise<ChangeReport> {
    const { workspace, editor, failures } = this
    const { dryRun, isAutomatic, generation } = this.options
    const added = [...this.added.values()]
    const read = [...this.added.keys()].filter((name) => this.wasRead(name))
    await refuseAdminKeys(
      workspace,
      added.flatMap(({ source }) => Object.values(source.secrets)),
    )
    for (const { source } of added) await refuseNewAdminKeys(workspace, this.existing(source.name), source)

    const note = this.isAnyHeld ? ' (held for review)' : ''
    let secrets: SecretChange[] = []
    const publication = await editor.publish(summary + note, async (store, catalog) => {
      const inside = onStore(workspace, store)
      secrets = await this.applySecrets(inside, catalog)
      await recordDiscoveries(store, added)
      for (const name of isAutomatic ? [] : read)
        await recordRestart(store, this.existing(name), sourceNamed(catalog, name), generation)
      await alongside?.(inside, catalog)
    })
    this.result = publication.catalog
    if (dryRun) secrets = await this.applySecrets(workspace, publication.catalog)
    const waiting = await waitingChanges(workspace, publication.catalog, read)
    return {
      ...(await reportChange(workspace, editor.base, publication, [...this.added.keys()])),
      ...(waiting.length > 0 && { waiting }),
      secrets,
      failures,
    }
  }

  /** The record of a source that keeps its published edition, if the one that was read must wait. */
  private async hold(source: PendingSource, read: StoredEdition): Promise<Partial<SourceRecord> | undefined> {
    const { workspace, editor, options } = this
    const existing = this.existing(source.name)
    if (!existing) return undefined
    const isHeld = await mustWait(workspace, editor, source, read, options.isAutomatic ?? false)
    const kept = options.mayBeOlder ? existing.waiting : undefined
    const waiting = isHeld ? read : kept
    if (!waiting) return undefined
    this.isAnyHeld = true
    const { location, settings } = source
    return {
      edition: existing.editionId,
      variableOrigins: this.variableOrigins(source, { ...existing, location, settings }),
      waiting: { edition: waiting.editionId, isRejected: isRejected(existing, waiting) || undefined },
    }
  }

  private enqueue(
    source: PendingSource,
    read: (context: DiscoveryContext) => Promise<Draft>,
  ): Promise<Discovery> {
    const { workspace, documents } = this
    const discovery = this.takeTurn().then(async (endTurn): Promise<Discovery> => {
      try {
        requireUnsealed(source)
        checkCallerSettings(source, source.secrets)
        await checkOverlay(source.settings, isServer(source.location))
        const existing = this.existing(source.name)
        return { draft: await read({ workspace, documents, existing, onStarted: endTurn }) }
      } catch (error) {
        if (error instanceof SourceError) return { failure: error }
        throw error
      } finally {
        endTurn()
      }
    })
    // It may fail while an earlier one is still awaited. Whoever awaits it later gets the error.
    discovery.catch(() => {})
    return discovery
  }

  /** Resolves when it is the caller's turn to read a source, with the function that ends that turn. */
  private takeTurn(): Promise<() => void> {
    return new Promise((begin) => void this.discoveries.add(() => new Promise<void>((end) => begin(end))))
  }

  private async putDraft(source: PendingSource, draft: Draft, hold?: Hold): Promise<void> {
    const { name, location, settings } = source
    const variableOrigins = this.variableOrigins(source, sourceWithoutTools(source, draft))
    await this.editor.putSource(name, draft, { location, settings, variableOrigins }, hold)
  }

  private variableOrigins({ name, file }: PendingSource, after: Source): string[] | undefined {
    return variableOriginsAfter(this.existing(name), after, file?.kind !== 'catalog')
  }

  private async putFailed(source: PendingSource, failure: SourceError): Promise<void> {
    const { name, label, location } = source
    const existing = this.existing(name)
    const keepsTools =
      existing?.location.type === location.type &&
      (offersAnything(existing) || existing.waiting !== undefined)
    if (keepsTools) this.updateWithoutReading(source)
    else await this.putDraft(source, kindOf(source).emptyDraft())
    const outcome = keepsTools
      ? `${name} keeps the tools that it had.`
      : `${name} has no tools yet. "toolprism refresh ${name}" asks again.`
    this.failures.push({ input: label, reason: `${failure.message} ${outcome}` })
  }

  private async applySecrets(workspace: Workspace, catalog: Catalog): Promise<SecretChange[]> {
    const { dryRun = false } = this.options
    const changes: SecretChange[] = []
    for (const [name, { source: pending }] of this.added) {
      const change = { before: this.existing(name), source: sourceNamed(catalog, name), dryRun }
      changes.push(...(await applySecrets(workspace, pending, change)))
    }
    return changes
  }
}
