/** Tells a part of a document from other JSON that a server sent in its place, such as `{"error":"rate limited"}`. */

import { isObject } from '../model/json.ts'

/** The key that a `$ref` object is under, and the key of what holds it. A file's root has neither. */
export interface Place {
  key?: string | undefined
  parentKey?: string | undefined
}

const METHOD = /^(get|put|post|delete|options|head|patch|trace)$/
const KEY_OF_PART = /^(schema|items|additionalProperties|not|requestBody)$/
const KEY_OF_MANY_PARTS =
  /^(properties|allOf|anyOf|oneOf|schemas|definitions|parameters|requestBodies|responses)$/

const PARAMETER_FIELD = /^(\$ref|in)$/
const OPERATION_FIELD = /^(\$ref|operationId|responses|parameters|requestBody|summary|description|tags)$/
const OTHER_FIELD = new RegExp(
  [
    '^(\\$|x-|min|max|exclusive|unevaluated|dependen|content)',
    '(properties|items|Of|Only)$',
    '^(type|format|title|enum|const|default|examples?|required|nullable|pattern|not|if|contains|propertyNames)$',
    '^(deprecated|discriminator|externalDocs|xml|schema|headers|links|definitions)$',
  ].join('|'),
  'i',
)

/** Completes a sentence about the file. Undefined if it fits, or if anything may be in that place. */
export function problemOfShape(file: unknown, { key = '', parentKey = '' }: Place): string | undefined {
  if (!isObject(file)) return undefined
  const fields = Object.keys(file)
  const has = (pattern: RegExp): boolean => fields.some((field) => pattern.test(field))
  if (parentKey === 'parameters' && /^\d+$/.test(key))
    return has(PARAMETER_FIELD) ? undefined : 'is no parameter.'
  if (parentKey.startsWith('/') && METHOD.test(key))
    return has(OPERATION_FIELD) ? undefined : 'is no operation.'

  // These keys do not say for certain which kind of part it is, so any kind will do. An empty schema is valid.
  const isPart = METHOD.test(key) || KEY_OF_PART.test(key) || KEY_OF_MANY_PARTS.test(parentKey)
  const fits = fields.length === 0 || [PARAMETER_FIELD, OPERATION_FIELD, OTHER_FIELD].some(has)
  return isPart && !fits ? 'has no field of OpenAPI or JSON Schema.' : undefined
}
