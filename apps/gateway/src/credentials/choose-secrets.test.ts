import { expect, test } from 'vitest'
import { chooseSecrets } from './choose-secrets.ts'

const schemes = {
  App: { kind: 'header', name: 'X-App-Key' },
  User: { kind: 'header', name: 'Authorization' },
  Query: { kind: 'query', name: 'token' },
}
const howOf = (scheme) =>
  schemes[scheme] ??
  (scheme === 'bearer' ? { kind: scheme } : { kind: scheme.split(':')[0], name: scheme.split(':')[1] })
const secretOf = (owner) => (scheme) => ({
  scheme,
  how: howOf(scheme),
  value: 'a value',
  principalId: owner,
  role: scheme === 'header:X-Tenant' ? 'setting' : 'declared',
})

test.each([
  ['no own', [['Query'], ['User']], ['Query', 'User'], [], ['shared Query']],
  ['an own alternative', [['Query'], ['User']], ['Query'], ['User'], ['own User']],
  ['an own general scheme', [['Query']], ['Query', 'basic:x'], ['bearer'], ['own bearer']],
  ['an own scheme that the operation does not take', [['Query']], ['Query'], ['User'], []],
  ['no security in the document', undefined, ['Query'], ['User'], ['own User']],
  [
    'two schemes that go together',
    [['Query'], ['App', 'User']],
    ['Query', 'App', 'User'],
    ['User'],
    ['shared App', 'own User'],
  ],
  [
    'a general scheme in the place of one of the two',
    [['App', 'User']],
    ['App', 'User'],
    ['bearer'],
    ['shared App', 'own bearer'],
  ],
  [
    'a shared alternative that is complete, unlike the own',
    [['Query'], ['App', 'User']],
    ['Query'],
    ['User'],
    ['own User'],
  ],
  ["a command's variables", undefined, ['env:A', 'env:B'], ['env:B'], ['shared env:A', 'own env:B']],
  [
    'a header that is no credential',
    undefined,
    ['header:X-Tenant', 'header:X-Key'],
    ['bearer'],
    ['shared header:X-Tenant', 'own bearer'],
  ],
])('with %s, the right secrets are sent', (_, security, shared, own, sent) => {
  const stored = [...shared.map(secretOf('')), ...own.map(secretOf('ann'))]
  const chosen = chooseSecrets(stored, { edition: { schemes } }, security)
  expect(chosen.map(({ principalId, scheme }) => `${principalId ? 'own' : 'shared'} ${scheme}`)).toEqual(sent)
})
