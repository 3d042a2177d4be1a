/** Which catalog files give each source, view and override, so that a second file does not undo the first. */

import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { getOwn, type Source, type SourceSettings, ToolprismError } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { withSecretVariables } from '../../credentials/secret-variables.ts'
import type { ChangeReport, InputProblem } from '../changes/change-report.ts'
import type { ChangeSet } from '../changes/change-set.ts'
import { hasSameServers, isSameApi } from '../import/replacing.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
import { briefLocation, canRefresh, kindOf, locationText } from '../kinds/source-kinds.ts'
import { type CatalogFile, LOCATIONS, SECTIONS } from './file-schema.ts'

const MEMO = 'entries of each catalog file'
/** A pipeline may apply its file from a new folder each time. */
const MAX_FILES = 20

/** The keys that a file gave for each of its entries, by names such as `sources.billing`. */
type GivenKeys = Record<string, string[]>

function hasLocation(keys: string[]): boolean {
  return LOCATIONS.some((location) => keys.includes(location))
}

export class FileOwners {
  /** A file that is gone was most likely moved, so it gives nothing. The last one applied comes first. */
  private readonly others: [path: string, given: GivenKeys][]

  private constructor(
    /** By path, in the order in which they were applied. */
    private readonly files: Record<string, GivenKeys>,
    /** The file that is being applied. One that came through `/api` has no path, and is not remembered. */
    private readonly path: string | undefined,
  ) {
    this.others = Object.entries(files)
      .filter(([other]) => other !== path && existsSync(other))
      .reverse()
  }

  static async read(store: Store, path: string | undefined): Promise<FileOwners> {
    return new FileOwners(JSON.parse((await store.database.get(MEMO)) ?? '{}'), path)
  }

  isOnlyFromThisFile(entry: string): boolean {
    return (
      Boolean(getOwn(getOwn(this.files, this.path ?? ''), entry)) && this.othersGiving(entry).length === 0
    )
  }

  /**
   * Where one file gives a source and another only some of its settings, each leaves what the other gave. Two files that
   * both say where it comes from are two versions of one entry, and the later counts.
   */
  withOthersSettings<Pending extends PendingSource>(source: Pending, existing: Source | undefined): Pending {
    const theirs = this.othersGiving(`sources.${source.name}`)
      .filter(({ keys }) => !(source.file?.hasLocation && hasLocation(keys)))
      .flatMap(({ keys }) => keys)
    const kept = Object.entries(existing?.settings ?? {}).filter(([key]) => theirs.includes(key))
    const others: SourceSettings = Object.fromEntries(kept.filter(([key]) => !(key in source.settings)))
    const { secretVariables } = withSecretVariables(others, existing?.settings.secretVariables)
    return { ...source, settings: withSecretVariables({ ...others, ...source.settings }, secretVariables) }
  }

  /** Throws if another file, or an import, gave a different source this name. */
  async requireSameSource(changeSet: ChangeSet, source: PendingSource): Promise<void> {
    const existing = changeSet.existing(source.name)
    if (!existing || locationText(existing) === locationText(source)) return
    const entry = `sources.${source.name}`
    const other = this.othersGiving(entry).find(({ keys }) => hasLocation(keys))?.path
    const wasImported = Object.values(this.files).every((given) => !hasLocation(getOwn(given, entry) ?? []))
    const isDifferent = other
      ? !(await this.isCopy(changeSet, existing, source, other))
      : wasImported && (await isOtherApi(changeSet, existing, source))
    if (!isDifferent) return
    throw new ToolprismError(
      'conflict',
      `would replace the source that ${other ?? 'an import'} gave (${briefLocation(existing)}). Give it another name, ` +
        `or run "toolprism remove ${source.name}" first. With --prune, this file replaces the whole catalog.`,
    )
  }

  /** A note for each entry of another file that this one changes. */
  takenOver({ sources, entries }: ChangeReport): InputProblem[] {
    const changed = [
      ...sources.filter(({ status }) => status === 'updated').map(({ name }) => `sources.${name}`),
      ...entries.filter(({ change }) => change === 'changed').map(({ name }) => name),
    ]
    return changed.flatMap((entry) =>
      this.othersGiving(entry)
        .slice(0, 1)
        .map(({ path }) => ({
          input: `${entry} of ${path}`,
          reason: 'where the two files differ, this one counts.',
        })),
    )
  }

  /** After `prune`, the catalog is this file's alone. */
  async record(store: Store, file: CatalogFile, prune = false): Promise<void> {
    const { files } = await FileOwners.read(store, this.path)
    const remembered = prune ? [] : Object.entries(files).filter(([path]) => path !== this.path)
    const given = Object.keys(SECTIONS).flatMap((section) =>
      Object.entries<object>(file[section as keyof typeof SECTIONS] ?? {}).map(([name, entry]) => [
        `${section}.${name}`,
        Object.keys(entry),
      ]),
    )
    if (this.path) remembered.push([this.path, Object.fromEntries(given)])
    await store.database.set(MEMO, JSON.stringify(Object.fromEntries(remembered.slice(-MAX_FILES))))
  }

  private othersGiving(entry: string): { path: string; keys: string[] }[] {
    return this.others.flatMap(([path, given]) => {
      const keys = getOwn(given, entry)
      return keys ? { path, keys } : []
    })
  }

  /** Whether the two files are two checkouts of one project, which give the same source from their own folders. */
  private async isCopy(
    changeSet: ChangeSet,
    existing: Source,
    source: PendingSource,
    other: string,
  ): Promise<boolean> {
    const relative = (one: Source | PendingSource, file = ''): string =>
      locationText(one).replaceAll(dirname(file), '.')
    if (relative(existing, other) !== relative(source, this.path)) return false
    if (canRefresh(source)) return true
    const discovery = await changeSet.discover(source)
    return (
      'draft' in discovery &&
      isSameApi(existing, discovery.draft) &&
      hasSameServers(existing, discovery.draft)
    )
  }
}

/** A file may take over an imported source that has moved. A command is not started only to find that out. */
async function isOtherApi(changeSet: ChangeSet, existing: Source, source: PendingSource): Promise<boolean> {
  if (canRefresh(source) && kindOf(source).touchesHost) return existing.edition.kind !== 'mcp'
  const discovery = await changeSet.refresh(source)
  return 'draft' in discovery && !isSameApi(existing, discovery.draft)
}
