import { expect, test } from 'vitest'
import { classifyParts } from './address-parts.ts'
import {
  isCredential,
  isOrdinaryData,
  isPlainSetting,
  isSecretCookie,
  isSecretFixedValue,
  secretParts,
} from './detect-secrets.ts'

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
  ['MYSQL_OPTIONS', '-h db -pSECRET', 'credential'],
  ['DB_PASSWORD', '/Tr0ub.4dor', 'credential'],
  ['DB_PASSWORD', '/Tr0ub/4dor', 'credential'],
  ['SECRET_KEY', '/Tr0ub.4dor', 'credential'],
  ['WEBHOOK_URL', 'https://chat.example/services/T0001/B0002/qWzXvKpLmNbRtYhGfDsAjUcE', 'credential'],
  ['SSH_KEY', '~/.ssh/id_rsa', 'plain'],
  ['PWD', '/srv/notes', 'plain'],
  ['DOCS_URL', 'https://docs.example/internationalization', 'plain'],
  ['JDBC_URL', 'jdbc:db2:other/layout@db.invalid', 'encrypted'],
  ['MYSQL_OPTIONS', '-psecret', 'encrypted'],
  ['DB_USER', 'scott/tiger', 'encrypted'],
  ['DB_USER', 'scott:1234', 'encrypted'],
  ['FEED_URL', 'https://feed.example/?k=abc', 'encrypted'],
  ['X-Sort-Key', 'created_at', 'encrypted'],
  ['TOKEN_LIMIT', '100000', 'plain'],
  ['SESSION_MAX_AGE', '604800', 'plain'],
  ['REDIS_HOST', 'cache.invalid:6379', 'plain'],
  ['TZ', 'Europe/Berlin', 'plain'],
  ['JIRA_EMAIL', 'ops@shop.example', 'plain'],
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

const TOKEN = 'Zx81kQp0Lm93TtYw27AbCdEf'
const HEX = '0a1b2c3d4e5f60718293a4b5c6d7e8f9'
const UUID = '0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9'

test.each([
  ['jdbc:oracle:thin:scott/tiger123@db.invalid', ['tiger123']],
  ['scott:tiger123@tcp(db.invalid:3306)/shop', ['tiger123']],
  ['-s -u scott:tiger123', ['tiger123']],
  ['-ptiger123', ['tiger123']],
  ['--host db --password tiger123', ['tiger123']],
  ['{"region":"north","nested":{"apiKey":"tiger123"}}', ['tiger123']],
  [`{"shop":"${TOKEN}"}`, [TOKEN]],
  [`https://mcp.example/?code=${HEX}&project=${UUID}`, [HEX]],
  [`https://mcp.example/token/${HEX}01234567/sse`, [`${HEX}01234567`]],
  [`https://sheets.example/d/${TOKEN}`, []],
  ['-u 1000:1000 -p8080:80 -pretty', []],
  ['{"keyFile":"/etc/shop/key.pem","maxTokens":"4096"}', []],
  ['--key /etc/shop/key.pem', []],
  ['@shop/server@1.2.3', []],
])('the credentials in %s are %j', (value, parts) => {
  expect(secretParts(value)).toEqual(parts)
})

test.each([
  ['DB_PASSWORD', 'postgres', true],
  ['X-Group-Key', 'created_at', true],
  ['SESSION', '100000', true],
  ['DB_PASSWORD', 'correct_horse', false],
  ['API_KEY', '48291736', false],
  ['X-Key', 'made-up-7', false],
])('whether %s=%s is also ordinary data: %s', (name, value, expected) => {
  expect(isOrdinaryData(name, value)).toBe(expected)
})

const kindIn = (target, use) =>
  classifyParts(`https://shop.example${target}`, use).find(({ kind }) => kind !== 'plain')?.kind ?? 'plain'

test.each([
  [`/${TOKEN}`, 'suspect'],
  [`/${TOKEN}.json`, 'suspect'],
  [`/${HEX}/api.json`, 'suspect'],
  [`/${UUID}.yaml`, 'suspect'],
  [`/token/${HEX}01234567/api.json`, 'token'],
  [`/${HEX}01234567/api.json`, 'plain'],
  ['/Microsoft365DefenderApi.json', 'plain'],
  ['/auth/Petstore-OpenAPI-v3-2024.yaml', 'plain'],
])("the document's path %s has the kind %s", (target, kind) => {
  expect(kindIn(target, 'document')).toBe(kind)
})

test.each([
  [`/hooks/${UUID}`, 'token'],
  [`/api/webhooks/12345/${TOKEN}`, 'token'],
  [`/api-key/${HEX}`, 'token'],
  [`/key-${HEX}`, 'token'],
  [`/bot123456:${TOKEN}`, 'token'],
  [`/v1/sk_live_${TOKEN}`, 'token'],
  [`/?code=${UUID}`, 'token'],
  ['/?api_key=short', 'token'],
  [`/v4/spreadsheets/${TOKEN}`, 'suspect'],
  [`/1/boards/${HEX}`, 'suspect'],
  ['/v0/appLkNDICXNqxSDh4', 'suspect'],
  ['/repos/acme/Auth-Billing-Service-2024', 'suspect'],
  ['/?bucket=Acme-Quarterly-Reports-2024', 'suspect'],
  [`/?account=${TOKEN}`, 'suspect'],
  [`/?project_ref=${HEX}`, 'id'],
  [`/?tenant=${UUID}`, 'id'],
  ['/token/refresh?v=2', 'plain'],
])("the endpoint's %s has the kind %s", (target, kind) => {
  expect(kindIn(target, 'endpoint')).toBe(kind)
})

test.each([
  ['sid', 'k9xw2mq', true],
  ['PHPSESSID', 'k9xw2mq', true],
  ['shop', HEX, true],
  ['session', 'active', false],
  ['org', 'acme2024', false],
  ['org_id', UUID, false],
  ['dotcom_user', 'Octo-cat7', false],
  ['consent_date', '2027-01-05', false],
])('whether the cookie %s=%s is a credential: %s', (name, value, expected) => {
  expect(isSecretCookie(name, value)).toBe(expected)
})

test.each([
  ['KeyId', '1234abcd-12ab-34cd-56ef-1234567890ab', false],
  ['kms_key_arn', 'arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab', false],
  ['issueKey', 'SHOP-12', false],
  ['AccessKeyId', 'AKIAIOSFODNN7EXAMPLE', true],
  ['key', '1234abcd-12ab-34cd-56ef-1234567890ab', true],
  ['sessionId', '1234abcd-12ab-34cd-56ef-1234567890ab', true],
  ['password', 'plum', true],
])('the fixed argument %s=%s is a credential: %s', (name, value, expected) => {
  expect(isSecretFixedValue(name, value)).toBe(expected)
})
