import type { CompiledSource } from '../model/edition.ts'
import { MissingToolsError } from '../model/errors.ts'
import { parseExact } from '../model/exact-json.ts'
import { Callable } from '../requests/bind-arguments.ts'
import { SchemaSet } from '../schemas/schema-set.ts'
import type { ToolDetails } from './catalog.ts'

/** The details of a dry run's catalog. `unstored` has the editions that the store lacks, by id. */
export function withUnstored(
  stored: ToolDetails,
  unstored: ReadonlyMap<string, CompiledSource>,
): ToolDetails {
  if (unstored.size === 0) return stored
  const details = new Map(
    [...unstored].flatMap(([id, compiled]) => compiled.details.map((tool) => [`${id}/${tool.name}`, tool])),
  )
  const schemaSets = new Map<string, SchemaSet>()

  function callableOf(edition: string, name: string): Callable {
    const [compiled, tool] = [unstored.get(edition), details.get(`${edition}/${name}`)]
    if (!compiled || !tool) throw new MissingToolsError()
    const schemas = schemaSets.get(edition) ?? new SchemaSet(parseExact(compiled.definitions))
    schemaSets.set(edition, schemas)
    return new Callable(parseExact(tool.operation), schemas)
  }

  return {
    async listings(addresses) {
      const others = await stored.listings(addresses.filter(({ edition }) => !unstored.has(edition)))
      return addresses.map(
        ({ edition, name }) => details.get(`${edition}/${name}`)?.listing ?? others.shift() ?? '',
      )
    },
    callable: async (address) =>
      unstored.has(address.edition) ? callableOf(address.edition, address.name) : stored.callable(address),
    callables: async (edition, names) =>
      unstored.has(edition)
        ? names.map((name) => callableOf(edition, name))
        : stored.callables(edition, names),
  }
}
