/** Reads what an OpenAPI document says of each operation's reply. */
import { ToolprismError } from '../model/errors.ts'
import { asObject, asString, type JsonObject } from '../model/json.ts'
import { type HttpOperation, JSON_MEDIA } from '../model/operation.ts'
import { SchemaOutlines } from '../replies/schema-outline.ts'
import { resolveReference } from '../schemas/pointer.ts'
import { MEDIA_TYPE } from './openapi-body.ts'

export interface DescribedReply {
  method: string
  /** The operation as the document has it. */
  declared: JsonObject
  /** As OpenAPI 3 has them. Those of a Swagger operation have only their media types. */
  responses: unknown
}

const SAYS_FAILURE = /error|fail|problem|unexpected|exception/i

export class ReplyReader {
  private readonly outlines = new SchemaOutlines()

  constructor(private readonly document: JsonObject) {}

  read({ method, declared, responses }: DescribedReply): Pick<HttpOperation, 'accept' | 'reply'> {
    const accept = acceptedMedia(this.document, responses)
    const outline = method !== 'HEAD' && mayBeJson(accept) ? this.outlineOf(declared) : undefined
    return { accept, reply: outline ? { outline } : undefined }
  }

  /** From a schema, or else from an example. */
  private outlineOf(operation: JsonObject): string | undefined {
    const bodies = this.successes(operation).map((response) => jsonBodyOf(response))
    for (const { schema } of bodies) {
      const outline = this.outlines.outlineOf(schema, this.document)
      if (outline) return outline
    }
    const example = bodies.map((body) => this.exampleOf(body)).find((each) => each !== undefined)
    return example === undefined ? undefined : this.outlines.outlineOfExample(example)
  }

  /** `default` stands for a success only where nothing else does. */
  private successes(operation: JsonObject): JsonObject[] {
    const responses = asObject(operation.responses)
    const statuses = Object.keys(responses).filter((status) => status.startsWith('2'))
    if (statuses.length > 0) return statuses.map((status) => resolved(this.document, responses[status]))
    const fallback = resolved(this.document, responses.default)
    const about = [fallback.description, asObject(jsonBodyOf(fallback).schema).$ref].map(asString)
    return SAYS_FAILURE.test(about.join(' ')) ? [] : [fallback]
  }

  private exampleOf({ example, examples, schema }: JsonObject): unknown {
    const [named] = Object.values(asObject(examples))
    const inSchema = resolved(this.document, schema).example
    return example ?? resolved(this.document, named).value ?? inSchema ?? undefined
  }
}

function mayBeJson(mediaTypes: string | undefined): boolean {
  return mediaTypes === undefined || JSON_MEDIA.test(mediaTypes) || mediaTypes.includes('*/*')
}

/** OpenAPI 3's media type object, also for a response of Swagger. */
function jsonBodyOf(response: JsonObject): JsonObject {
  if (!response.content) return { schema: response.schema, example: jsonEntryOf(response.examples) }
  return asObject(jsonEntryOf(response.content))
}

function jsonEntryOf(byMediaType: unknown): unknown {
  const entries = asObject(byMediaType)
  const other = Object.keys(entries).find(mayBeJson)
  return entries['application/json'] ?? (other && entries[other])
}

/** JSON if a successful reply can be had as JSON, else whatever the document offers. */
function acceptedMedia(document: JsonObject, responses: unknown): string | undefined {
  const offered: string[] = []
  const byStatus = asObject(responses)
  for (const status of Object.keys(byStatus).filter((each) => each.startsWith('2'))) {
    const { content } = resolved(document, byStatus[status])
    for (const type of Object.keys(asObject(content))) if (MEDIA_TYPE.test(type)) offered.push(type)
  }
  const json =
    offered.find((type) => type === 'application/json') ?? offered.find((type) => JSON_MEDIA.test(type))
  return json ?? ([...new Set(offered)].join(', ') || undefined)
}

/** A broken reference in a response is no reason to skip the operation. */
function resolved(document: JsonObject, value: unknown): JsonObject {
  try {
    return resolveReference(document, value)
  } catch (error) {
    if (error instanceof ToolprismError) return {}
    throw error
  }
}
