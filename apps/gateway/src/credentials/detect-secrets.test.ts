import { expect, test } from 'vitest'
import { isCredential, isPlainSetting } from './detect-secrets.ts'

const classOf = (name, value) => {
  if (isCredential(name, value)) return 'credential'
  return isPlainSetting(name, value) ? 'plain' : 'encrypted'
}

test.each([
  ['X-Auth-Token', 'some-value', 'credential'],
  ['PGPASSWORD', 'some-value', 'credential'],
  ['apiKey', 'some-value', 'credential'],
  ['DB_PASS', '123456', 'credential'],
  ['MYSQL_PWD', 'some-value', 'credential'],
  ['GITHUB_PAT2', 'some-value', 'credential'],
  ['CONNECTION', 'Server=db;User Id=sa;Password=some-value', 'credential'],
  ['DATABASE_URL', 'postgres://me:some@value@db.invalid/shop', 'credential'],
  ['HOOK_URL', 'https://hooks.example/T0AB/Zx81kQp0Lm93TtYw27AbCdEf', 'credential'],
  ['HEADERS', '{"Authorization": "Bearer some-value"}', 'credential'],
  ['ACCESS', '/Zx81kQp0Lm93TtYw27AbCdEf/kQp0Lm93TtYw2Q', 'credential'],
  ['X-Author', 'Jane Doe', 'encrypted'],
  ['MONKEY', 'some-value', 'encrypted'],
  ['KEYBOARD', 'some-value', 'encrypted'],
  ['STRIPE', 'some-value', 'encrypted'],
  ['MAX_TOKENS', '4096', 'plain'],
  ['AUTH_ENABLED', 'true', 'plain'],
  ['TOKEN_URL', 'https://id.example/oauth/token', 'plain'],
  ['AWS_REGION', 'eu-west-1', 'plain'],
  ['DATA', '/srv/my data/notes', 'plain'],
  ['DATA', 'C:\\Users\\me\\notes', 'plain'],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/etc/google/account.json', 'plain'],
])('%s=%s is %s', (name, value, expected) => {
  expect(classOf(name, value)).toBe(expected)
})
