/** The one place that decides whether something is a secret, by its name or by its value. */
import { snakeCase } from '@toolprism/catalog'

const SECRET_WORDS = new Set(
  'auth authorization authentication oauth bearer jwt pat pass pwd pw creds secrets session sig dsn'.split(
    ' ',
  ),
)
/** These also count at the end of a longer word, as in `PGPASSWORD` and `apikey`. */
const SECRET_ENDING = /(key|token|secret|password|passwd|passphrase|credentials?|signature|cookie|sessionid)$/
const ENGLISH_WORDS_IN_KEY = /^(mon|don|hoc|joc|tur|whis|hot)key$/
/** A name that ends in one of these is about a credential at most, as `TOKEN_URL` and `AUTH_MODE` are. */
const SETTING_WORDS = new Set(
  'url uri endpoint host hostname port region zone file path dir folder home mode type method level env environment timeout ttl enabled disabled format version lang locale tz timezone name user username email options opts'.split(
    ' ',
  ),
)
const AUTHORIZATION = /\b(?:Bearer|Basic) +([\w.~+/=-]{8,})/
const PASSWORD_IN_URL = /:\/\/[^/\s@:]*:([^/\s]+)@/
/** As in a connection string: `Server=db;Password=abc`. */
const ASSIGNMENT = /([A-Za-z][\w-]{0,60})=([^;&\s]+)/g
const KNOWN_TOKEN = /-----BEGIN [A-Z ]*PRIVATE KEY|\beyJ[\w-]{8,}\.[\w-]{8,}\.|\btp_[\w-]{43}/
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i
const COMMIT_HASH = /\b[\da-f]{40}\b/g
const PATH = /^(~|\.{0,2}|[A-Za-z]:)[/\\][\p{L}\p{N} ._@/\\:()-]*$/u
const NUMBER_OR_BOOLEAN = /^(-?\d{1,12}(\.\d+)?|true|false|yes|no|on|off)?$/i
/** A shorter part of an address is a version or a region. */
const MIN_TOKEN_LENGTH = 16

/** Whether a whole word of a header's, variable's or parameter's name marks a credential. `X-Author` has none. */
export function isSecretName(name: string): boolean {
  const words = wordsOfName(name)
  return words.some(isSecretWord) && !SETTING_WORDS.has(words.at(-1) ?? '')
}

/** For a command's flag. Only its last word counts, since `--key-store` takes a path. */
export function isSecretFlag(flag: string): boolean {
  return isSecretWord(wordsOfName(flag).at(-1) ?? '')
}

/** For a tool's argument, where `page_token` and `key` are ordinary data. */
export function isSecretArgument(name: string): boolean {
  return isSecretName(name) && !/page|^key$/i.test(name)
}

/** Whether a value's shape marks a credential, whatever its name. */
export function isSecretValue(value: string): boolean {
  if (KNOWN_TOKEN.test(value) || secretParts(value).length > 0) return true
  const isBase64 =
    /^[A-Za-z\d+/]{32,}={0,2}$/.test(value) && hasEveryCharacterClass(value) && !looksLikeFolders(value)
  const hasLongRun =
    /^[\w-]+$/.test(value) &&
    value.split(/[-_]/).some((run) => run.length >= 20 && mixesLettersAndDigits(run))
  return isBase64 || hasLongRun
}

/** Whether a header or a variable holds a credential. */
export function isCredential(name: string, value: string): boolean {
  const isPathOfFile = isPath(value) && /[/\\].*[/\\.]/.test(value)
  return isSecretValue(value) || (isSecretName(name) && value.trim() !== '' && !isPathOfFile)
}

/** Whether a command's variable is plainly no secret. Any other is stored encrypted. */
export function isPlainSetting(name: string, value: string): boolean {
  if (isCredential(name, value)) return false
  if (NUMBER_OR_BOOLEAN.test(value) || isPath(value)) return true
  return SETTING_WORDS.has(wordsOfName(name).at(-1) ?? '') && !value.split(/[\s/?&=]/).some(looksRandom)
}

/** Such a password is also ordinary data, as `postgres` is, so replacing it would damage replies. */
export function isPlainWord(text: string): boolean {
  return text.length < MIN_TOKEN_LENGTH && /^(\p{L}\p{Ll}*|\p{Lu}+)$/u.test(text)
}

/** The credentials inside a longer value: the token after `Bearer`, or the password of a URL or connection string. */
export function secretParts(value: string): string[] {
  const assigned = [...value.matchAll(ASSIGNMENT)]
    .filter(([, name = '']) => isSecretName(name))
    .map(([, , part]) => part)
  const parts = [
    AUTHORIZATION.exec(value)?.[1],
    PASSWORD_IN_URL.exec(value)?.[1],
    ...assigned,
    ...tokensInPath(value),
  ]
  return parts.filter((part) => part !== undefined)
}

/** For a part of an address: a step of its path, or a value in its query. */
export function looksRandom(part: string): boolean {
  const longRuns = part.split(/[^a-z\d]/i).filter(couldBeToken)
  return (
    (part.length >= 24 && hasEveryCharacterClass(part)) ||
    UUID.test(part) ||
    longRuns.some(mixesLettersAndDigits)
  )
}

/** For a folder in a document's address, where hexadecimal digits are mostly a commit or a hash. */
export function isTokenInDocumentPath(step: string): boolean {
  return looksRandom(step) && !/^[\da-f-]+$/.test(step)
}

/** The most cautious guess, for showing an address to a caller who is no admin. */
export function couldBeToken(part: string): boolean {
  return part.length >= MIN_TOKEN_LENGTH
}

function wordsOfName(name: string): string[] {
  return snakeCase(name)
    .split(/[_\d]+/)
    .filter(Boolean)
}

function isSecretWord(word: string): boolean {
  return SECRET_WORDS.has(word) || (SECRET_ENDING.test(word) && !ENGLISH_WORDS_IN_KEY.test(word))
}

function isPath(value: string): boolean {
  return PATH.test(value) && !value.split(/[/\\]/).some(looksRandom)
}

/** Base64 has a slash in 64 characters, and a path has many more. */
function looksLikeFolders(value: string): boolean {
  return value.split('/').length > value.length / 8
}

function hasEveryCharacterClass(text: string): boolean {
  return [/\d/, /[a-z]/, /[A-Z]/].every((characterClass) => characterClass.test(text))
}

function mixesLettersAndDigits(text: string): boolean {
  return /\d/.test(text) && /[a-z]/i.test(text)
}

/** A command such as `mcp-remote` is given a server's URL. A commit in a package's URL is no token. */
function tokensInPath(value: string): string[] {
  if (!/^https?:/i.test(value) || !URL.canParse(value)) return []
  return new URL(value).pathname.replace(COMMIT_HASH, '').split('/').filter(looksRandom)
}
