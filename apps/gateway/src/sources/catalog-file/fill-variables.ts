/** Fills the `${NAME}` variables in one source of a catalog file, and takes out the secrets that they bring in. */

import {
  getOwn,
  isObject,
  mapValues,
  type Source,
  ToolprismError,
  withoutUndefined,
} from '@toolprism/catalog'
import type { HostAccess } from '../../config/host-access.ts'
import { ESCAPED_OPENING, expandVariables, type VariableReference } from '../../config/variables.ts'
import { storedAddresses } from '../../credentials/address-secrets.ts'
import { isSecretName, isSecretValue } from '../../credentials/detect-secrets.ts'
import type { ValidationErrors } from './validation-errors.ts'

/** The keys of a source that hold an address. */
const ADDRESS_KEYS = ['url', 'mcp', 'baseUrl', 'serverVariables']
/** The keys of a source whose members can become secrets, and the kind of scheme that each then has. */
const SCHEME_KINDS = { env: 'env', headers: 'header' }
const VARIABLE_NAME = /^[A-Za-z_]\w*$/
const ABSOLUTE_PATH = /^(\/|[A-Za-z]:\\)/

export interface FillContext {
  hostAccess: HostAccess
  errors: ValidationErrors
  /** The source of the same name that the catalog has now. */
  existing: Source | undefined
}

/** Decides what stands in the text for a variable that is set. */
type Substitute = (name: string, value: string) => string

export class VariableFiller {
  /** By scheme: the secrets that variables gave to `env`, `headers` and `args`. */
  readonly secrets: Record<string, string> = {}

  constructor(
    private readonly source: string,
    private readonly context: FillContext,
  ) {}

  /** `path` is relative to the source. A member is left out if it became a secret, or has an error. */
  fill(value: unknown, path: string[] = []): unknown {
    if (Array.isArray(value)) return value.map((item, index) => this.fill(item, [...path, String(index)]))
    if (isObject(value))
      return withoutUndefined(mapValues(value, (member, key) => this.fill(member, [...path, key])))
    if (typeof value !== 'string') return value
    try {
      return this.fillText(value, path)
    } catch (error) {
      if (!(error instanceof ToolprismError)) throw error
      const stored = this.storedAddress(value, path)
      if (!stored) this.context.errors.add(['sources', this.source, ...path], error.message)
      return stored
    }
  }

  private fillText(text: string, [key = '', member]: string[]): string | undefined {
    if (key === 'args') return this.fillArgument(text)
    const schemeKind = getOwn(SCHEME_KINDS, key)
    if (schemeKind && member) return this.fillOrMoveToSecret(text, `${schemeKind}:${member}`)
    return this.expand(text, (_name, value) => value)
  }

  /** A secret stays a variable, which is filled when the command starts. */
  private fillArgument(text: string): string {
    return this.expand(text, (name, value) => {
      if (!isSecretName(name) && !isSecretValue(value)) return value
      this.secrets[`env:${name}`] = value
      return `\${${name}}`
    })
  }

  /** Whatever a variable gives to a header or a command's environment counts as secret, unless it is a path. */
  private fillOrMoveToSecret(text: string, scheme: string): string | undefined {
    let isSecret = false
    const filled = this.expand(text, (name, value) => {
      if (isSecretName(name) || !ABSOLUTE_PATH.test(value)) isSecret = true
      return value
    })
    if (!isSecret) return filled
    this.secrets[scheme] = filled
    return undefined
  }

  /** An export has a variable for the token in an address. If that is not set, the stored address stays. */
  private storedAddress(text: string, [key = '']: string[]): string | undefined {
    const { existing } = this.context
    return existing && ADDRESS_KEYS.includes(key) ? storedAddresses(existing).get(text) : undefined
  }

  private expand(text: string, substitute: Substitute): string {
    const parts = text.split(ESCAPED_OPENING).map((part) => {
      if (expandVariables(part, () => ' ').includes('${')) throw malformedVariable()
      return expandVariables(part, (reference) => this.valueOf(reference, substitute))
    })
    return parts.join('${')
  }

  private valueOf({ name, fallback }: VariableReference, substitute: Substitute): string {
    if (!VARIABLE_NAME.test(name)) throw malformedVariable()
    const { hostAccess } = this.context
    const value = hostAccess === 'denied' ? undefined : getOwn(hostAccess.env, name)
    if (value) return substitute(name, value)
    if (fallback !== undefined) return fallback
    if (value === '') return ''
    const message =
      hostAccess === 'denied'
        ? `\${${name}} is filled only in a file given on the command line.`
        : `The variable ${name} is not set.`
    throw new ToolprismError('invalid', message)
  }
}

function malformedVariable(): ToolprismError {
  return new ToolprismError(
    'invalid',
    `A variable is written \${NAME} or \${NAME:-default}, and a plain \${ as $\${.`,
  )
}
