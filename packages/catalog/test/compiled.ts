import { draftOpenApi } from '../src/importers/openapi.ts'
import { parseExact } from '../src/model/exact-json.ts'
import { Callable } from '../src/requests/bind-arguments.ts'
import { buildRequest, serverUrl } from '../src/requests/build-request.ts'
import { compileSource } from '../src/revisions/compile-source.ts'
import { SchemaSet } from '../src/schemas/schema-set.ts'

export const SEEDED = { seed: 20_260_728, numRuns: 300 }

/** The tool of a document with one operation, through the same JSON texts that the store would hold. */
export function toolOf(key, operation, rest = {}, settings = {}, presets = undefined) {
  const [method, path] = key.split(' ')
  const version =
    'swagger' in rest ? { host: 'api.test' } : { openapi: '3.1.0', servers: [{ url: 'https://api.test' }] }
  const draft = draftOpenApi({
    ...version,
    paths: { [path]: { [method.toLowerCase()]: operation } },
    ...rest,
  })
  if (draft.skipped.length > 0) throw new Error(draft.skipped[0].reason)
  const { definitions, details } = compileSource(draft, { source: 'test', settings })
  const [stored, schemas] = [parseExact(details[0].operation), new SchemaSet(parseExact(definitions))]
  const callable = new Callable(stored, schemas, presets)
  return {
    listing: JSON.parse(details[0].listing),
    callable,
    request: (args = {}) =>
      buildRequest(stored, callable.bind(args), {
        server: serverUrl(stored.server, settings),
        settings,
        schemas,
      }),
  }
}

export function bodyOf(mediaType, schema, encoding = undefined) {
  return { requestBody: { required: true, content: { [mediaType]: { schema, encoding } } } }
}
