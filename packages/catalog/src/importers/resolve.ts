import { ToolprismError } from '../model/errors.ts'
import { asObject, type JsonObject } from '../model/json.ts'
import { follow } from '../schemas/pointer.ts'

const MAX_CHAIN_LENGTH = 50

/** An OpenAPI object that may be a reference to one. What stands beside `$ref` overrides the target. */
export function resolve(document: JsonObject, value: unknown): JsonObject {
  let node = asObject(value)
  for (let hops = 0; typeof node.$ref === 'string'; hops++) {
    const { $ref, ...siblings } = node
    const target = hops < MAX_CHAIN_LENGTH ? follow(document, String($ref)) : undefined
    if (target === undefined) throw new ToolprismError('invalid', `$ref ${$ref} leads nowhere`)
    node = Object.keys(siblings).length > 0 ? { ...asObject(target), ...siblings } : asObject(target)
  }
  return node
}
