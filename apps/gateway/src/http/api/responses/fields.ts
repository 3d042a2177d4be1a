/** Short names for the schemas that responses use most. Each takes the field's description. */

import { z } from 'zod'

function described<Schema extends z.ZodType>(schema: Schema): (description?: string) => Schema {
  return (description) => (description ? schema.describe(description) : schema)
}

export const text = described(z.string())
export const texts = described(z.array(z.string()))
export const flag = described(z.boolean())
export const integer = described(z.int())
export const time = described(z.iso.datetime())
/** An object whose fields are chosen by a user, a document or an MCP server. */
export const anyObject = described(z.looseObject({}))

/** An object that is a named component of the OpenAPI document. */
export function component<Shape extends z.ZodRawShape>(
  id: string,
  description: string,
  shape: Shape,
): z.ZodObject<Shape> {
  return z.object(shape).meta({ id, description })
}
