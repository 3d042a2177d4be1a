/** Which catalog file gave each source, view and override, so that a second file does not undo the first in silence. */

import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { getOwn, type Source, ToolprismError } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import type { ChangeReport, InputProblem } from '../changes/change-report.ts'
import type { ChangeSet } from '../changes/change-set.ts'
import { hasSameServers, isSameApi } from '../import/replacing.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
import { canRefresh, locationText, shownLocation } from '../kinds/source-kinds.ts'
import { type CatalogFile, SECTIONS } from './file-schema.ts'

const MEMO = 'catalog file of each entry'

export class FileOwners {
  private constructor(
    /** The path of the file that last gave each entry, by names such as `views.support`. */
    private readonly owners: Record<string, string>,
    /** The file that is being applied. One that came through `/api` has no path, and owns nothing. */
    private readonly path: string | undefined,
  ) {}

  static async read(store: Store, path: string | undefined): Promise<FileOwners> {
    return new FileOwners(JSON.parse((await store.database.get(MEMO)) ?? '{}'), path)
  }

  isFromThisFile(entry: string): boolean {
    return this.path !== undefined && getOwn(this.owners, entry) === this.path
  }

  /** Throws if another file gave a different source this name. */
  async requireSameSource(changeSet: ChangeSet, source: PendingSource): Promise<void> {
    const existing = changeSet.existing(source.name)
    const other = this.otherFileOf(`sources.${source.name}`)
    if (!existing || !other || locationText(existing) === locationText(source)) return
    if (await this.isCopy(changeSet, existing, source, other)) return
    throw new ToolprismError(
      'conflict',
      `would replace the source that ${other} gave (${shownLocation(existing)}). Give it another name, ` +
        `or run "toolprism remove ${source.name}" first. With --prune, this file replaces the whole catalog.`,
    )
  }

  /** A note for each entry of another file that this one changes. */
  takenOver({ sources, entries }: ChangeReport): InputProblem[] {
    const changed = [
      ...sources.filter(({ status }) => status === 'updated').map(({ name }) => `sources.${name}`),
      ...entries.filter(({ change }) => change === 'changed').map(({ name }) => name),
    ]
    return changed.flatMap((entry) => {
      const other = this.otherFileOf(entry)
      return other
        ? { input: `${entry} of ${other}`, reason: 'this file gives it too, and so replaces it.' }
        : []
    })
  }

  async record(store: Store, file: CatalogFile): Promise<void> {
    const { owners } = await FileOwners.read(store, this.path)
    const others = Object.entries(owners).filter(([, owner]) => owner !== this.path)
    const declared = Object.keys(SECTIONS).flatMap((section) =>
      Object.keys(file[section as keyof typeof SECTIONS] ?? {}).map((key) => [
        `${section}.${key}`,
        this.path,
      ]),
    )
    await store.database.set(MEMO, JSON.stringify(Object.fromEntries([...others, ...declared])))
  }

  /** A file that is gone was most likely moved, so it owns nothing. */
  private otherFileOf(entry: string): string | undefined {
    const owner = getOwn(this.owners, entry)
    return owner && owner !== this.path && existsSync(owner) ? owner : undefined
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
