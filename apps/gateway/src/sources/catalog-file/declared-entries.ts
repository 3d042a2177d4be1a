/**
 * The views and overrides of a catalog file. An entry that a file gave goes when the file drops it. One that
 * was made by a command or in the console exists nowhere else, so like a source it goes only with `--prune`.
 */

import { type CatalogEditor, getOwn } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import type { CatalogFile } from './file-schema.ts'

const SECTIONS = ['views', 'tools', 'families'] as const
const LAST_APPLIED = 'entries of the catalog file'

/** Returns those that the file lacks and that stay, named like `views.support`. */
export async function putEntries(
  { database }: Store,
  editor: CatalogEditor,
  file: CatalogFile,
  prune = false,
): Promise<string[]> {
  const wasDeclared = new Set<string>(JSON.parse((await database.get(LAST_APPLIED)) ?? '[]'))
  const keptEntries = <T>(section: (typeof SECTIONS)[number], entries: Record<string, T>): [string, T][] =>
    Object.entries(entries).filter(
      ([key]) => !prune && !getOwn<object>(file[section], key) && !wasDeclared.has(`${section}.${key}`),
    )
  editor.edit((manifest) => {
    for (const section of SECTIONS) {
      const kept = Object.fromEntries(keptEntries<object>(section, manifest[section]))
      Object.assign(manifest, { [section]: { ...kept, ...file[section] } })
    }
  })
  return SECTIONS.flatMap((section) =>
    keptEntries<object>(section, editor.base.manifest[section]).map(([key]) => `${section}.${key}`),
  )
}

export function recordEntries({ database }: Store, file: CatalogFile): Promise<void> {
  const names = SECTIONS.flatMap((section) =>
    Object.keys(file[section] ?? {}).map((key) => `${section}.${key}`),
  )
  return database.set(LAST_APPLIED, JSON.stringify(names))
}
