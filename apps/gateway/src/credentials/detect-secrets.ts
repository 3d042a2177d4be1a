/** The one place that decides whether something is a secret, by its name or by its value. */
import { snakeCase } from '@toolprism/catalog'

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

const ADDRESS_WORDS = wordSet('url uri endpoint host hostname')
const PATH_WORDS = wordSet('file path dir folder home tz timezone')
/** A name that ends in one of these is about a credential at most, as `TOKEN_URL` and `TOKEN_LIMIT` are. */
const SETTING_WORDS = new Set([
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
const ID_WORDS = wordSet('id ids uuid guid ref sid')

const AUTHORIZATION = /\b(?:Bearer|Basic) +([\w.~+/=-]{8,})/
const PASSWORD_IN_URL = /:\/\/[^/\s@:]*:([^/\s]+)@/
/** A login before a host, with no `//`: Oracle's `scott/tiger@host`, or Go's `scott:tiger@tcp(host)`. */
const PASSWORDS_IN_LOGIN = [/\boracle:\w+:[\w$#]+\/([^\s@]+)@/i, /^[\w.-]+:(\S+)@(?:tcp|unix)\(/]
/** As curl and mysql take it. `-u 1000:1000` and `-pretty` hold none. */
const PASSWORDS_IN_OPTIONS = [
  /(?:^|\s)(?:-u|--user|--proxy-user)[ =]?["']?[\w.@-]+:(?!\d+(?:\s|$)|\/\/)([^\s"']+)/,
  /(?:^|\s)-p(?![a-z-]*(?:[\s=]|$)|[\d:.]+(?:\s|$))(\S{4,})/,
]
/** A name with its value: in a connection string, after a flag, and in JSON. */
const NAMED_VALUES = [
  /([A-Za-z][\w-]{0,60})=([^;&\s]+)/g,
  /(?:^|\s)--([A-Za-z][\w-]{0,60}) +([^\s-]\S*)/g,
  /["']([A-Za-z][\w.-]{0,60})["']\s*:\s*["']([^"']+)["']/g,
]
const KNOWN_TOKEN = /-----BEGIN [A-Z ]*PRIVATE KEY|\beyJ[\w-]{8,}\.[\w-]{8,}\.|\btp_[\w-]{43}/
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i
const COMMIT_HASH = /\b[\da-f]{40}\b/g

const PATH = /^(~|\.{0,2}|[A-Za-z]:)[/\\][\p{L}\p{N} ._@/\\:()-]*$/u
const RELATIVE_PATH = /^[\p{L}\p{N}._/\\-]+$/u
const NUMBER_OR_BOOLEAN = /^(-?\d{1,12}(\.\d+)?|true|false|yes|no|on|off)?$/i
const SIMPLE_WORD = /^[\p{L}\p{N}][\p{L}\p{N}_.,-]*$/u
const SIMPLE_ADDRESS = /^([a-z+]+:\/\/[\w.-]+(:\d+)?(\/[\w./-]*)?|[\w.-]+:\d{1,5})$/i
const EMAIL_ADDRESS = /^[\w.+-]+@[\w-]+(\.[\w-]+)+$/
const SHORT_NUMBER_OR_SNAKE_CASE = /^(\d{1,8}|[a-z]{2,15}(_[a-z]{2,15}){1,2})$/
/** A shorter part of an address is a version or a region. */
const MIN_TOKEN_LENGTH = 16

// Names

/** Whether a whole word of a header's, variable's or parameter's name marks a credential. `X-Author` has none. */
export function isSecretName(name: string): boolean {
  const words = wordsOfName(name)
  const isDataKey = (word: string, index: number): boolean =>
    word === 'key' && KINDS_OF_DATA_KEY.has(words[index - 1] ?? '')
  const hasSecretWord = words.some((word, index) => isSecretWord(word) && !isDataKey(word, index))
  return hasSecretWord && !SETTING_WORDS.has(lastWordOf(name))
}

/** For a command's flag. Only its last word counts, since `--key-store` takes a path. */
export function isSecretFlag(flag: string): boolean {
  return isSecretWord(lastWordOf(flag))
}

/** For a tool's argument, where `page_token` and `key` are ordinary data. */
export function isSecretArgument(name: string): boolean {
  return isSecretName(name) && !/page|^key$/i.test(name)
}

// Headers, variables and a command's arguments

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

/** Whether the argument that follows a command's flag is a credential. */
export function isCredentialAfterFlag(flag: string, value: string): boolean {
  if (!/^--?[\w-]+$/.test(flag) || !/^[^-]/.test(value)) return false
  return isSecretFlag(flag) || PASSWORDS_IN_OPTIONS.some((pattern) => pattern.test(`${flag} ${value}`))
}

/** Whether a command's variable is plainly no secret. Any other is stored encrypted. */
export function isPlainSetting(name: string, value: string): boolean {
  if (isCredential(name, value)) return false
  if (NUMBER_OR_BOOLEAN.test(value) || isPath(value)) return true
  const word = lastWordOf(name)
  if (!SETTING_WORDS.has(word) || value.split('/').some(looksRandom)) return false
  if (ADDRESS_WORDS.has(word) && SIMPLE_ADDRESS.test(value)) return true
  if (PATH_WORDS.has(word) && RELATIVE_PATH.test(value)) return true
  return SIMPLE_WORD.test(value) || EMAIL_ADDRESS.test(value)
}

/** Whether what a catalog file's variable gives to a header may be stored in plain. */
export function isPlainInHeader(variable: string, value: string): boolean {
  return !isSecretName(variable) && isPath(value) && !isSecretValue(value)
}

/**
 * Whether a detected credential is also ordinary data, so that replacing it would damage replies. One word always is,
 * as `postgres`. So are `100000` and `created_at`, unless the name leaves no doubt.
 */
export function isOrdinaryData(name: string, text: string): boolean {
  if (text.length < MIN_TOKEN_LENGTH && /^(\p{L}\p{Ll}*|\p{Lu}+)$/u.test(text)) return true
  return SHORT_NUMBER_OR_SNAKE_CASE.test(text) && !CERTAIN_ENDING.test(wordsOfName(name).join(''))
}

/** The credentials inside a longer value: the token after `Bearer`, or a password in a URL, in options or in JSON. */
export function secretParts(value: string): string[] {
  const found = [AUTHORIZATION, PASSWORD_IN_URL, ...PASSWORDS_IN_LOGIN, ...PASSWORDS_IN_OPTIONS].map(
    (pattern) => pattern.exec(value)?.[1],
  )
  const named = NAMED_VALUES.flatMap((pattern) => [...value.matchAll(pattern)])
    .filter(([, name = '', part = '']) => (isSecretName(name) && !isPath(part)) || isLongToken(part))
    .map(([, , part]) => part)
  return [...found, ...named, ...tokensInUrl(value)].filter((part) => part !== undefined)
}

// Addresses. A part is a step of the path, a value in the query, or a server variable.

/** Whether a part is hidden from exports and failures. `name` is empty for a step and for a bare query. */
export function mayBeAddressToken(name: string, part: string): boolean {
  return isSecretName(name) || looksRandom(part)
}

/** The same for a step in a document's path. A commit is no token, nor is a file's name that is made of words. */
export function mayBeTokenInDocumentPath(step: string): boolean {
  const fileName = /^(.*)\.(json|ya?ml)$/i.exec(step)?.[1]
  const isFileOfWords = fileName !== undefined && isMadeOfWords(fileName)
  return looksRandom(step.replace(COMMIT_HASH, '')) && !isFileOfWords
}

/** Whether a query's value or a server variable is a credential, and not just an id such as an account's. */
export function isAddressToken(name: string, part: string): boolean {
  if (isSecretName(name)) return true
  const word = lastWordOf(name)
  if (!looksRandom(part) || ID_WORDS.has(word)) return false
  return !OWNER_WORDS.has(word.replace(/s$/, '')) || isLongToken(part)
}

/** The same for a step of a path, which is named by the step before it. A UUID there is mostly an id. */
export function isTokenInPath(stepBefore: string, step: string): boolean {
  if (!looksRandom(step)) return false
  if (isSecretName(stepBefore) || /hooks?$/i.test(stepBefore)) return true
  return !UUID.test(step) && isAddressToken(stepBefore, step)
}

/** The most cautious guess, for showing an address to a caller who is no admin. */
export function couldBeToken(part: string): boolean {
  return part.length >= MIN_TOKEN_LENGTH
}

function looksRandom(part: string): boolean {
  const longRuns = part.split(/[^a-z\d]/i).filter(couldBeToken)
  return (
    (part.length >= 24 && hasEveryCharacterClass(part)) ||
    UUID.test(part) ||
    longRuns.some(mixesLettersAndDigits)
  )
}

/** Ids are hexadecimal or short. This is neither. */
function isLongToken(part: string): boolean {
  const isToken = (run: string): boolean =>
    run.length >= 20 && hasEveryCharacterClass(run) && /[g-z]/i.test(run) && !isMadeOfWords(run)
  return part.split(/[^a-z\d]/i).some(isToken)
}

/** As `Microsoft365DefenderApi` and `Petstore-OpenAPI-v3-2024` are. */
function isMadeOfWords(text: string): boolean {
  const canBeSpoken = (word: string): boolean => /[aeiouy]/i.test(word) && !/[^aeiouy]{4}/i.test(word)
  const words = (text.match(/[A-Z]?[a-z]{3,}/g) ?? []).filter(canBeSpoken)
  const letters = text.replace(/[^a-z]/gi, '')
  const digitsAmongLetters = text.match(/[a-z]\d+(?=[a-z])/gi) ?? []
  return !UUID.test(text) && digitsAmongLetters.length <= 1 && words.join('').length >= letters.length * 0.6
}

function wordsOfName(name: string): string[] {
  return snakeCase(name)
    .split(/[_\d]+/)
    .filter(Boolean)
}

function lastWordOf(name: string): string {
  return wordsOfName(name).at(-1) ?? ''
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
function tokensInUrl(value: string): string[] {
  if (!/^https?:/i.test(value) || !URL.canParse(value)) return []
  const { pathname, searchParams } = new URL(value)
  const inQuery = [...searchParams].flatMap(([name, part]) => {
    if (part === '') return looksRandom(name) ? name : []
    return isAddressToken(name, part) ? part : []
  })
  return [...pathname.replace(COMMIT_HASH, '').split('/').filter(looksRandom), ...inQuery]
}
