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
import { isCredential, isSecretName } from '../../credentials/detect-secrets.ts'
import { storedAddresses, storedEnv } from '../../credentials/masked-values.ts'
import type { ValidationErrors } from './validation-errors.ts'

/** The keys of a source that hold an address. */
const ADDRESS_KEYS = ['url', 'mcp', 'baseUrl', 'serverVariables']

const VARIABLE_NAME = /^[A-Za-z_]\w*$/
const ABSOLUTE_PATH = /^(\/|[A-Za-z]:\\)/

export interface FillContext {
  hostAccess: HostAccess
  errors: ValidationErrors
  /** The source of the same name that the catalog has now. */
  existing: Source | undefined
  /** The variables of its command that the file says are no secret. */
  plainEnv: unknown[]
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
      const stored = this.storedValue(value, path)
      if (!stored) this.context.errors.add(['sources', this.source, ...path], error.message)
      return stored
    }
  }

  private fillText(text: string, [key = '', member]: string[]): string | undefined {
    if (key === 'args') return this.fillArgument(text)
    if (key === 'headers' && member)
      return this.fillOrMoveToSecret(text, `header:${member}`, isForSecretHeader)
    if (key === 'env' && member && !this.context.plainEnv.includes(member))
      return this.fillOrMoveToSecret(text, `env:${member}`, isCredential)
    return this.expand(text, (_name, value) => value)
  }

  /** A secret stays a variable, which is filled when the command starts. */
  private fillArgument(text: string): string {
    return this.expand(text, (name, value) => {
      if (!isCredential(name, value)) return value
      this.secrets[`env:${name}`] = value
      return `\${${name}}`
    })
  }

  /** `marksSecret` judges each variable that the text uses. */
  private fillOrMoveToSecret(
    text: string,
    scheme: string,
    marksSecret: (name: string, value: string) => boolean,
  ): string | undefined {
    let isSecret = false
    const filled = this.expand(text, (name, value) => {
      if (marksSecret(name, value)) isSecret = true
      return value
    })
    if (!isSecret) return filled
    this.secrets[scheme] = filled
    return undefined
  }

  /** An export has a variable in the place of each hidden value. If that is not set, the stored value stays. */
  private storedValue(text: string, [key = '']: string[]): string | undefined {
    const { existing } = this.context
    if (existing && key === 'env') return storedEnv(existing).get(text)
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

/** Whatever a variable gives to a header is stored encrypted, unless it is a path. */
function isForSecretHeader(name: string, value: string): boolean {
  return isSecretName(name) || !ABSOLUTE_PATH.test(value)
}

function malformedVariable(): ToolprismError {
  return new ToolprismError(
    'invalid',
    `A variable is written \${NAME} or \${NAME:-default}, and a plain \${ as $\${.`,
  )
}
