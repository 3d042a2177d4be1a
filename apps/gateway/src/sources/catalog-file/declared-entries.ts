/**
 * The views and overrides of a catalog file. An entry goes when the file that gave it drops it. One that came
 * from another file, a command or the console goes only with `--prune`, as a source does.
 */

import { type CatalogEditor, getOwn } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import type { CatalogFile } from './file-schema.ts'

const SECTIONS = ['views', 'tools', 'families'] as const
const OWNERS = 'catalog file of each entry'

/** The path of the file that last gave each entry, by names such as `views.support`. */
async function readOwners({ database }: Store): Promise<Record<string, string>> {
  return JSON.parse((await database.get(OWNERS)) ?? '{}')
}

/** Returns those that the file lacks and that stay, named like `views.support`. */
export async function putEntries(
  store: Store,
  editor: CatalogEditor,
  file: CatalogFile,
  path: string | undefined,
  prune = false,
): Promise<string[]> {
  const owners = await readOwners(store)
  const isDropped = (entry: string): boolean =>
    prune || (path !== undefined && getOwn(owners, entry) === path)
  const keptEntries = <T>(section: (typeof SECTIONS)[number], entries: Record<string, T>): [string, T][] =>
    Object.entries(entries).filter(
      ([key]) => !getOwn<object>(file[section], key) && !isDropped(`${section}.${key}`),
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

export async function recordEntries(
  store: Store,
  file: CatalogFile,
  path: string | undefined,
): Promise<void> {
  const others = Object.entries(await readOwners(store)).filter(([, owner]) => owner !== path)
  const declared = SECTIONS.flatMap((section) =>
    Object.keys(file[section] ?? {}).map((key) => [`${section}.${key}`, path]),
  )
  await store.database.set(OWNERS, JSON.stringify(Object.fromEntries([...others, ...declared])))
}
