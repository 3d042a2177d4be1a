import type { CompiledSource } from '../model/edition.ts'
import { MissingToolsError } from '../model/errors.ts'
import { parseExact } from '../model/exact-json.ts'
import { Callable } from '../requests/bind-arguments.ts'
import { SchemaSet } from '../schemas/schema-set.ts'
import type { EditionOperations, ToolDetails } from './catalog.ts'

export type UnstoredEdition = Pick<CompiledSource, 'definitions' | 'details'>

/** The details of a dry run's catalog. `unstored` has the editions that the store lacks, by id. */
export function withUnstored(
  stored: ToolDetails,
  unstored: ReadonlyMap<string, UnstoredEdition>,
): ToolDetails {
  if (unstored.size === 0) return stored
  const details = new Map(
    [...unstored].flatMap(([id, compiled]) => compiled.details.map((tool) => [`${id}/${tool.name}`, tool])),
  )
  const schemaSets = new Map<string, SchemaSet>()

  async function operations(edition: string, names: readonly string[]): Promise<EditionOperations> {
    const compiled = unstored.get(edition)
    if (!compiled) return stored.operations(edition, names)
    const schemas = schemaSets.get(edition) ?? new SchemaSet(parseExact(compiled.definitions))
    schemaSets.set(edition, schemas)
    const texts = names.map((name) => details.get(`${edition}/${name}`)?.operation ?? '')
    return { operations: texts.map((text) => parseExact(text)), schemas }
  }

  return {
    async listings(addresses) {
      const others = await stored.listings(addresses.filter(({ edition }) => !unstored.has(edition)))
      return addresses.map(
        ({ edition, name }) => details.get(`${edition}/${name}`)?.listing ?? others.shift() ?? '',
      )
    },
    async operation(address) {
      const text = details.get(`${address.edition}/${address.name}`)?.operation
      return text === undefined ? stored.operation(address) : parseExact(text)
    },
    async callable({ edition, name }) {
      const read = await operations(edition, [name])
      const [operation] = read.operations
      if (!operation) throw new MissingToolsError()
      return new Callable(operation, read.schemas)
    },
    operations,
  }
}
