/**
 * Swagger 2.0 as OpenAPI 3. The upgrader sees one operation at a time, with its references resolved, so
 * that a fault costs only that operation and split documents upgrade like whole ones.
 */
import { upgradeFromTwoToThree } from '@scalar/openapi-upgrader/2.0-to-3.0'
import { asArray, asObject, asString, type JsonObject } from '../model/json.ts'

const STYLES = new Map([
  ['csv', 'form'],
  ['ssv', 'spaceDelimited'],
  ['pipes', 'pipeDelimited'],
  ['tsv', 'tabDelimited'],
])

function upgrade(part: JsonObject): JsonObject {
  return upgradeFromTwoToThree(structuredClone({ ...part, swagger: '2.0' }))
}

/** The servers and security schemes. With no scheme or host, the specification takes the document's own. */
export function upgradeRoot(document: JsonObject, documentUrl: URL | undefined): JsonObject {
  const { basePath, securityDefinitions } = document
  const host = document.host ?? documentUrl?.host
  const schemes =
    asArray(document.schemes).length > 0 ? document.schemes : [documentUrl?.protocol.slice(0, -1) ?? 'https']
  return upgrade({ host, basePath, schemes, securityDefinitions })
}

export function upgradeOperation(
  document: JsonObject,
  operation: JsonObject,
  parameters: JsonObject[],
): JsonObject {
  const fields = parameters.filter((parameter) => parameter.in === 'formData')
  const hasFile = fields.some((field) => field.type === 'file')
  const declared = asArray(operation.consumes ?? document.consumes).map(asString)
  const forms = declared.map((type) => type.replace(/;.*/, '')).filter((type) => type.includes('form'))
  const defaultForm = hasFile ? 'multipart/form-data' : 'application/x-www-form-urlencoded'
  const [offered, fallback] = fields.length > 0 ? [forms, defaultForm] : [declared, 'application/json']
  const consumes = offered.length > 0 ? offered : [fallback]

  const { paths } = upgrade({ paths: { '/': { post: { parameters, consumes } } } })
  const upgraded = asObject(asObject(asObject(paths)['/']).post)
  const body = asObject(upgraded.requestBody)
  const styleOf = (parameter: JsonObject | undefined): JsonObject | undefined => {
    if (parameter?.type !== 'array') return undefined
    const style = STYLES.get(asString(parameter.collectionFormat) || 'csv')
    return { style: style ?? 'form', explode: !style }
  }

  // The upgrader drops `tsv`, the default `csv` of form fields, and that a required field needs a body.
  if (fields.some((field) => field.required)) body.required = true
  for (const media of fields.length > 0 ? Object.values(asObject(body.content)) : []) {
    asObject(media).encoding = Object.fromEntries(fields.map((field) => [field.name, styleOf(field)]))
  }
  const keyOf = (parameter: JsonObject): string => `${asString(parameter.in)} ${asString(parameter.name)}`
  const written = new Map(parameters.map((parameter) => [keyOf(parameter), parameter]))
  const produces = asArray(operation.produces ?? document.produces).map((type) => [asString(type), {}])
  return {
    ...operation,
    requestBody: upgraded.requestBody,
    responses: { 200: { content: Object.fromEntries(produces) } },
    parameters: asArray(upgraded.parameters)
      .map(asObject)
      .map((parameter) => ({ ...parameter, ...styleOf(written.get(keyOf(parameter))) })),
  }
}
