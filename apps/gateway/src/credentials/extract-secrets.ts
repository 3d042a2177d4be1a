/** Takes the secrets out of how an MCP server is reached, so that the catalog and its export hold none. */
import { httpUrlSchema } from '@toolprism/catalog'
import { parseInput } from '../config/parse-input.ts'
import type { ServerLocation } from '../mcp-client/server-target.ts'
import { looksRandom } from './address-secrets.ts'
import { isSecretName } from './secret-content.ts'

const SECRET_FLAG = /(key|token|secret|passw(or)?d|credentials?|authorization|[-_]pat)$/i

export interface LocationWithSecrets {
  location: ServerLocation
  secrets: Record<string, string>
}

/** Whether a value gives itself away, whatever its name: an authorisation, a URL with a secret, or a long token. */
export function isSecretValue(value: string): boolean {
  if (/\b(Bearer|Basic) +[\w.~+/=-]{8}|:\/\/[^/\s@]*:[^/\s@]+@/.test(value)) return true
  if (URL.canParse(value)) return holdsToken(new URL(value))
  return /^[\w-]+$/.test(value) && value.split(/[-_]/).some((run) => /^(?=.*\d)(?=.*[a-z]).{20}/i.test(run))
}

/** A command such as `mcp-remote` is given a server's URL. A commit in a package's URL is no token. */
function holdsToken({ protocol, pathname, searchParams }: URL): boolean {
  const steps = protocol.startsWith('http') ? pathname.replace(/\b[\da-f]{40}\b/g, '').split('/') : []
  return [...searchParams.keys()].some(isSecretName) || steps.some(looksRandom)
}

export function mcpLocation(address: string): LocationWithSecrets {
  const url = new URL(parseInput(httpUrlSchema, address, 'The URL'))
  const secret = [...url.searchParams].filter(([name, value]) => value && isSecretName(name))
  for (const [name] of secret) url.searchParams.delete(name)
  return {
    location: { type: 'mcp', url: secret.length > 0 ? url.href : address },
    secrets: Object.fromEntries(secret.map(([name, value]) => [`query:${name}`, value])),
  }
}

/** A secret among the arguments becomes `${NAME}`, which is filled from the variable NAME when it starts. */
export function commandLocation(given: {
  command: string
  args: readonly string[]
  cwd: string
  env: Record<string, string>
}): LocationWithSecrets {
  const secrets: Record<string, string> = {}
  const plain = Object.entries(given.env).filter(([name, value]) => {
    const isSecret = value.trim() !== '' && (isSecretName(name) || isSecretValue(value))
    if (isSecret) secrets[`env:${name}`] = value
    return !isSecret
  })
  const moved = (value: string, label: string): string => {
    if (value.includes('${')) return value
    let name = `ARG_${label.replace(/^-+/, '').replace(/\W/g, '_').toUpperCase()}`
    while (`env:${name}` in secrets) name += '_'
    secrets[`env:${name}`] = value
    return `\${${name}}`
  }
  const args = given.args.map((arg, index) => {
    const before = given.args[index - 1] ?? ''
    if (/^--?[\w-]+$/.test(before) && SECRET_FLAG.test(before) && /^[^-]/.test(arg)) return moved(arg, before)
    const [, name = '', sign, value = ''] = /^([\w-]+)(=|: *(?!\/\/))(\S.*)$/.exec(arg) ?? []
    if (value && (SECRET_FLAG.test(name) || isSecretValue(value))) return name + sign + moved(value, name)
    return isSecretValue(arg) ? moved(arg, String(index + 1)) : arg
  })
  const env = plain.length > 0 ? { env: Object.fromEntries(plain) } : {}
  return { location: { type: 'command', command: given.command, args, cwd: given.cwd, ...env }, secrets }
}
