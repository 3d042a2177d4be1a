import { expect, test } from 'vitest'
import { allowedAfterRedirect, allowedPrivateHosts, NO_PRIVATE_HOSTS } from './private-hosts.ts'

test.each([
  ['http://api.internal:8080', 'http://api.internal:8080/next', true],
  ['http://api.internal:8080', 'http://api.internal:9090', false],
  ['http://api.internal:8080', 'https://api.internal', false],
  ['http://api.internal', 'https://api.internal', true],
  ['https://api.internal', 'http://api.internal', false],
  ['http://api.internal', 'https://other.internal', false],
  ['http://api.internal', 'http://docs.internal:81/openapi.json', true],
])('a redirect from %s to %s may be to a private address: %s', (baseUrl, target, isAllowed) => {
  const location = { type: 'url', url: 'http://docs.internal:81/openapi.json' }
  const allowedFor = (settings) =>
    allowedAfterRedirect(allowedPrivateHosts({ location, settings }), new URL(baseUrl), new URL(target))
  expect(allowedFor({ baseUrl }) !== NO_PRIVATE_HOSTS).toBe(isAllowed)
  expect(allowedFor({ baseUrl, allowPrivate: true })).toBe('any')
})
