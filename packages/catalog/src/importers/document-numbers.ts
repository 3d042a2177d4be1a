/**
 * The numbers of a document that JavaScript would write differently, such as `1.10` or a 64-bit integer. Among a
 * schema's values they stay exact numbers. Anywhere else they are mostly a version, a code or an argument, so they
 * become the text that was written, and what wants a number converts it.
 */

import { digitsOf, isExactNumber } from '../model/exact-json.ts'
import { isObject, type JsonObject } from '../model/json.ts'

/** Changes the document in place. It uses no recursion, because a document may be nested very deep. */
export function settleNumbers(document: unknown): unknown {
  const root: JsonObject = { document }
  const pending = [root]
  for (let owner = pending.pop(); owner; owner = pending.pop()) {
    for (const name of Object.keys(owner)) {
      const member = owner[name]
      if (isSchemaValue(owner, name)) continue
      if (isExactNumber(member)) owner[name] = digitsOf(member)
      else if (typeof member === 'object' && member !== null) pending.push(member as JsonObject)
    }
  }
  return root.document
}

/** A server or a source may be named `default` too. That is an object, with no schema around it. */
function isSchemaValue(owner: JsonObject, name: string): boolean {
  if (name === 'enum' || name === 'const') return true
  return name === 'default' && (!isObject(owner[name]) || 'type' in owner || 'properties' in owner)
}
