/** Every setting, once. Its flag, its `TOOLPRISM_*` variable, its help and its reference all come from this table. */

import { ToolprismError } from '@toolprism/catalog'
import { ACCESS_SETTINGS } from './access-settings.ts'
import { CALL_LIMIT_SETTINGS } from './call-settings.ts'
import { CAPACITY_SETTINGS } from './capacity-settings.ts'
import type { HostEnvironment } from './host-access.ts'
import { SERVER_SETTINGS } from './server-settings.ts'
import type { Setting, SettingWithTopic } from './setting-types.ts'

export const SETTINGS = {
  ...SERVER_SETTINGS,
  ...ACCESS_SETTINGS,
  ...CALL_LIMIT_SETTINGS,
  ...CAPACITY_SETTINGS,
} satisfies Record<string, SettingWithTopic<unknown>>

/** These secrets have no flag, because a flag would show in the list of processes. */
export const SECRET_VARIABLES = {
  TOOLPRISM_MASTER_KEY: 'the key that encrypts credentials, instead of the file master.key',
  TOOLPRISM_OIDC_CLIENT_SECRET: 'the client secret for --oidc-client-id',
  TOOLPRISM_CLIENT_SECRET: 'the client secret for "toolprism login --client-id"',
}

export type SettingName = keyof typeof SETTINGS
export type Settings = {
  [Name in SettingName]: (typeof SETTINGS)[Name] extends SettingWithTopic<infer T> ? T : never
} & {
  /** Only from the environment: a flag would show in the list of processes. */
  masterKey: string | undefined
  oidcClientSecret: string | undefined
}

/** For a setting that does not depend on the host. */
export function defaultOf<Name extends 'retention' | 'history' | 'sourceLog'>(name: Name): Settings[Name] {
  return readSettings({}, { env: {}, cwd: '/', home: '/' })[name]
}

export function variableOf({ flag }: Setting<unknown>): string {
  return `TOOLPRISM_${flag.toUpperCase().replaceAll('-', '_')}`
}

/** A flag comes before its variable, and that before the default. */
export function readSettings(flags: Partial<Record<SettingName, string>>, host: HostEnvironment): Settings {
  const { env } = host
  const entries = Object.entries<Setting<unknown>>(SETTINGS).map(([name, definition]) => {
    const flag = flags[name as SettingName]
    const given = flag ?? (env[variableOf(definition)]?.trim() || definition.fallback)
    const value = given === undefined ? undefined : definition.parse(given, host)
    if (given !== undefined && value === undefined) {
      const givenAs = flag === undefined ? variableOf(definition) : `--${definition.flag}`
      throw new ToolprismError('invalid', `${givenAs} must be ${definition.expected}.`)
    }
    return [name, value]
  })
  return {
    ...Object.fromEntries(entries),
    masterKey: env.TOOLPRISM_MASTER_KEY?.trim() || undefined,
    oidcClientSecret: env.TOOLPRISM_OIDC_CLIENT_SECRET?.trim() || undefined,
  }
}

/** The URL of a gateway that listens on an address, for a client on the same machine. */
export function listeningUrl(address: string, port: number): string {
  if (address === '0.0.0.0' || address === '::') return `http://localhost:${port}`
  return address.includes(':') ? `http://[${address}]:${port}` : `http://${address}:${port}`
}
