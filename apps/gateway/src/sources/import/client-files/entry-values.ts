/** Fills in the variables of one server's entry. A value that is missing becomes a secret to be given later. */

import { ToolprismError } from '@toolprism/catalog'
import { isCredential, isOrdinaryData, isSecretValue } from '../../../credentials/detect-secrets.ts'
import { argumentVariable } from '../../../credentials/extract-secrets.ts'
import { isSecretName } from '../../../credentials/secret-names.ts'
import type { Reference, Syntax } from './listed-server.ts'

type MissingReference = Extract<Reference, { whyMissing: string }>

export interface MissingValue {
  scheme: string
  why: string
  /** Set if the secret must be more than the missing value: what it must then be. */
  whole?: string | undefined
  isArgument?: true
}

export class EntryValues {
  /** The values so far that are credentials. Whatever holds one is a credential too. */
  readonly credentials: string[] = []
  readonly missing: MissingValue[] = []
  /** The credentials that a shell's script names. Each stays a secret of its own, so that it is redacted by itself. */
  readonly scriptSecrets: Record<string, string> = {}

  constructor(private readonly syntax: Syntax) {}

  /** For a text that no secret can complete, such as the command. */
  required(written: string): string {
    const { text, lacks } = this.fill(written)
    if (lacks)
      throw new ToolprismError('invalid', `${lacks.whyMissing} Import the file again with its value.`)
    return text
  }

  /** Variables or headers, without those that lack a value. */
  named(kind: 'env' | 'header', values: Record<string, string | null>): Record<string, string> {
    const given: [string, string][] = []
    for (const [name, written] of Object.entries(values)) {
      if (written === null) continue
      const { text, lacks } = this.fill(written)
      const isBearer = kind === 'header' && /^authorization$/i.test(name) && /^Bearer $/i.test(text)
      if (!lacks) given.push([name, text])
      else if (isBearer) this.missing.push({ scheme: 'bearer', why: lacks.whyMissing })
      else this.lacksPart(`${kind}:${name}`, lacks, text)
    }
    return Object.fromEntries(given)
  }

  /** Without the parameters of its query that lack a value. */
  url(written: string): string {
    const [address = '', query] = written.split(/\?(.*)/s)
    const given = (query?.split('&') ?? []).flatMap((item) => {
      const { text, lacks } = this.fill(item)
      const [name, rest] = text.split(/=(.*)/s)
      if (!lacks || !name || rest === undefined) return this.required(item)
      this.lacksPart(`query:${name}`, lacks, rest)
      return []
    })
    return this.required(address) + (given.length > 0 ? `?${given.join('&')}` : '')
  }

  /** A missing value becomes `${ARG_NAME}`, which a secret fills when the command starts. */
  argument(written: string, index: number, ownVariables: object): string {
    const missing: MissingValue[] = []
    const placeholder = (label: string, why: string, whole?: string): string => {
      const variable = argumentVariable(label)
      missing.push({ scheme: `env:${variable}`, why, whole, isArgument: true })
      return `\${${variable}}`
    }
    let text = this.syntax(written, (reference) => {
      // `mcp-remote` and others fill `${NAME}` in an argument from their own environment.
      const own = `\${${reference.name}}`
      if (Object.hasOwn(ownVariables, reference.name) && (written.includes(own) || !('value' in reference)))
        return own
      return 'value' in reference ? this.use(reference) : placeholder(reference.name, reference.whyMissing)
    })
    const [first] = missing
    // What is left of the argument is stored in plain, so it may not hold another secret.
    if (first && this.holdsSecret(this.fill(written).text)) {
      missing.length = 0
      text = placeholder(String(index + 1), first.why, `argument ${index + 1}`)
    }
    this.missing.push(...missing)
    return text
  }

  /** The text after `sh -c`. The shell fills in the variables that are not set now: the script may set them itself. */
  script(written: string, ownVariables: object): string {
    return this.syntax(written, (reference) => {
      const isOwn = Object.hasOwn(ownVariables, reference.name)
      const name = reference.name.replace(/\W/g, '_')
      if ('value' in reference && !isOwn) {
        const value = this.use(reference)
        if (!this.credentials.includes(value)) return value
        this.scriptSecrets[name] = value
      }
      if ('whyMissing' in reference && !isOwn && (isSecretName(name) || !written.includes(`$${name}`)))
        this.missing.push({ scheme: `env:${name}`, why: reference.whyMissing })
      return `\${${name}}`
    })
  }

  /** The text without its missing values, and the first of those. */
  private fill(written: string): { text: string; lacks: MissingReference | undefined } {
    let lacks: MissingReference | undefined
    const text = this.syntax(written, (reference) => {
      if ('value' in reference) return this.use(reference)
      lacks ??= reference
      return ''
    })
    return { text, lacks }
  }

  private use({ name, value }: { name: string; value: string }): string {
    if (isCredential(name, value) && !isOrdinaryData(name, value)) this.credentials.push(value)
    return value
  }

  private lacksPart(scheme: string, { whyMissing }: MissingReference, rest: string): void {
    const whole = rest === '' ? undefined : `value of ${scheme.replace(/^\w+:/, '')}`
    this.missing.push({ scheme, why: whyMissing, whole })
  }

  private holdsSecret(text: string): boolean {
    const value = text.replace(/^[\w-]+=/, '')
    return isSecretValue(value) || this.credentials.some((credential) => text.includes(credential))
  }
}
