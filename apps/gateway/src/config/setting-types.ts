/** The kinds of value that a setting can have, and how each is read from text. Every command loads this, so it uses no zod. */

import { hasUserInfo, parseDuration, parseRate, parseSize } from '@toolprism/catalog'
import { type HostEnvironment, resolvePath } from './host-access.ts'

interface ValueType<T> {
  /** Empty for a switch. */
  placeholder: string
  expected: string
  parse(text: string, host: HostEnvironment): T | undefined
}

export interface Setting<T> extends ValueType<T> {
  flag: string
  fallback: string | undefined
  help: string
}

export interface SettingWithTopic<T> extends Setting<T> {
  topic: string
}

const valueType = <T>(placeholder: string, expected: string, parse: ValueType<T>['parse']): ValueType<T> => ({
  placeholder,
  expected,
  parse,
})
export const integer = (min: number, max: number): ValueType<number> =>
  valueType('number', `a whole number from ${min} to ${max}`, (text) =>
    /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined,
  )
export const text = (placeholder: string): ValueType<string> =>
  valueType(placeholder, 'some text', (value) => value)
export const list = (placeholder: string): ValueType<string[]> =>
  valueType(placeholder, 'a list', (value) => value.split(/[\s,]+/).filter(Boolean))
export const matching = (placeholder: string, expected: string, pattern: RegExp): ValueType<string> =>
  valueType(placeholder, expected, (value) => (pattern.test(value) ? value : undefined))
export const path = valueType('path', 'a path', resolvePath)
export const size = (min = 1): ValueType<number> =>
  valueType('size', `a size such as 20000, 64KB or 8MB, of at least ${min} bytes`, (value) =>
    (parseSize(value) ?? 0) >= min ? parseSize(value) : undefined,
  )
/** QuickJS starts with the least of this, and can address the most. */
export const engineSize = valueType('size', 'a size from 16MB to 2GB', (value) => {
  const bytes = parseSize(value) ?? 0
  return bytes >= 2 ** 24 && bytes <= 2 ** 31 ? bytes : undefined
})
export const duration = valueType('duration', 'a duration such as 500ms, 30s, 10min or 30d', parseDuration)
export const durationOrZero = valueType('duration', `0 or ${duration.expected}`, (value) =>
  value === '0' ? 0 : parseDuration(value),
)
export const rate = valueType('rate', 'a rate such as 10/s, 100/min, 1000/hour or 5000/day', parseRate)
export const url = valueType('url', 'an http or https URL', (value) => {
  const text = value.trim().replace(/[\t\n\r]/g, '')
  const isValid = /^https?:\/\//i.test(text) && URL.canParse(text) && !hasUserInfo(text)
  return isValid ? text.replace(/\/+$/, '') : undefined
})
export const exactUrl: ValueType<string> = { ...url, parse: (value, host) => url.parse(value, host) && value }
const on = valueType('', 'true or false', (value) => {
  if (/^(1|true|yes|on)$/i.test(value)) return true
  return /^(0|false|no|off)$/i.test(value) ? false : undefined
})

export function setting<T>(flag: string, of: ValueType<T>, fallback: string, help: string): Setting<T>
export function setting<T>(
  flag: string,
  of: ValueType<T>,
  fallback: undefined,
  help: string,
): Setting<T | undefined>
export function setting<T>(
  flag: string,
  of: ValueType<T>,
  fallback: string | undefined,
  help: string,
): Setting<T> {
  return { flag, ...of, fallback, help }
}

/** Gives settings the heading that they have in the help of `serve`, and in the reference. */
export function topic<Group extends Record<string, Setting<unknown>>>(
  name: string,
  settings: Group,
): { [Name in keyof Group]: Group[Name] extends Setting<infer T> ? SettingWithTopic<T> : never } {
  const entries = Object.entries(settings).map(([key, each]) => [key, { ...each, topic: name }])
  return Object.fromEntries(entries)
}

export const toggle = (flag: string, help: string): Setting<boolean> => setting(flag, on, 'false', help)
export const postgres = matching('url', 'a postgres:// URL', /^postgres(ql)?:\/\//)
export const level = matching(
  'level',
  'debug, info, warn, error or silent',
  /^(debug|info|warn|error|silent)$/,
)
