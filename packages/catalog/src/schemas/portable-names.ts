import { stringifyExact } from '../model/exact-json.ts'
import { asObject, asString, isObject, type JsonObject } from '../model/json.ts'

/** The property names that every client and model API accepts. */
export const PORTABLE_NAME = /^[A-Za-z0-9_.-]{1,64}$/

/**
 * Moves properties with other names, at any depth, into their object's description. The client Pi hides a tool that
 * declares one. They are sent under their own names, so they cannot have an alias as an argument can.
 */
export function moveUnportableProperties(schema: JsonObject): JsonObject {
  const node = { ...schema }
  for (const keyword of ['items', 'additionalProperties', 'prefixItems', 'anyOf']) {
    const inner = node[keyword]
    if (Array.isArray(inner)) node[keyword] = inner.map((item) => moveUnportableProperties(asObject(item)))
    else if (isObject(inner)) node[keyword] = moveUnportableProperties(inner)
  }
  if (!isObject(node.properties)) return node

  const properties = Object.entries(node.properties)
  const kept = properties.filter(([name]) => PORTABLE_NAME.test(name))
  node.properties = Object.fromEntries(
    kept.map(([name, inner]) => [name, moveUnportableProperties(asObject(inner))]),
  )
  if (kept.length === properties.length) return node

  // `additionalProperties` would now govern the moved properties too, so it goes with them.
  const { additionalProperties, required, description, ...rest } = node
  const names = Array.isArray(required) ? required.map(asString) : []
  const keptRequired = names.filter((name) => PORTABLE_NAME.test(name))
  const movedRequired = names.filter((name) => !PORTABLE_NAME.test(name))
  const moved = {
    properties: Object.fromEntries(properties.filter(([name]) => !PORTABLE_NAME.test(name))),
    ...(movedRequired.length > 0 && { required: movedRequired }),
    additionalProperties: schema.additionalProperties,
  }
  return {
    ...rest,
    ...(keptRequired.length > 0 && { required: keptRequired }),
    description: `${asString(description)} It also has ${stringifyExact(moved)}`.trim(),
  }
}
