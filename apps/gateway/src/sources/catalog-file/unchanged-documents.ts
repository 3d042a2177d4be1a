/**
 * Spares the import of a local document when it would give what the catalog has already. Each import leaves a
 * fingerprint of what went into it and what came out. Files are compared by their content, never by their times.
 */

import { hash } from 'node:crypto'
import { statSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { type Catalog, groupBy, type Source, throwWithPrefix } from '@toolprism/catalog'
import type { SecretAddress, Store } from '@toolprism/catalog/store'
import { buildId } from '../../config/package-files.ts'
import { maskedSettings } from '../../credentials/masked-values.ts'
import { SHARED } from '../../credentials/vault.ts'
import type { Workspace } from '../../workspace.ts'
import type { ChangeSet } from '../changes/change-set.ts'
import { localPathOf, type OnFile, readFilesAgain } from '../documents/read-document.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
import { storedSchemes, suppliedSchemes } from '../kinds/supplied-schemes.ts'

const MEMO = 'fingerprints of local documents'

/** What an import used, beside the source's settings and the importer. */
interface Inputs {
  /** By URL, with the main file first: the hash of its content, or why it could not be read. */
  files: Map<string, string>
  /** The names of the credentials that are sent with every call. They replace arguments. */
  supplied: string[]
}

interface Remembered {
  /** The URLs of the files that the document refers to. */
  references: string[]
  fingerprint: string
}

export class UnchangedDocuments {
  private readonly imported = new Map<string, Inputs>()
  private readonly importer = `${buildId()} on Node ${process.version}`

  private constructor(
    private readonly workspace: Workspace,
    private readonly changeSet: ChangeSet,
    private readonly remembered: Map<string, Remembered>,
    /** The shared secrets, by their source's id. */
    private readonly secrets: Map<string, SecretAddress[]>,
  ) {}

  static async open(workspace: Workspace, changeSet: ChangeSet): Promise<UnchangedDocuments> {
    const { store } = workspace
    const secrets = groupBy(await store.secrets.find({ principalId: SHARED }), ({ sourceId }) => sourceId)
    return new UnchangedDocuments(workspace, changeSet, await readMemo(store), secrets)
  }

  /** Puts a source into the change. Its document is imported unless that would change nothing. */
  async put(source: PendingSource): Promise<void> {
    const { changeSet } = this
    const existing = changeSet.existing(source.name)
    const stored = (this.secrets.get(existing?.id ?? '') ?? []).map(({ scheme }) => scheme)
    const supplied = suppliedTo(source, stored)
    if (await this.isUnchanged(source, supplied)) return changeSet.putUnchanged(source)

    const files: Inputs['files'] = new Map()
    const discovery = await changeSet
      .discover({ ...source, onFile: hashingInto(files) })
      .catch((error) => throwWithPrefix(source.label, error))
    await changeSet.put(source, discovery)
    // If a credential came or went meanwhile, it is not known which ones the import saw.
    if (isDeepStrictEqual(supplied, suppliedTo(source, await storedSchemes(this.workspace.store, existing))))
      this.imported.set(source.name, { files, supplied })
  }

  /** Call it in the transaction that publishes `catalog`. */
  async record(store: Store, { sources }: Catalog): Promise<void> {
    const before = await readMemo(store)
    const after = new Map([...before].filter(([name]) => sources.has(name)))
    for (const [name, inputs] of this.imported) {
      const source = sources.get(name)
      // While a change waits for review, the published tools are not those of these inputs.
      if (!source || source.waiting) after.delete(name)
      else {
        const [, ...references] = inputs.files.keys()
        after.set(name, { references, fingerprint: this.fingerprintOf(source, inputs) })
      }
    }
    if (!isDeepStrictEqual(before, after)) await store.database.set(MEMO, JSON.stringify([...after]))
  }

  private async isUnchanged(source: PendingSource, supplied: string[]): Promise<boolean> {
    const existing = this.changeSet.existing(source.name)
    const remembered = this.remembered.get(source.name)
    if (!existing || !remembered || !isSettled(existing) || !hasSameParts(existing, source)) return false
    // A pipe can be read only once, and the import needs it.
    if (!isRegularFile(localPathOf(source))) return false
    const files: Inputs['files'] = new Map()
    await readFilesAgain(this.workspace, { ...source, onFile: hashingInto(files) }, remembered.references)
    return remembered.fingerprint === this.fingerprintOf(existing, { files, supplied })
  }

  /** It has no secret value in it: no import reads one, and a hash would let a weak one be guessed. */
  private fingerprintOf(source: Source, { files, supplied }: Inputs): string {
    const { id, editionId, location } = source
    const settings = { ...source.settings, ...maskedSettings(source) }
    const { maxDocument } = this.workspace.settings
    const parts = [this.importer, maxDocument, [...files], supplied, id, location, settings, editionId]
    return hash('sha256', JSON.stringify(parts))
  }
}

function suppliedTo(source: PendingSource, stored: string[]): string[] {
  return [...new Set(suppliedSchemes(source, stored))].sort()
}

function isRegularFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

async function readMemo({ database }: Store): Promise<Map<string, Remembered>> {
  return new Map(JSON.parse((await database.get(MEMO)) ?? '[]'))
}

function hashingInto(files: Inputs['files']): OnFile {
  return (url, content) =>
    files.set(url.href, Buffer.isBuffer(content) ? hash('sha256', content) : `unread: ${content.message}`)
}

/** False where importing the same document again may still change the source. */
function isSettled({ waiting, variableOrigins, settings, edition }: Source): boolean {
  // A name that the settings ask for may have been another source's, and be free now.
  const names = new Set(edition.tools.map(({ name }) => name))
  return !waiting && !variableOrigins && Object.values(settings.names ?? {}).every((name) => names.has(name))
}

function hasSameParts(existing: Source, { location, settings }: PendingSource): boolean {
  return isDeepStrictEqual(existing.location, location) && isDeepStrictEqual(existing.settings, settings)
}
