/** The same as `expectation.ts`, for a source. */

import { type CatalogEditor, getOwn, type JsonObject, type Source } from '@toolprism/catalog'
import { maskedSettings } from '../../credentials/masked-values.ts'
import { originsOf, shownLocation } from '../kinds/source-kinds.ts'
import { type Expectation, requireAsExpected } from './expectation.ts'

/** What a change may expect of a source: its `id`, `location`, `origins` and each of its settings, as they are listed. */
export function listedFields(source: Source): JsonObject {
  const { id, settings } = source
  return {
    ...settings,
    ...maskedSettings(source),
    id,
    location: shownLocation(source),
    origins: originsOf(source),
  }
}

export function requireSourceAsExpected(
  name: string,
  source: Source | undefined,
  expected: Expectation,
): void {
  if (expected !== undefined) requireAsExpected('source', name, source && listedFields(source), expected)
}

/** Checks now, and again on the manifest that the change is published on. Call it before the other edits. */
export function expectSource(editor: CatalogEditor, name: string, expected: Expectation): void {
  const source = editor.base.sources.get(name)
  requireSourceAsExpected(name, source, expected)
  editor.edit(({ sources }) => {
    const record = getOwn(sources, name)
    requireSourceAsExpected(
      name,
      source && record && { ...source, ...record, edition: source.edition, waiting: source.waiting },
      expected,
    )
  })
}
