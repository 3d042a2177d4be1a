/** Decides which parts of an address are secret: the steps of its path, and the values in its query. */

import { isKnownToken } from './known-tokens.ts'
import { isMadeOfWords, looksRandom } from './random-text.ts'
import { ACCESS_WORDS, isNamedAsId, isSecretFlag, isSecretName, lastWordOf } from './secret-names.ts'

/** Whoever knows a webhook's address may use it, so what is random in it is its token. */
const WEBHOOK = /(\b|_)(web)?hooks?(\b|_)/i
const COMMIT_HASH = /\b[\da-f]{40}\b/g

/**
 * What a step of a path, a value in a query, or a server variable is. Each kind is treated as the one before, and more.
 * - `plain`: shown as it is.
 * - `id`: random, but named as an id. It is encrypted, and hidden in exports, failures and notes.
 * - `suspect`: random, and nothing says what it is. It is sent only where a shared secret would be.
 * - `token`: a name or a known shape marks it as a credential. It is redacted in successful replies too.
 */
export type PartKind = 'plain' | 'id' | 'suspect' | 'token'

export interface AddressPart {
  /** Empty for a step of the path, and for a bare query. */
  name: string
  value: string
  kind: PartKind
}

/** Calls go to an `endpoint`. A `document` is downloaded, and its path often has a commit or a long file name. */
export type AddressUse = 'endpoint' | 'document'

export function classifyParts(address: string, use: AddressUse): AddressPart[] {
  const { host, pathname, search } = new URL(address)
  const steps = [...pathname.matchAll(/[^/]+/g)].map(({ 0: value, index }) => ({
    name: '',
    value,
    kind: classifyStep(host + pathname.slice(0, index), value, use),
  }))
  const items = (search.match(/[^?&][^&]*/g) ?? []).map(queryItem)
  return [...steps, ...items.map(({ name, value }) => ({ name, value, kind: classifyValue(name, value) }))]
}

/** `name=value`, or a bare value, whose name is empty. That may end in base64's padding. */
export function queryItem(item: string): { name: string; value: string } {
  const [, name = '', value = item] = /^([^=]+)=([^=].*)$/s.exec(item) ?? []
  return { name, value }
}

/** For a value in a query, and for a server variable. */
export function classifyValue(name: string, value: string): PartKind {
  if (isSecretName(name) || isKnownToken(value)) return 'token'
  if (!looksRandom(value)) return 'plain'
  if (ACCESS_WORDS.has(lastWordOf(name)) && !isMadeOfWords(value)) return 'token'
  return isNamedAsId(name, value) ? 'id' : 'suspect'
}

/** `before` is the address up to the step. */
export function classifyStep(before: string, step: string, use: AddressUse): PartKind {
  if (isKnownToken(step)) return 'token'
  if (!looksRandom(step)) return 'plain'
  const [, stepBefore = ''] = /[^/]\/([^/]+)\/$/.exec(before) ?? []
  const [, prefix = ''] = /^([a-z]+(?:[-_](?:key|token))?)[-_:=]/i.exec(step) ?? []
  const isMarked = [stepBefore, prefix].some(isSecretFlag) || WEBHOOK.test(before)
  if (isMarked && !isMadeOfWords(step)) return 'token'
  return use === 'document' && isCommitOrFileName(step) ? 'plain' : 'suspect'
}

/** Whether a step of a path is a token or a random id, unlike a long name such as `describeEc2InstanceStatus`. */
export function isGenerated(step: string): boolean {
  return isKnownToken(step) || (looksRandom(step) && !isMadeOfWords(step))
}

function isCommitOrFileName(step: string): boolean {
  const fileName = /^(.*)\.(json|ya?ml)$/i.exec(step)?.[1]
  return !looksRandom(step.replace(COMMIT_HASH, '')) || (fileName !== undefined && isMadeOfWords(fileName))
}
