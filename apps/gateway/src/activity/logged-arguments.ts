/** What the call log keeps of a call's arguments. Only their start is kept, so only their start is looked at. */

import { isObject, isText, type JsonObject, parseExact, stringifyExact } from '@toolprism/catalog'
import { hideSecrets } from '../credentials/hide-secrets.ts'
import { REDACTED } from '../credentials/redact.ts'
import { isSecretArgument } from '../credentials/secret-names.ts'

const MAX_LENGTH = 4000
/** A token that a cut has shortened would no longer be recognised. */
const CUT_WORD_LENGTH = 100

export function loggedArguments(given: JsonObject): string {
  let room = MAX_LENGTH

  function startOf(name: string, value: unknown): unknown {
    room -= name.length + 1
    if (isSecretArgument(name)) return REDACTED
    if (isText(value)) return startOfText(value)
    if (isObject(value)) return startOfObject(value)
    if (!Array.isArray(value)) return value
    const items: unknown[] = []
    for (let at = 0; at < value.length && room > 0; at++) items.push(startOf('', value[at]))
    return items
  }

  function startOfText(text: string): string {
    const inner = text.length <= MAX_LENGTH ? jsonIn(text) : undefined
    if (inner) return stringifyExact(startOf('', inner))
    const start = text.slice(0, MAX_LENGTH + CUT_WORD_LENGTH)
    const hidden = hideSecrets(start)
    // A secret takes little room in the log, but examining it was work too.
    room -= Math.max(hidden.length, start.length / 10)
    if (start === text) return hidden
    room = 0
    return hidden.length > CUT_WORD_LENGTH ? hidden.slice(0, -CUT_WORD_LENGTH) : REDACTED
  }

  function startOfObject(object: JsonObject): JsonObject {
    // As in a list of variables: `{"name": "DB_PASSWORD", "value": "…"}`.
    const isSecretPair = [object.name, object.key].some(
      (name) => isText(name) && isSecretArgument(name.slice(0, MAX_LENGTH)),
    )
    const members: [string, unknown][] = []
    for (const key of Object.keys(object)) {
      if (room <= 0) break
      const name = key.slice(0, MAX_LENGTH)
      members.push([
        hideSecrets(name),
        startOf(name, isSecretPair && key === 'value' ? REDACTED : object[key]),
      ])
    }
    return Object.fromEntries(members)
  }

  return stringifyExact(startOf('', given)).slice(0, MAX_LENGTH).toWellFormed()
}

function jsonIn(text: string): unknown {
  if (!/^\s*[{[]/.test(text)) return undefined
  try {
    return parseExact(text)
  } catch {
    return undefined
  }
}
