import type { Annotations } from '../model/edition.ts'
import { messageOf } from '../model/errors.ts'
import { asArray, asBoolean, asObject, asString, isObject, type JsonObject } from '../model/json.ts'
import { type HttpOperation, isSafeMethod, type Scheme, type Server } from '../model/operation.ts'
import { plainText, toolProse } from '../model/prose.ts'
import { SchemaReader } from '../schemas/schema-reader.ts'
import { SchemaSet } from '../schemas/schema-set.ts'
import { type Draft, type DraftTool, emptyDraft } from './draft.ts'
import { chooseServer, readSchemes, readSecurity } from './openapi-access.ts'
import { JSON_MEDIA, MEDIA_TYPE, readBody } from './openapi-body.ts'
import { parameterKey, readParameters } from './openapi-parameters.ts'
import { resolve } from './resolve.ts'
import { upgradeOperation, upgradeRoot } from './swagger.ts'

const METHODS = new Set(['GET', 'PUT', 'POST', 'DELETE', 'OPTIONS', 'HEAD', 'PATCH', 'TRACE'])

export interface OpenApiOptions {
  /** The URL that the document came from, against which relative servers are resolved. */
  documentUrl?: URL | undefined
  /** What the gateway sends itself, and is therefore no argument: `header:X-Version`, `query:api_key`. */
  supplied?: readonly string[]
}

interface Reading {
  document: JsonObject
  documentUrl: URL | undefined
  server: Server | undefined
  supplied: Set<string>
  /** From a parameter's key to the scheme whose credential it carries. */
  carriers: Map<string, string>
  reader: SchemaReader
  schemas: SchemaSet
}

/** Reads OpenAPI 3 or Swagger 2.0. A fault in one operation skips that operation, with the reason. */
export function draftOpenApi(
  document: JsonObject,
  { documentUrl, supplied = [] }: OpenApiOptions = {},
): Draft {
  const root = isSwagger(document) ? upgradeRoot(document, documentUrl) : document
  const info = asObject(document.info)
  const schemes = readSchemes(document, root)
  const draft: Draft = {
    ...emptyDraft('openapi', asString(info.title), asString(info.description) || asString(info.summary)),
    tagDescriptions: new Map(
      asArray(document.tags)
        .map(asObject)
        .map((tag) => [asString(tag.name), plainText(asString(tag.description), 300)]),
    ),
  }
  const carriers = new Map(
    [...schemes].flatMap(([name, scheme]): [string, string][] =>
      'name' in scheme ? [[parameterKey(scheme.kind, scheme.name), name]] : [],
    ),
  )
  const fixed = supplied
    .map((scheme) => scheme.split(':'))
    .map(([place = '', name = '']) => parameterKey(place, name))
  const reading: Reading = {
    document,
    documentUrl,
    server: chooseServer(asArray(root.servers).length > 0 ? root.servers : [{ url: '/' }], documentUrl),
    supplied: new Set([...carriers.keys(), ...fixed]),
    carriers,
    reader: new SchemaReader(document, draft.definitions, (warning) => draft.warnings.push(warning)),
    schemas: new SchemaSet(draft.definitions),
  }

  const attempt = (operation: string, read: () => void): void => {
    try {
      read()
    } catch (error) {
      draft.skipped.push({ operation, reason: messageOf(error) })
    }
  }
  for (const [path, rawItem] of Object.entries(asObject(document.paths))) {
    if (path.startsWith('x-')) continue
    attempt(path, () => {
      const item = resolve(document, rawItem)
      for (const [key, raw] of Object.entries(item)) {
        const method = key.toUpperCase()
        if (!METHODS.has(method)) continue
        attempt(`${method} ${path}`, () => draft.tools.push(readTool(reading, { method, path, item }, raw)))
      }
    })
  }
  return { ...draft, ...accessOf(draft.tools, schemes) }
}

function isSwagger(document: JsonObject): boolean {
  return (asString(document.openapi) || asString(document.swagger)).startsWith('2')
}

/** Before 3.1, the specification has consumers ignore a body on a GET. */
function takesBody(document: JsonObject, method: string): boolean {
  if (method === 'GET') return /^3\.[1-9]/.test(asString(document.openapi))
  return method !== 'HEAD' && method !== 'TRACE'
}

function readTool(
  reading: Reading,
  at: { method: string; path: string; item: JsonObject },
  raw: unknown,
): DraftTool {
  const { document, reader, schemas } = reading
  const { method, path, item } = at
  if (!isObject(raw)) throw new Error('the operation is empty')
  const written = resolve(document, raw)
  // An operation's parameter replaces the path's parameter of the same name and place.
  const inherited = [...asArray(item.parameters), ...asArray(written.parameters)]
    .map((parameter) => resolve(document, parameter))
    .map((parameter): [string, JsonObject] => [
      parameterKey(asString(parameter.in), asString(parameter.name)),
      parameter,
    ])
  const parameters = [...new Map(inherited).values()]
  const source = isSwagger(document)
    ? upgradeOperation(document, written, parameters)
    : { ...written, parameters }

  const hasOwnSchemes = isSwagger(document) && asArray(written.schemes).length > 0
  const overriding = hasOwnSchemes
    ? upgradeRoot({ ...document, schemes: written.schemes }, reading.documentUrl)
    : written
  const servers = [overriding.servers, item.servers].find((list) => asArray(list).length > 0)
  const { requestBody, responses } = source as JsonObject
  const operation: HttpOperation = {
    kind: 'http',
    method,
    path,
    server: servers ? chooseServer(servers, reading.documentUrl) : reading.server,
    parameters: readParameters(asArray(source.parameters).map(asObject), path, reading.supplied, reader),
    body: takesBody(document, method) ? readBody(resolve(document, requestBody), reader, schemas) : undefined,
    accept: acceptedMedia(document, responses),
    security: readSecurity(
      written.security ?? document.security,
      inherited.flatMap(([key]) => reading.carriers.get(key) ?? []),
    ),
  }

  const deprecated = asBoolean(written.deprecated) ?? false
  const prose = written.summary || written.description ? written : item
  return {
    original: asString(written.operationId),
    method,
    path,
    ...toolProse(
      { summary: asString(prose.summary), description: asString(prose.description), deprecated },
      `${method} ${path}`,
    ),
    deprecated,
    tags: [written.tags].flat().map(asString).filter(Boolean),
    annotations: annotationsOf(method),
    operation,
  }
}

function annotationsOf(method: string): Annotations {
  const isSafe = isSafeMethod(method)
  return {
    readOnlyHint: isSafe,
    destructiveHint: !isSafe && method !== 'POST',
    idempotentHint: method !== 'POST' && method !== 'PATCH',
    openWorldHint: true,
  }
}

/** JSON if a successful reply can be had as JSON, else whatever the document offers. */
function acceptedMedia(document: JsonObject, responses: unknown): string | undefined {
  const offered = Object.entries(asObject(responses))
    .filter(([status]) => status.startsWith('2'))
    .flatMap(([, response]) => {
      try {
        return Object.keys(asObject(resolve(document, response).content))
      } catch {
        return []
      }
    })
    .filter((type) => MEDIA_TYPE.test(type))
  const json =
    offered.find((type) => type === 'application/json') ?? offered.find((type) => JSON_MEDIA.test(type))
  return json ?? ([...new Set(offered)].join(', ') || undefined)
}

function accessOf(
  tools: DraftTool[],
  schemes: Map<string, Scheme>,
): Pick<Draft, 'servers' | 'schemes' | 'secured'> {
  const servers = new Map<string, Server>()
  const uses = new Map<string, number>()
  let secured = false
  for (const { operation } of tools) {
    if (operation.kind !== 'http') continue
    if (operation.server) servers.set(JSON.stringify(operation.server), operation.server)
    const alternatives = operation.security ?? []
    for (const name of alternatives.flat()) uses.set(name, (uses.get(name) ?? 0) + 1)
    secured ||= alternatives.length > 0 && alternatives.every((names) => names.length > 0)
  }
  const ranked = [...schemes].sort(([a], [b]) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0))
  return { servers: [...servers.values()], schemes: Object.fromEntries(ranked), secured }
}
