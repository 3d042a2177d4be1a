/** Takes the secrets out of a source's address, command and headers, so that the catalog and its export hold none. */

import {
  httpUrlSchema,
  type ServerLocation,
  type SourceSettings,
  sourceSettingsSchema,
} from '@toolprism/catalog'
import { parseInput } from '../config/parse-input.ts'
import { CALLER_VARIABLE } from '../config/variables.ts'
import { isCredential, isCredentialAfterFlag, isSecretValue, secretParts } from './detect-secrets.ts'
import { DOCUMENT_SCHEME, isForDocument } from './reserved-schemes.ts'
import { isSecretFlag, isSecretName } from './secret-names.ts'

export interface LocationWithSecrets {
  location: ServerLocation
  secrets: Record<string, string>
}

/** Values that came from variables such as `${SHOP_TOKEN}`. Whatever holds one is a credential, whatever its own name. */
type KnownCredentials = readonly string[]

function holdsAny(value: string, known: KnownCredentials): boolean {
  return known.some((credential) => value.includes(credential))
}

export function mcpLocation(address: string, known: KnownCredentials = []): LocationWithSecrets {
  const url = new URL(parseInput(httpUrlSchema, address, 'The URL'))
  const secret = [...url.searchParams].filter(
    ([name, value]) => value && (isSecretName(name) || holdsAny(value, known)),
  )
  for (const [name] of secret) url.searchParams.delete(name)
  return {
    location: { type: 'mcp', url: secret.length > 0 ? url.href : address },
    secrets: Object.fromEntries(secret.map(([name, value]) => [`query:${name}`, value])),
  }
}

/** The variable that holds a secret argument, named after its flag or its position. */
export function argumentVariable(label: string): string {
  return `ARG_${label.replace(/^-+/, '').replace(/\W/g, '_').toUpperCase()}`
}

/** A secret among the arguments becomes `${NAME}`, which is filled from the variable NAME when it starts. */
export function commandLocation(
  given: {
    command: string
    args: readonly string[]
    cwd: string
    env: Record<string, string>
    /** The variables that the owner has said are no secret. */
    plainEnv?: string[] | undefined
  },
  known: KnownCredentials = [],
): LocationWithSecrets {
  const secrets: Record<string, string> = {}
  const { command, cwd, plainEnv = [] } = given
  const plain: [string, string][] = []
  for (const [name, value] of Object.entries(given.env)) {
    const isSecret = isCredential(name, value) || holdsAny(value, known)
    if (isSecret && !plainEnv.includes(name)) secrets[`env:${name}`] = value
    else plain.push([name, value])
  }

  const moveToVariable = (value: string, label: string): string => {
    if (value.replaceAll(CALLER_VARIABLE, '') === '') return value
    let name = argumentVariable(label)
    while (`env:${name}` in secrets || given.args.some((arg) => arg.includes(`\${${name}}`))) name += '_'
    secrets[`env:${name}`] = value
    return `\${${name}}`
  }
  const args = given.args.map((arg, index) => {
    // A `${NAME}` inside a secret would never be filled. So such an argument stays, and only the secrets in it move.
    if (arg.replaceAll(CALLER_VARIABLE, '').includes('${'))
      return withPartsMoved(arg, known, (part) => moveToVariable(part, String(index + 1)))
    const before = given.args[index - 1] ?? ''
    if (isCredentialAfterFlag(before, arg)) return moveToVariable(arg, before)
    // Such as `--token=abc` or `Authorization: abc`.
    const [, name = '', sign, value = ''] = /^([\w-]+)(=|: *(?!\/\/))(\S.*)$/.exec(arg) ?? []
    if (value && (isSecretFlag(name) || isSecretValue(value)))
      return name + sign + moveToVariable(value, name)
    return isSecretValue(arg) || holdsAny(arg, known) ? moveToVariable(arg, String(index + 1)) : arg
  })
  const location: ServerLocation = {
    type: 'command',
    command,
    args,
    cwd,
    ...(plain.length > 0 && { env: Object.fromEntries(plain) }),
    ...(plainEnv.length > 0 && { plainEnv }),
  }
  return { location, secrets }
}

/** Replaces each secret that stands in the text beside its variables with what `move` gives for it. */
function withPartsMoved(text: string, known: KnownCredentials, move: (secret: string) => string): string {
  const isSecret = (part: string): boolean => !/^(Bearer|Basic|Token|\$\w+)?$|\$[{(]/i.test(part)
  const found = secretParts(text)
    .map((part) => part.replace(/^["']|["']$/g, ''))
    .filter(isSecret)
  const isToken = (word: string): boolean => isSecretValue(word) && secretParts(word).length === 0
  const tokens = text.split(/\$\{[^{}]*\}|[\s"']/).filter(isToken)
  let result = text
  for (const secret of [...known, ...found, ...tokens].sort((a, b) => b.length - a.length)) {
    // Every second piece is a variable.
    const pieces = result.split(/(\$\{[^{}]*\})/)
    const holdsIt = (piece: string, index: number): boolean => index % 2 === 0 && piece.includes(secret)
    if (!pieces.some(holdsIt)) continue
    const variable = move(secret)
    result = pieces
      .map((piece, index) => (holdsIt(piece, index) ? piece.replaceAll(secret, variable) : piece))
      .join('')
  }
  return result
}

/** Headers that look like credentials become secrets. The others stay among the settings. */
export function splitSecrets(
  given: SourceSettings,
  known: KnownCredentials = [],
): {
  settings: SourceSettings
  secrets: Record<string, string>
} {
  const headers = Object.entries(given.headers ?? {})
  const isSecret = ([name, value]: [string, string]): boolean =>
    isCredential(name, value) || holdsAny(value, known)

  const plain = headers.filter((header) => !isSecret(header))
  return {
    settings: { ...given, headers: plain.length > 0 ? Object.fromEntries(plain) : undefined },
    secrets: Object.fromEntries(headers.filter(isSecret).map(([name, value]) => [`header:${name}`, value])),
  }
}

/** A file may hold a credential that was never filled in. A bare `Bearer` is such a one too. */
export function withoutEmpty(secrets: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(secrets).filter(([, value]) => !/^(Bearer)?\s*$/.test(value)))
}

/** The headers for a download: the document's own if it has any, or else the schemes that are headers. */
export function headersAmong(secrets: Record<string, string> = {}): Record<string, string> {
  const prefix = Object.keys(secrets).some(isForDocument) ? DOCUMENT_SCHEME : 'header:'
  const headers = Object.entries(secrets).filter(([scheme]) => scheme.startsWith(prefix))
  return Object.fromEntries(
    headers.map(([scheme, value]) => [scheme.slice(prefix.length).toLowerCase(), value]),
  )
}

/** Headers for the document alone, as secrets by scheme. */
export function documentSecrets(headers: Record<string, string> = {}): Record<string, string> {
  parseInput(sourceSettingsSchema, { headers })
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [DOCUMENT_SCHEME + name, value]))
}

/** The schemes that a file's variables, headers and MCP address would have as secrets. */
export function schemesNamedBy({
  env = {},
  headers = {},
  mcp,
}: {
  env?: object | undefined
  headers?: object | undefined
  mcp?: string | undefined
}): string[] {
  return [
    ...Object.keys(env).map((name) => `env:${name}`),
    ...Object.keys(headers).map((name) => `header:${name}`),
    ...(mcp ? [...new URL(mcp).searchParams.keys()] : []).map((name) => `query:${name}`),
  ]
}
