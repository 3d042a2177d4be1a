import { asArray, asObject, type JsonObject } from '@toolprism/catalog'
import { z } from 'zod'
import { LOG_MEDIA_TYPES } from '../../operations/log-export.ts'
import { type DocumentedEndpoint, readsQuery } from './endpoint.ts'
import { ERROR_RESPONSE, RESPONSES } from './responses/responses.ts'

/** What `{name}` is, by the part of the path before it. */
const PATH_NAMES: Record<string, string> = {
  sources: "The source's name",
  families: "The family's name",
  tools: "The tool's name",
  prompts: "The prompt's name",
  findings: "The finding's `id`",
  views: "The view's name",
  keys: "The key's name",
  grants: "The grant's `id`",
  people: "The person's name, as oidc:SUBJECT",
  rules: "The rule's `id` or position",
  approvals: "The approval's `id`",
}

/** Limits on input, which a response need not meet. A value may be redacted, or stored by an earlier version. */
const INPUT_LIMITS = [
  'minimum',
  'exclusiveMinimum',
  'maximum',
  'minLength',
  'maxLength',
  'pattern',
  'minItems',
  'maxItems',
  'propertyNames',
]

const json = (schema: unknown): JsonObject => ({ 'application/json': { schema } })

/** The responses by operation id, and the components that they refer to. */
function responseSchemas(): { responses: JsonObject; components: JsonObject } {
  const converted = z.toJSONSchema(z.object({ ...RESPONSES, error: ERROR_RESPONSE }), {
    // This leaves objects open, so that a generated client accepts the fields of later versions.
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const keyword of INPUT_LIMITS) delete jsonSchema[keyword]
      if (jsonSchema.format === 'uri') delete jsonSchema.format
    },
  })
  const { properties, $defs } = JSON.parse(
    JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/'),
  )
  return { responses: properties, components: $defs }
}

function parametersOf(endpoint: DocumentedEndpoint, input: JsonObject): JsonObject[] {
  const collection = /(\w+)\/\{name\}/.exec(endpoint.path)?.[1]
  const inPath = collection
    ? [
        {
          name: 'name',
          in: 'path',
          required: true,
          description: PATH_NAMES[collection],
          schema: { type: 'string' },
        },
      ]
    : []
  const inQuery = Object.entries(readsQuery(endpoint) ? asObject(input.properties) : {}).map(
    ([name, schema]) => ({
      name,
      in: 'query',
      required: asArray(input.required).includes(name),
      schema,
    }),
  )
  return [...inPath, ...inQuery]
}

function successOf({ isDownload }: DocumentedEndpoint, schema: unknown): JsonObject {
  if (!isDownload) return { description: 'Success', content: json(schema) }
  return {
    description: 'A file with one entry on each line',
    content: { [LOG_MEDIA_TYPES.jsonl]: { schema }, [LOG_MEDIA_TYPES.csv]: { schema: { type: 'string' } } },
  }
}

function requestSchema(input: z.ZodType): JsonObject {
  return z.toJSONSchema(input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      // Python and Go cannot compile these Unicode classes. The gateway still checks them.
      if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern
    },
  })
}

function operationOf(endpoint: DocumentedEndpoint, responses: JsonObject): JsonObject {
  const { id, path, summary, description, input } = endpoint
  const { $schema: _, ...schema }: JsonObject = input ? requestSchema(input) : {}
  return {
    operationId: id,
    summary,
    description,
    tags: [path.split('/')[1]],
    parameters: parametersOf(endpoint, schema),
    ...(input && !readsQuery(endpoint) && { requestBody: { required: true, content: json(schema) } }),
    responses: {
      200: successOf(endpoint, responses[id]),
      default: { description: 'Error', content: json(responses.error) },
    },
  }
}

export function openApiDocument(
  endpoints: readonly DocumentedEndpoint[],
  base: string,
  version: string,
): JsonObject {
  const { responses, components } = responseSchemas()
  const paths: Record<string, JsonObject> = {}
  for (const endpoint of endpoints) {
    const path = `/api${endpoint.path}`
    paths[path] = { ...paths[path], [endpoint.method.toLowerCase()]: operationOf(endpoint, responses) }
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Toolprism',
      version,
      description: "Manage a Toolprism gateway's sources, keys, views and logs.",
    },
    servers: [{ url: base }],
    security: [{ adminKey: [] }],
    components: { schemas: components, securitySchemes: { adminKey: { type: 'http', scheme: 'bearer' } } },
    paths,
  }
}
