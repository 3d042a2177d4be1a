import {
  type Catalog,
  type CatalogEditor,
  type Draft,
  draftToolList,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import { isServer, type ServerListing } from '../../mcp-client/server-target.ts'
import { checkSecrets, dropReplacedSecrets, keepSecret } from '../../operations/secrets.ts'
import { Slots } from '../../upstream/slots.ts'
import { SourceError } from '../../upstream/source-error.ts'
import type { Workspace } from '../../workspace.ts'
import type { ImportInput } from '../import/inputs.ts'
import { askServer } from '../kinds/server-kinds.ts'
import { takeTurn } from '../refresh-turns.ts'
import { type ChangeReport, type InputProblem, reportChange } from './change-report.ts'

const ASKED_AT_ONCE = 6

/** A source as it is to be, before its tools are known. */
export interface PendingSource
  extends Pick<Source, 'name' | 'location' | 'settings'>,
    Pick<ImportInput, 'label'> {
  secrets: Record<string, string>
}

export function draftOfListing({ tools, ...about }: ServerListing): Draft {
  return draftToolList(tools, { kind: 'mcp', ...about })
}

/** The sources of one revision in the making, with the secrets and states that are stored once it is published. */
export class ChangeSet {
  readonly failures: InputProblem[] = []
  /** The catalog with the change, once it is published or tried. */
  result: Catalog
  private readonly placed = new Map<string, PendingSource & { asked?: SourceError | 'answered' }>()

  constructor(
    private readonly workspace: Workspace,
    readonly editor: CatalogEditor,
    private readonly dryRun = false,
  ) {
    this.result = editor.base
  }

  has(name: string): boolean {
    return this.placed.has(name)
  }

  /** The tools of an MCP server, or why it gave none. */
  async ask(pending: PendingSource): Promise<Draft | SourceError> {
    const { location, secrets } = pending
    if (!isServer(location)) throw new Error(`${pending.name} is not an MCP source`)
    const source = { ...withoutTools(pending), location }
    return askServer(this.workspace, source, secrets).then(draftOfListing, (error) => {
      if (error instanceof SourceError) return error
      throw error
    })
  }

  /** Asks a few at a time. The answers are to be taken in order, so that names do not depend on speed. */
  askAll(
    pendingSources: PendingSource[],
    ask = (pending: PendingSource) => this.ask(pending),
  ): { pending: PendingSource; answer: Promise<Draft | SourceError> }[] {
    const slots = new Slots()
    return pendingSources.map((pending) => {
      const answer = slots.run('', ASKED_AT_ONCE, new AbortController().signal, () => ask(pending))
      answer.catch(() => {})
      return { pending, answer }
    })
  }

  /** What is sent with every call, and so is no argument, as schemes such as `query:api_key`. */
  async supplied({ name, settings, secrets }: PendingSource): Promise<string[]> {
    const isKnown = this.editor.base.sources.has(name)
    const stored = isKnown ? await this.workspace.store.secrets.find({ source: name, principalId: '' }) : []
    const headers = Object.keys(settings.headers ?? {}).map((header) => `header:${header}`)
    return [...headers, ...stored.map(({ scheme }) => scheme), ...Object.keys(secrets)]
  }

  /** A source that did not answer keeps the tools that it had, and is reported. */
  async put(
    pending: PendingSource,
    given: Draft | SourceError,
    rule?: 'keeps tools if empty',
  ): Promise<void> {
    const { name, label, location, settings } = pending
    const existing = this.editor.base.sources.get(name)
    const isEmptied = rule && 'tools' in given && given.tools.length === 0 && existing?.edition.tools.length
    const answer = isEmptied ? new SourceError('has_none', 'It now gives no tools.') : given
    if (answer instanceof SourceError) {
      const keepsTools = existing?.location.type === location.type && existing.edition.tools.length > 0
      if (keepsTools) this.keep(pending)
      else await this.editor.putSource(name, emptyDraft(pending), { location, settings })
      const outcome = keepsTools
        ? `${name} keeps the tools that it had.`
        : `${name} has no tools yet: "toolprism refresh ${name}" asks again.`
      this.failures.push({ input: label, reason: `${answer.message} ${outcome}` })
    } else {
      checkSecrets(withoutTools(pending, answer), pending.secrets)
      await this.editor.putSource(name, answer, { location, settings })
    }
    this.placed.set(name, { ...pending, asked: answer instanceof SourceError ? answer : 'answered' })
  }

  /** Gives a source of the catalog another address or other settings, without reading it. */
  keep(pending: PendingSource): void {
    const { name, location, settings, secrets } = pending
    const existing = this.editor.base.sources.get(name)
    if (existing) checkSecrets({ ...existing, location, settings }, secrets)
    this.editor.edit(({ sources }) => {
      const record = sources[name]
      if (!record) throw new ToolprismError('conflict', `Someone else removed ${name} meanwhile. Try again.`)
      // A failed refresh must not undo what someone changed while it ran.
      if (location !== existing?.location) record.location = location
      if (settings !== existing?.settings) record.settings = settings
    })
    this.placed.set(name, pending)
  }

  async publish(summarise: (names: string[]) => string): Promise<ChangeReport> {
    const { workspace, editor, failures } = this
    const names = [...this.placed.keys()]
    const landing = this.dryRun ? [] : [...this.placed.values()]
    if (landing.some(({ secrets }) => Object.keys(secrets).length > 0)) await workspace.vault.agreeOnKey()
    const publication = await editor.publish(summarise(names))
    this.result = publication.catalog
    for (const pending of landing) {
      await this.noteState(pending)
      const before = editor.base.sources.get(pending.name)
      if (before) await dropReplacedSecrets(workspace, before, pending)
      for (const [scheme, value] of Object.entries(pending.secrets)) {
        await keepSecret(workspace, { source: pending.name, scheme }, value).catch((error) => {
          failures.push({ input: pending.label, reason: `${scheme} was not stored. ${error.message}` })
        })
      }
    }
    return { ...(await reportChange(workspace, editor.base, publication, names)), failures }
  }

  private async noteState(pending: PendingSource & { asked?: SourceError | 'answered' }): Promise<void> {
    const { name, location, asked } = pending
    const { store } = this.workspace
    if (asked instanceof SourceError) return store.sourceStates.set(name, asked.state, asked.message)
    if (!asked) return
    if (location.type !== 'url' && !isServer(location)) return store.sourceStates.forget(name)
    await store.sourceStates.set(name, 'has_tools')
    await takeTurn(store, pending)
  }
}

function emptyDraft({ location }: PendingSource): Draft {
  return draftToolList([], { kind: isServer(location) ? 'mcp' : 'openapi' })
}

/** Enough of a source to tell where its calls go and which credentials it takes. */
function withoutTools(pending: PendingSource, draft = emptyDraft(pending)): Source {
  const { name, location, settings } = pending
  return {
    name,
    location,
    settings,
    editionId: '',
    edition: { ...draft, tools: [], families: {}, retired: [] },
  }
}
