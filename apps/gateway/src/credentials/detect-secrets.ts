/** Decides whether a value is a secret, by its shape and by its name. */

import { CALLER_VARIABLE } from '../config/variables.ts'
import { type AddressPart, classifyParts, classifyStep, classifyValue } from './address-parts.ts'
import { isKnownToken } from './known-tokens.ts'
import {
  hasEveryCharacterClass,
  isMadeOfWords,
  isTooRandomForId,
  looksRandom,
  mixesLettersAndDigits,
} from './random-text.ts'
import {
  ADDRESS_WORDS,
  GRANT_WORDS,
  HASH_WORDS,
  ID_OF_KEY,
  ID_WORDS,
  isNamedAsId,
  isSecretArgument,
  isSecretFlag,
  isSecretName,
  lastWordOf,
  leavesNoDoubt,
  PATH_WORDS,
  SETTING_WORDS,
  wordsOfName,
} from './secret-names.ts'

const SESSION_COOKIE = /sess|sid$|[cx]srf|remember|login/i

const AUTHORIZATION = /\b(?:Bearer|Basic) +([\w.~+/=-]{8,})/
const PASSWORD_IN_URL = /:\/\/[^/\s@:]*:([^/\s]+)@/
/** A login before a host, with no `//`: Oracle's `scott/tiger@host`, or Go's `scott:tiger@tcp(host)`. */
const PASSWORDS_IN_LOGIN = [/\boracle:\w+:[\w$#]+\/([^\s@]+)@/i, /^[\w.-]+:(\S+)@(?:tcp|unix)\(/]
/** As curl and mysql take it. `-u 1000:1000` and `-pretty` hold none. */
const PASSWORDS_IN_OPTIONS = [
  /(?:^|\s)(?:-u|--user|--proxy-user)[ =]?["']?[\w.@-]+:(?!\d+(?:\s|$)|\/\/)([^\s"']+)/,
  /(?:^|\s)-p(?![a-z-]*(?:[\s=]|$)|[\d:.]+(?:\s|$))(\S{4,})/,
]
/** In each, the first group is the secret. */
export const INLINE_SECRETS = [AUTHORIZATION, PASSWORD_IN_URL, ...PASSWORDS_IN_LOGIN, ...PASSWORDS_IN_OPTIONS]
/** A name with its value: in a connection string, after a flag, and in JSON. */
const NAMED_VALUES = [
  /([A-Za-z][\w-]{0,60})=([^;&\s]+)/g,
  /(?:^|\s)--([A-Za-z][\w-]{0,60}) +([^\s-]\S*)/g,
  /["']([A-Za-z][\w.-]{0,60})["']\s*:\s*["']([^"']+)["']/g,
]

const PATH = /^(~|\.{0,2}|[A-Za-z]:)[/\\][\p{L}\p{N} ._@/\\:()-]*$/u
const RELATIVE_PATH = /^[\p{L}\p{N}._/\\-]+$/u
const NUMBER_OR_BOOLEAN = /^(-?\d{1,12}(\.\d+)?|true|false|yes|no|on|off)?$/i
const SIMPLE_WORD = /^[\p{L}\p{N}][\p{L}\p{N}_.,-]*$/u
const SIMPLE_ADDRESS = /^([a-z+]+:\/\/[\w.-]+(:\d+)?(\/[\w./-]*)?|[\w.-]+:\d{1,5})$/i
const EMAIL_ADDRESS = /^[\w.+-]+@[\w-]+(\.[\w-]+)+$/
const SHORT_NUMBER_OR_SNAKE_CASE = /^(\d{1,8}|[a-z]{2,15}(_[a-z]{2,15}){1,2})$/
const PLAIN_WORD = /^(\p{L}\p{Ll}{0,14}|\p{Lu}{1,15})$/u

/**
 * Whether a fixed argument is a credential. Most are ids and keys of data, which replies repeat. So a name such as
 * `issueKey` counts only with a random value, and a random value only with such a name.
 */
export function isSecretFixedValue(name: string, value: string): boolean {
  if (isKnownToken(value) || secretParts(value).length > 0) return true
  if (ID_OF_KEY.test(wordsOfName(name).join(''))) return false
  const isNamedAsSecret = isSecretArgument(name) && leavesNoDoubt(name) && !/^(true|false)?$/.test(value)
  return isNamedAsSecret || (classifyValue(name, value) === 'token' && looksRandom(value))
}

/** Whether a value in a call's path is a credential. A random one is not, if its parameter is named as an id or an item. */
export function isSecretPathValue(name: string, value: string, stepBefore: string): boolean {
  if (isSecretFixedValue(name, value)) return true
  const word = lastWordOf(name)
  if (ID_WORDS.has(word) || HASH_WORDS.has(word) || word === 'identifier') return false
  if (classifyValue(name, value) === 'token' && looksRandom(value)) return true
  if (classifyStep(`host/${stepBefore}/`, value, 'endpoint') === 'token') return true
  // As in `/containers/{container}` and `/payment_intents/{intent}`.
  const namesItem = lastWordOf(stepBefore) === `${word}s` && !GRANT_WORDS.has(word)
  if (namesItem) return false
  return value
    .split(/[./:]/)
    .some((part) => isKnownToken(part) || (isSecretValue(part) && !isMadeOfWords(part)))
}

/** Whether a value's shape marks a credential, whatever its name. */
export function isSecretValue(value: string): boolean {
  if (isKnownToken(value) || secretParts(value).length > 0) return true
  if (partsIfUrl(value).some(({ kind }) => kind === 'suspect')) return true
  const isBase64 =
    /^[A-Za-z\d+/]{32,}={0,2}$/.test(value) && hasEveryCharacterClass(value) && !looksLikeFolders(value)
  const hasLongRun =
    /^[\w-]+$/.test(value) &&
    value.split(/[-_]/).some((run) => run.length >= 20 && mixesLettersAndDigits(run))
  return isBase64 || hasLongRun
}

/** Whether a header or a variable holds a credential. */
export function isCredential(name: string, value: string): boolean {
  if (value.includes(CALLER_VARIABLE))
    return value !== CALLER_VARIABLE && isCredential(name, withSomeCaller(value))
  return (
    isSecretValue(value) || (isSecretName(name) && value.trim() !== '' && !isPathToCredential(name, value))
  )
}

/** Whether the argument that follows a command's flag is a credential. */
export function isCredentialAfterFlag(flag: string, value: string): boolean {
  if (!/^--?[\w-]+$/.test(flag) || !/^[^-]/.test(value)) return false
  return isSecretFlag(flag) || PASSWORDS_IN_OPTIONS.some((pattern) => pattern.test(`${flag} ${value}`))
}

/** Whether a command's variable is plainly no secret. Any other is stored encrypted. */
export function isPlainSetting(name: string, value: string): boolean {
  if (isCredential(name, value)) return false
  if (value.includes(CALLER_VARIABLE)) return isPlainSetting(name, withSomeCaller(value))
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
  return isPlainWord(text) || (SHORT_NUMBER_OR_SNAKE_CASE.test(text) && !leavesNoDoubt(name))
}

export function isPlainWord(text: string): boolean {
  return PLAIN_WORD.test(text)
}

/** Whether one cookie of a `Cookie` header is a credential, unlike `org=acme2024` or a date. */
export function isSecretCookie(name: string, value: string): boolean {
  if (isSecretName(name) || SESSION_COOKIE.test(name)) return !isOrdinaryData(name, value)
  const isGenerated = looksRandom(value) || (hasEveryCharacterClass(value) && !value.includes('/'))
  return isKnownToken(value) || (isGenerated && !isMadeOfWords(value) && !isNamedAsId(name, value))
}

/** The credentials inside a longer value: the token after `Bearer`, or a password in a URL, in options or in JSON. */
export function secretParts(value: string): string[] {
  const found = INLINE_SECRETS.map((pattern) => pattern.exec(value)?.[1])
  const named = NAMED_VALUES.flatMap((pattern) => [...value.matchAll(pattern)])
    .filter(
      ([, name = '', part = '']) =>
        (isSecretName(name) && !isPathToCredential(name, part)) || (!isUrl(value) && isTooRandomForId(part)),
    )
    .map(([, , part]) => part)
  const inUrl = partsIfUrl(value).flatMap((part) => (part.kind === 'token' ? part.value : []))
  return [...new Set([...found, ...named, ...inUrl])].filter((part) => part !== undefined)
}

/** A command is given the URL of a server, as `mcp-remote` is, or of a package. */
function partsIfUrl(value: string): AddressPart[] {
  return isUrl(value) ? classifyParts(value, 'document') : []
}

/** A caller's id is no secret, and leaves a path a path. */
function withSomeCaller(value: string): string {
  return value.replaceAll(CALLER_VARIABLE, 'caller')
}

function isUrl(value: string): boolean {
  return /^https?:/i.test(value) && URL.canParse(value)
}

/** `SSH_KEY` may say where a key is. A password may start with a slash. The shell's `PWD` is a folder. */
function isPathToCredential(name: string, value: string): boolean {
  const hasFolderOrExtension = /[/\\].*([/\\]|\.[a-z][a-z\d]+$)/.test(value)
  return isPath(value) && hasFolderOrExtension && (name === 'PWD' || !leavesNoDoubt(name))
}

function isPath(value: string): boolean {
  return PATH.test(value) && !value.split(/[/\\]/).some(looksRandom)
}

/** Base64 has a slash in 64 characters, and a path has many more. */
function looksLikeFolders(value: string): boolean {
  return value.split('/').length > value.length / 8
}
