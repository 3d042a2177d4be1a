import { ToolprismError } from '../model/errors.ts'
import {
  asArray,
  asBoolean,
  asObject,
  asString,
  isObject,
  type JsonObject,
  mapValues,
} from '../model/json.ts'
import type { HttpOperation, Server } from '../model/operation.ts'
import { METHODS, parameterKey } from '../model/operation.ts'
import { plainText, toolProse } from '../model/prose.ts'
import { resolveReference } from '../schemas/pointer.ts'
import { membersOf } from '../schemas/portable.ts'
import { SchemaReader } from '../schemas/schema-reader.ts'
import { SchemaSet } from '../schemas/schema-set.ts'
import { type Draft, type DraftTool, emptyDraft, skipOperation } from './draft.ts'
import { httpAnnotations } from './http-annotations.ts'
import { readRequestBody } from './openapi-body.ts'
import { ParameterReader, withoutSuppliedNamesakes } from './openapi-parameters.ts'
import { ReplyReader } from './openapi-reply.ts'
import { SecuritySchemes } from './openapi-security.ts'
import { basePathOf, chooseServer, type DocumentOrigin, localhostWarning } from './openapi-servers.ts'
import { upgradeOperation, upgradeRoot } from './swagger.ts'

const METHOD_NAME = /^[A-Z][A-Z0-9_-]{0,31}$/

export interface OpenApiOptions extends DocumentOrigin {
  /** What the gateway sends itself: `header:X-Version`, `query:api_key`. */
  supplied?: readonly string[]
}

interface ImportContext {
  document: JsonObject
  from: DocumentOrigin
  security: SecuritySchemes
  server: Server | undefined
  supplied: Set<string>
  /** From a parameter's key to the scheme whose credential it carries. */
  schemeByParameter: Map<string, string>
  reader: SchemaReader
  parameters: ParameterReader
  replies: ReplyReader
  schemas: SchemaSet
}

/** One operation as the document has it. */
interface OperationEntry {
  method: string
  path: string
  pathItem: JsonObject
  raw: unknown
}

/** Reads OpenAPI 3 or Swagger 2.0. An error in one operation skips that operation, with the reason. */
export function draftOpenApi(document: JsonObject, { supplied = [], ...from }: OpenApiOptions = {}): Draft {
  const root = isSwagger(document) ? upgradeRoot(document, from.documentUrl) : document
  const info = asObject(document.info)
  const security = new SecuritySchemes(document, root)
  const draft = emptyDraft(
    'openapi',
    asString(info.title),
    asString(info.description) || asString(info.summary),
  )
  for (const tag of asArray(document.tags).map(asObject)) {
    draft.tagDescriptions.set(asString(tag.name), plainText(asString(tag.description), 300))
  }

  const schemeByParameter = new Map<string, string>()
  for (const [name, scheme] of security.entries()) {
    if ('name' in scheme) schemeByParameter.set(parameterKey(scheme.kind, scheme.name), name)
  }
  const namesServer = isSwagger(document)
    ? Boolean(document.host || document.basePath)
    : asArray(root.servers).length > 0
  const basePath =
    from.documentUrl && !namesServer
      ? basePathOf(Object.keys(asObject(document.paths)), from.documentUrl)
      : undefined
  const reader = new SchemaReader(document, draft.definitions, (warning) => draft.warnings.push(warning))
  const context: ImportContext = {
    document,
    from,
    security,
    server: chooseServer(
      namesServer ? root.servers : [{ url: basePath?.isCertain ? basePath.path : '/' }],
      from,
    ),
    supplied: new Set(supplied.map(suppliedParameterKey)),
    schemeByParameter,
    reader,
    parameters: new ParameterReader(reader, new Set(schemeByParameter.keys())),
    replies: new ReplyReader(document),
    schemas: new SchemaSet(draft.definitions),
  }

  for (const [path, rawItem] of Object.entries(asObject(document.paths))) {
    if (path.startsWith('x-')) continue
    try {
      addOperations(draft, context, path, resolveReference(document, rawItem))
    } catch (error) {
      skipOperation(draft, path, error)
    }
  }
  draft.warnings.push(...localhostWarning(root.servers, context.server, from))
  const access = { servers: serversOf(draft.tools), schemes: security.ranked(), secured: security.secured }
  const isAtDefault = draft.tools.some(
    ({ operation }) => operation.kind === 'http' && operation.server === context.server,
  )
  return {
    ...draft,
    ...access,
    ...(basePath &&
      isAtDefault && {
        basePath: { steps: basePath.path.split('/').length - 1, isCertain: basePath.isCertain },
      }),
  }
}

function addOperations(draft: Draft, context: ImportContext, path: string, pathItem: JsonObject): void {
  const usual = Object.entries(pathItem).filter(([key]) => METHODS.has(key.toUpperCase()))
  for (const [key, raw] of [...usual, ...Object.entries(asObject(pathItem.additionalOperations))]) {
    const method = key.toUpperCase()
    try {
      if (!METHOD_NAME.test(method) || method === 'CONNECT')
        throw new ToolprismError('invalid', 'that method cannot be sent')
      draft.tools.push(readTool(context, { method, path, pathItem, raw }))
    } catch (error) {
      skipOperation(draft, `${method} ${path}`, error)
    }
  }
}

function suppliedParameterKey(supplied: string): string {
  const [location = '', name = ''] = supplied.split(':')
  return parameterKey(location, name)
}

function isSwagger(document: JsonObject): boolean {
  return (asString(document.openapi) || asString(document.swagger)).startsWith('2')
}

/** Before 3.1, the specification has consumers ignore a body on a GET. */
function takesBody(document: JsonObject, method: string): boolean {
  if (method === 'GET') return /^3\.[1-9]/.test(asString(document.openapi))
  return method !== 'HEAD' && method !== 'TRACE'
}

function readTool(context: ImportContext, entry: OperationEntry): DraftTool {
  const { method, path, pathItem, raw } = entry
  if (!isObject(raw)) throw new ToolprismError('invalid', 'the operation is empty')
  const declared = resolveReference(context.document, raw)
  const operation = readOperation(context, entry, declared)

  const deprecated = asBoolean(declared.deprecated) ?? false
  const written = declared.summary || declared.description ? declared : pathItem
  const prose = { summary: asString(written.summary), description: asString(written.description), deprecated }
  const { summary, description } = toolProse(prose, `${method} ${path}`)
  const original = asString(declared.operationId)
  return {
    original,
    method,
    path,
    summary,
    description,
    deprecated,
    tags: (Array.isArray(declared.tags) ? declared.tags : [declared.tags]).map(asString).filter(Boolean),
    annotations: httpAnnotations({ original, method, path, summary }),
    operation,
  }
}

function readOperation(context: ImportContext, entry: OperationEntry, declared: JsonObject): HttpOperation {
  const { document, reader, schemas } = context
  const { method, path, pathItem } = entry
  const listed = [...asArray(pathItem.parameters), ...asArray(declared.parameters)].map((parameter) =>
    withMediaTypes(document, resolveReference(document, parameter)),
  )
  const byKey = new Map<string, JsonObject>()
  const parameterSchemes: string[] = []
  for (const parameter of listed) {
    const key = parameterKey(asString(parameter.in), asString(parameter.name))
    // An operation's parameter replaces the path's parameter of the same name and location.
    byKey.set(key, parameter)
    const scheme = context.schemeByParameter.get(key)
    if (scheme !== undefined) parameterSchemes.push(scheme)
  }
  const parameters = [...byKey.values()]
  const openApi3: JsonObject = isSwagger(document)
    ? upgradeOperation(document, declared, parameters)
    : { parameters, requestBody: declared.requestBody, responses: declared.responses }

  const all = context.parameters.read(asArray(openApi3.parameters).map(asObject), path)
  const body = takesBody(document, method)
    ? readRequestBody(
        requestBodyOf(document, openApi3),
        { method, parameters: all, cannotSayNull: isSwagger(document) },
        reader,
        schemas,
      )
    : undefined
  const members = body && context.supplied.size > 0 ? membersOf(body.schema, schemas) : []
  const bodyNames = members.map(({ name }) => name)
  const server = operationServer(context, declared, pathItem)
  const { accept, reply } = context.replies.read({ method, declared, responses: openApi3.responses })

  return {
    kind: 'http',
    method,
    path,
    server,
    parameters: withoutSuppliedNamesakes(all, bodyNames, context.supplied),
    body,
    accept,
    reply,
    security: context.security.read(declared.security ?? document.security, parameterSchemes),
  }
}

function requestBodyOf(document: JsonObject, operation: JsonObject): JsonObject {
  return withMediaTypes(document, resolveReference(document, operation.requestBody))
}

/** Since OpenAPI 3.2, each media type under `content` may be a reference. */
function withMediaTypes(document: JsonObject, owner: JsonObject): JsonObject {
  if (!isObject(owner.content) || !asString(document.openapi).startsWith('3.2')) return owner
  return { ...owner, content: mapValues(owner.content, (media) => resolveReference(document, media)) }
}

/** The operation's own server, or else its path's, or else the document's. */
function operationServer(
  context: ImportContext,
  declared: JsonObject,
  pathItem: JsonObject,
): Server | undefined {
  const { document, from } = context
  const hasOwnSchemes = isSwagger(document) && asArray(declared.schemes).length > 0
  const ownServers = hasOwnSchemes
    ? upgradeRoot({ ...document, schemes: declared.schemes }, from.documentUrl).servers
    : declared.servers
  const servers = [ownServers, pathItem.servers].find((list) => asArray(list).length > 0)
  return servers ? chooseServer(servers, from) : context.server
}

function serversOf(tools: DraftTool[]): Server[] {
  const servers = tools.flatMap(({ operation }) => (operation.kind === 'http' && operation.server) || [])
  return [...new Map([...new Set(servers)].map((server) => [JSON.stringify(server), server])).values()]
}
