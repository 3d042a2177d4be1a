import type { Schema } from '../model/schema.ts'
import { type DetailLevel, type RenderedSchema, renderSchema } from './render-schema.ts'
import type { SchemaSet } from './schema-set.ts'

/** Of the schemas that are kept. At this size all are forgotten. */
const MAX_KEPT_BYTES = 4_000_000
const BYTES_PER_ENTRY = 100

/** A rendered schema, or a number of bytes that was too small for it. */
type Outcome = RenderedSchema | number

/**
 * Renders the members of objects. The tools of a source share most of their parameters and fields, so each is rendered
 * once for a level of detail. Schemas never change, and neither may what this returns.
 */
export class MemberRenderer {
  private readonly outcomes = new Map<DetailLevel, Map<Schema, Outcome>>()
  private keptBytes = 0

  constructor(
    private readonly schemas: SchemaSet,
    private readonly options: { needsPortableNames: boolean },
  ) {}

  /** Undefined if it takes more than `maxBytes`. */
  render(schema: Schema, detail: DetailLevel, maxBytes: number): RenderedSchema | undefined {
    const known = this.outcomes.get(detail)?.get(schema)
    if (typeof known === 'object') return known.neededBytes <= maxBytes ? known : undefined
    if (known !== undefined && maxBytes <= known) return undefined
    const { needsPortableNames } = this.options
    const rendered = renderSchema(schema, this.schemas, { detail, maxBytes, needsPortableNames })
    this.keep(schema, detail, rendered ?? maxBytes)
    return rendered
  }

  private keep(schema: Schema, detail: DetailLevel, outcome: Outcome): void {
    if (this.keptBytes > MAX_KEPT_BYTES) {
      this.outcomes.clear()
      this.keptBytes = 0
    }
    const bySchema = this.outcomes.get(detail) ?? new Map<Schema, Outcome>()
    this.outcomes.set(detail, bySchema.set(schema, outcome))
    this.keptBytes += BYTES_PER_ENTRY + (typeof outcome === 'object' ? outcome.bytes : 0)
  }
}
