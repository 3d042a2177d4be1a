/** Every guess at whether something is a secret, by its name or by its value. */

const SECRET_NAME = /auth|key|token|secret|passw|cookie|credential|signature|session|(^|[-_])pat$/i
const SECRET_FLAG = /(key|token|secret|passw(or)?d|credentials?|authorization|[-_]pat)$/i
const ORDINARY_ARGUMENT = /author(?!iz)|keyword|page|^key$/i
const AUTHORIZATION = /\b(Bearer|Basic) +[\w.~+/=-]{8}/
const URL_WITH_PASSWORD = /:\/\/[^/\s@]*:[^/\s@]+@/
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i
const COMMIT_HASH = /\b[\da-f]{40}\b/g
/** A shorter part of an address is a version or a region. */
const MIN_TOKEN_LENGTH = 16

/** For the name of a header, a variable or a query parameter. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name)
}

/** For a command's flag. Only its last word counts, since `--key-file` takes a path. */
export function isSecretFlag(flag: string): boolean {
  return SECRET_FLAG.test(flag)
}

/** For a tool's argument, where `author`, `keyword`, `page_token` and `key` are ordinary data. */
export function isSecretArgument(name: string): boolean {
  return isSecretName(name) && !ORDINARY_ARGUMENT.test(name)
}

/** Whether a value gives itself away, whatever its name: an authorization, a URL with a secret, or a long token. */
export function isSecretValue(value: string): boolean {
  if (AUTHORIZATION.test(value) || URL_WITH_PASSWORD.test(value)) return true
  if (URL.canParse(value)) return holdsToken(new URL(value))
  return (
    /^[\w-]+$/.test(value) &&
    value.split(/[-_]/).some((run) => run.length >= 20 && mixesLettersAndDigits(run))
  )
}

/** For a part of an address: a step of its path, or a value in its query. */
export function looksRandom(part: string): boolean {
  const isBase64 = part.length >= 24 && [/\d/, /[a-z]/, /[A-Z]/].every((kind) => kind.test(part))
  const longRuns = part.split(/[^a-z\d]/i).filter(couldBeToken)
  return isBase64 || UUID.test(part) || longRuns.some(mixesLettersAndDigits)
}

/** The most cautious guess, for showing an address to a caller who is no admin. */
export function couldBeToken(part: string): boolean {
  return part.length >= MIN_TOKEN_LENGTH
}

function mixesLettersAndDigits(text: string): boolean {
  return /\d/.test(text) && /[a-z]/i.test(text)
}

/** A command such as `mcp-remote` is given a server's URL. A commit in a package's URL is no token. */
function holdsToken({ protocol, pathname, searchParams }: URL): boolean {
  const steps = protocol.startsWith('http') ? pathname.replace(COMMIT_HASH, '').split('/') : []
  return [...searchParams.keys()].some(isSecretName) || steps.some(looksRandom)
}
