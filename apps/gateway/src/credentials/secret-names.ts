/** What the name of a header, a variable, a parameter or a flag says about its value. */

import { snakeCase } from '@toolprism/catalog/values'
import { isTooRandomForId } from './random-text.ts'

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/))

const SECRET_WORDS = wordSet(
  'auth authorization authentication oauth bearer jwt pat pass pwd pw creds secrets session sig dsn',
)
/** These also count at the end of a longer word, as in `PGPASSWORD` and `apikey`. */
const SECRET_ENDING = /(key|token|secret|password|passwd|passphrase|credentials?|signature|cookie|sessionid)$/
const ENGLISH_WORDS_IN_KEY = /^(mon|don|hoc|joc|tur|whis|hot)key$/
/** A key of one of these kinds is data, as in `X-Sort-Key`. */
const KINDS_OF_DATA_KEY = wordSet('sort partition foreign range row cache routing idempotency')
/** Unlike `key` and `session`, these endings of a name leave no doubt. */
const CERTAIN_ENDING = /(pass|password|passwd|passphrase|pwd|pw|secret|token|apikey)$/

/** Not `pagerduty_token` or `page_access_token`. */
const DATA_ARGUMENT = /^key$|(^|_)(next|prev)?page_?(token|key)$/
/** A one-time password, or the code on a payment card. */
const SHORT_CODE = /(^|_)(t?otp|passcode|cv[cv])(_code)?$/

export const ADDRESS_WORDS = wordSet('url uri endpoint host hostname')
export const PATH_WORDS = wordSet('file path dir folder home tz timezone')
/** A name that ends in one of these is about a credential at most, as `TOKEN_URL` and `TOKEN_LIMIT` are. */
export const SETTING_WORDS = new Set([
  ...ADDRESS_WORDS,
  ...PATH_WORDS,
  ...wordSet(`port region zone mode type method level env environment enabled disabled format version lang locale
    name user username email options opts field column prefix algorithm limit age size count length max min budget
    retries timeout ttl interval expiry lifetime duration ms seconds minutes hours days`),
])
/** What follows one of these in an address says whose data is meant. */
const OWNER_WORDS = wordSet(
  'account tenant org organization project workspace team subscription customer user zone site app database',
)
export const ID_WORDS = wordSet('id ids uuid guid ref sid')
/** A random value of such a name says which commit or image is meant. */
export const HASH_WORDS = wordSet('sha commit digest hash')
/** `KeyId` says which key is meant. A `SessionId` or a `SecretId` may itself be the credential. */
export const ID_OF_KEY = /key(ids?|uuid|arn)$/
/** In a query, these name a credential if the value is random, as in `?code=…`. */
export const ACCESS_WORDS = wordSet('code access hook webhook')
/** Whoever knows the id of one of these may often use it. */
export const GRANT_WORDS = wordSet('invite invitation share link reset confirmation verification activation')

/** Whether a whole word of a header's, variable's or parameter's name marks a credential. `X-Author` has none. */
export function isSecretName(name: string): boolean {
  const words = wordsOfName(name)
  const isDataKey = (word: string, index: number): boolean =>
    word === 'key' && KINDS_OF_DATA_KEY.has(words[index - 1] ?? '')
  const hasSecretWord = words.some((word, index) => isSecretWord(word) && !isDataKey(word, index))
  return hasSecretWord && !SETTING_WORDS.has(lastWordOf(name))
}

/** For a command's flag or a path's step. Only its last word counts, since `--key-store` takes a path. */
export function isSecretFlag(flag: string): boolean {
  return isSecretWord(lastWordOf(flag))
}

/** For a tool's argument, where `page_token` and `key` are ordinary data. */
export function isSecretArgument(name: string): boolean {
  const words = snakeCase(name)
  return SHORT_CODE.test(words) || (isSecretName(name) && !DATA_ARGUMENT.test(words))
}

/** As in `project_ref=…` and `tenant=…`. */
export function isNamedAsId(name: string, value: string): boolean {
  const word = lastWordOf(name)
  return ID_WORDS.has(word) || (OWNER_WORDS.has(word.replace(/s$/, '')) && !isTooRandomForId(value))
}

export function leavesNoDoubt(name: string): boolean {
  return CERTAIN_ENDING.test(wordsOfName(name).join(''))
}

export function wordsOfName(name: string): string[] {
  return snakeCase(name)
    .split(/[_\d]+/)
    .filter(Boolean)
}

export function lastWordOf(name: string): string {
  return wordsOfName(name).at(-1) ?? ''
}

function isSecretWord(word: string): boolean {
  return SECRET_WORDS.has(word) || (SECRET_ENDING.test(word) && !ENGLISH_WORDS_IN_KEY.test(word))
}
