import { expect, test } from 'vitest'
import { readSettings } from './settings.ts'

const hostWith = (env) => ({ env, cwd: '/project', home: '/home' })

test('a flag comes before its variable, and that before the default', () => {
  const env = {
    TOOLPRISM_PORT: '1',
    TOOLPRISM_MAX_REPLY: ' 2MB\r',
    TOOLPRISM_NO_AUTH: 'false',
    TOOLPRISM_HOST: '',
  }
  expect(readSettings({ port: '2' }, hostWith(env))).toMatchObject({
    port: 2,
    maxReply: 2 ** 21,
    noAuth: false,
    host: '127.0.0.1',
  })
})

test('a wrong value is blamed on where it came from', () => {
  expect(() => readSettings({ timeout: '30' }, hostWith({}))).toThrow('--timeout must be a duration')
  expect(() => readSettings({}, hostWith({ TOOLPRISM_CALL_RATE: '5/week' }))).toThrow(
    'TOOLPRISM_CALL_RATE must be a rate',
  )
})
