/** Fills the `${NAME}` variables in one entry of a catalog file, and takes out the secrets that they bring in. */

import { isAbsolute } from 'node:path'
import {
  getOwn,
  isObject,
  mapValues,
  type SecretVariable,
  type Source,
  ToolprismError,
  withoutUndefined,
} from '@toolprism/catalog'
import type { HostAccess } from '../../config/host-access.ts'
import {
  CALLER_VARIABLE,
  ESCAPED_OPENING,
  expandVariables,
  type VariableReference,
  variableFor,
} from '../../config/variables.ts'
import { isCredential, isPlainInHeader } from '../../credentials/detect-secrets.ts'
import { maskedValues, unmasked } from '../../credentials/masked-values.ts'
import { leavesNoDoubt } from '../../credentials/secret-names.ts'
import { isSecretVariable, variablesAt } from '../../credentials/secret-variables.ts'
import type { SecretRole } from '../../credentials/vault.ts'
import type { ValidationErrors } from './validation-errors.ts'

const VARIABLE_NAME = /^[A-Za-z_]\w*$/
/** The keys of a source that are protected by later steps. `env` gets here only for a variable in `plainEnv`. */
const PROTECTED_LATER = ['url', 'mcp', 'secrets', 'env', 'ca', 'clientCert', 'clientKey']
const PATH_KEYS = ['file', 'overlay', 'command', 'cwd', 'roots']

export interface FillContext {
  section: 'sources' | 'tools' | 'rules'
  hostAccess: HostAccess
  errors: ValidationErrors
  /** The source of the same name that the catalog has now. */
  existing: Source | undefined
  /** The variables of its command that the file says are no secret. */
  plainEnv: unknown[]
}

/** By scheme: the secrets that variables gave to `env`, `headers` and `args`. */
export type VariableSecrets = Record<string, { value: string; role: SecretRole }>

export interface UnencryptedVariable {
  /** From the root of the file. */
  path: string[]
  name: string
  value: string
}

/** Decides what stands in the text for a variable that is set. */
type Substitute = (name: string, value: string) => string

export class VariableFiller {
  readonly secrets: VariableSecrets = {}
  /** The secrets that stay in the base URL, the server variables and the fixed arguments. */
  readonly secretVariables: SecretVariable[] = []
  /** The credentials in places that are stored in plain, such as a rule or an overlay. */
  readonly unencrypted: UnencryptedVariable[] = []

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
      if (!stored) this.context.errors.add([this.context.section, this.source, ...path], error.message)
      this.secretVariables.push(...variablesAt(this.context.existing?.settings ?? {}, path.join('.')))
      return stored
    }
  }

  private fillText(text: string, path: string[]): string | undefined {
    const [key = '', member] = path
    if (key === 'args') return this.fillArgument(text)
    if (key === 'headers' && member) return this.fillOrMoveToSecret(text, 'header', member)
    if (key === 'env' && member && !this.context.plainEnv.includes(member))
      return this.fillOrMoveToSecret(text, 'env', member)
    if (key === 'baseUrl' || key === 'serverVariables' || key === 'arguments')
      return this.fillSetting(text, key, member)
    return this.expand(text, (name, value) => {
      // As in `file: ${HOST_PWD}/api.yaml`.
      const isFolder = PATH_KEYS.includes(key) && text.startsWith(`\${${name}`) && isAbsolute(value)
      // A secret is an error here, so the name must leave no doubt. `OAUTH_ISSUER` is accepted.
      const isSecret = !isFolder && leavesNoDoubt(name) && isSecretVariable({ name, value })
      if (isSecret && !PROTECTED_LATER.includes(key))
        this.unencrypted.push({ path: [this.context.section, this.source, ...path], name, value })
      return value
    })
  }

  private fillSetting(text: string, key: string, member: string | undefined): string {
    const path = member === undefined ? key : `${key}.${member}`
    const used: SecretVariable[] = []
    const filled = this.expand(text, (name, value) => {
      // A URL drops line breaks, and the spaces at its ends. The value must still be found in it.
      const inUrl = value.replace(/[\t\r\n]/g, '')
      used.push({ path, name, value: key === 'baseUrl' ? inUrl.trim() : value })
      return key === 'baseUrl' ? inUrl : value
    })
    const secrets = used.filter(isSecretVariable)
    if (secrets.length === 0) return filled
    // An export writes `${SHOP_PATH_TOKEN}` for any random id. That name says no more than the value does.
    const settings = { [key]: member === undefined ? filled : { [member]: filled } }
    const [exported] = maskedValues({ name: this.source, location: { type: 'upload' }, settings })
    if (exported?.shown !== text) this.secretVariables.push(...secrets)
    return filled
  }

  /** A secret stays a variable, which is filled when the command starts. */
  private fillArgument(text: string): string {
    return this.expand(text, (name, value) => {
      if (!isCredential(name, value)) return value
      this.secrets[`env:${name}`] = { value, role: 'detected' }
      return `\${${name}}`
    })
  }

  /** The name of a variable counts as much as that of the header or variable that it fills. */
  private fillOrMoveToSecret(text: string, kind: 'header' | 'env', member: string): string | undefined {
    const used: [name: string, value: string][] = []
    // The variable that an export writes is named after the source and the member, and says no more than the member.
    const isAsExported = text === variableFor(this.source, member, ':-')
    const filled = this.expand(text, (name, value) => {
      used.push([isAsExported ? member : name, value])
      return value
    })
    const leavesStoredSecret = isAsExported && filled === ''
    const takesCredential = used.some(([name, value]) => isCredential(name, value))
    const needsEncryption = kind === 'header' && used.some(([name, value]) => !isPlainInHeader(name, value))
    if (!takesCredential && !needsEncryption && !leavesStoredSecret) return filled
    const role = takesCredential || isCredential(member, filled) ? 'detected' : 'setting'
    this.secrets[`${kind}:${member}`] = { value: filled, role }
    return undefined
  }

  /** An export has a variable in the place of each hidden value. If that is not set, the stored value stays. */
  private storedValue(text: string, path: string[]): string | undefined {
    const { existing } = this.context
    return existing && unmasked(existing, path.join('.').replace(/^mcp$/, 'url'), text)
  }

  private expand(text: string, substitute: Substitute): string {
    const parts = text.split(ESCAPED_OPENING).map((part) => {
      if (expandVariables(part, () => ' ').includes('${')) throw malformedVariable()
      return expandVariables(part, (reference) => this.valueOf(reference, substitute))
    })
    return parts.join('${')
  }

  private valueOf({ written, name, fallback }: VariableReference, substitute: Substitute): string {
    if (written === CALLER_VARIABLE && this.context.section === 'sources') return written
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
