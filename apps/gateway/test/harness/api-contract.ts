/** Checks the responses of the management API against its OpenAPI document. */
import { Ajv2020 } from 'ajv/dist/2020.js'
import { describeApi } from '../../src/http/api/management-api.ts'

const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/
const ajv = new Ajv2020({ strict: false, formats: { 'date-time': ISO_TIME } })
let loading

/** The published objects are open to later fields. Here they are closed, so that an undocumented field fails. */
function closed(_key, value) {
  return value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value
}

async function loadOperations() {
  const text = JSON.stringify(await describeApi('')).replaceAll('"#/components/schemas/', '"')
  const { paths, components } = JSON.parse(text, closed)
  for (const [name, schema] of Object.entries(components.schemas)) ajv.addSchema(schema, name)
  return Object.entries(paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({
      ...operation,
      route: new RegExp(`^${method.toUpperCase()} ${path.replace('{name}', '[^/?]+')}(\\?|$)`),
    })),
  )
}

/** `path` follows `/api`. Undefined if the document has no such operation. */
export async function operationAt(method, path) {
  loading ??= loadOperations()
  return (await loading).find(({ route }) => route.test(`${method} /api${path}`))
}

/** The body of a download is the list of its JSON lines. */
export async function checkResponse(method, path, status, body) {
  const responses = (await operationAt(method, path))?.responses
  if (!responses) return
  const [{ schema }] = Object.values((responses[status] ?? responses.default).content)
  if (ajv.validate(schema, body)) return
  const [{ instancePath, message, params }] = ajv.errors
  const problem = `${instancePath} ${message} ${JSON.stringify(params)}`
  throw new Error(`The ${status} response of ${method} ${path} does not fit the OpenAPI document: ${problem}`)
}
