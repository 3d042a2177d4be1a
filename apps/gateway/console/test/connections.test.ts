import { expect, test } from 'vitest'
import { connectingGateway, linkIn } from '../../test/harness/connecting.ts'
import { consentProvider, protectedServer } from '../../test/harness/consent-provider.ts'
import { asChildProcess } from '../../test/harness/sandbox.ts'
import { visit } from './browser.ts'

const g = await connectingGateway({ launch: asChildProcess() })
const others = [g.provider.url]
const rowOf = (user, table, text) =>
  user.page.getByRole('table', { name: table }).getByRole('row').filter({ hasText: text })

async function importServer(user, name, upstream) {
  await user.open('sources')
  await user.press('Add a source')
  await user.press('MCP server')
  await user.fill({ URL: `${upstream.url}/mcp`, Name: name })
  await user.press('Preview')
  await user.press('Import')
}

test('importing a server that answers 401 leads to its provider, and back to its tools', async () => {
  const user = await visit(g.server, { others })
  await importServer(user, 'helpdesk', g.upstream)
  await user.sees('Needs a credential')
  await user.press('Connect an account')
  g.provider.person = 'the team'
  await user.press('Continue to the provider')
  await expect.poll(() => rowOf(user, 'Connections', 'The whole gateway').innerText()).toContain('Connected')
  expect(user.page.url()).toBe(`${g.server.url}/#/sources/helpdesk`)
  await user.sees('3 tools')
  expect((await g.admin.call('helpdesk_whoami')).text).toContain('the team')
})

test('a provider that registers no client takes a typed one', async () => {
  const provider = await consentProvider({ registration_endpoint: undefined, revocation_endpoint: undefined })
  const user = await visit(g.server, { others: [provider.url] })
  await importServer(user, 'ledger', await protectedServer(provider))
  await user.press('Connect ledger')
  await user.press('Continue to the provider')
  await user.sees('takes only clients that are registered')
  await user.press('Copy the redirect address')
  await user.fill({ 'Client id': 'typed-app', 'Client secret': 'wrong' })
  await user.press('Continue to the provider')
  await user.sees('ledger was not connected')
  await user.page.getByRole('link', { name: 'Back to the console' }).click()

  await user.press('Connect ledger')
  await user.field('Used by').selectOption('Only me')
  await user.fill({ 'Client id': 'typed-app', 'Client secret': 'made-up-client-secret' })
  await user.press('Continue to the provider')
  await expect.poll(() => rowOf(user, 'Connections', 'admin').innerText()).toContain('Connected')
  expect(provider.authorizations.at(-1).redirect_uri).toBe(await user.clipboard())
  expect(await rowOf(user, 'Credentials', 'admin').count()).toBe(0)
  await user.press('Remove the connection of admin to ledger')
  await user.press('Remove')
  await user.sees('End the access in its settings too')
})

test("an admin sets up a source for callers' own accounts, without consenting", async () => {
  const user = await visit(g.server)
  await user.open('sources/harbour')
  await user.page.getByText('Connecting in a browser').click()
  await user.field('Each caller connects their own account').check()
  await user.fill({ 'OAuth provider': g.provider.url })
  await user.field('OAuth scopes').pressSequentially('read write')
  await user.press('Save')
  await user.press('Set the OAuth client for harbour')
  await user.fill({ 'Client id': 'typed-app', 'Client secret': 'made-up-client-secret' })
  await user.press('Store')
  await user.sees('None is connected')

  const sailor = await g.newCaller('sailor')
  await sailor.connect(linkIn(await sailor.call('harbour_list_boats')))
  expect(g.provider.authorizations.at(-1)).toMatchObject({ client_id: 'typed-app', scope: 'read write' })
})

test('a member connects and removes an account, and an admin removes another', async () => {
  const ann = await g.newCaller('ann', { families: ['shop'] })
  const user = await visit(g.server, { key: ann.key, others })
  await user.open('tools/shop_whoami')
  await user.press('Call')
  await user.page.getByRole('link', { name: 'Connect your account' }).click()
  await user.sees('Not connected')
  expect(await user.text()).not.toMatch(/desk|Everyone's/)
  g.provider.person = 'ann'
  await user.press('Connect shop')
  await user.sees('Reconnect')
  expect((await ann.call()).text).toContain('"ann"')
  await user.press('Remove your connection to shop')
  await user.press('Remove')
  await user.sees('Not connected')
  await ann.connect(linkIn(await ann.call()))

  const admin = await visit(g.server)
  await admin.open('connections')
  await admin.press('Remove the connection of ann to shop')
  await admin.press('Remove')
  await expect.poll(g.owners).not.toContain('ann')
})

test.for([
  ['light', { colorScheme: 'light' }],
  ['dark', { colorScheme: 'dark' }],
  ['phone', { viewport: { width: 360, height: 740 }, hasTouch: true }],
])('the pages pass axe and fit the screen: %s', async ([look, options]) => {
  const caller = await g.newCaller(look, { admin: true })
  const user = await visit(g.server, { key: caller.key, others, ...options })
  async function check(text) {
    await user.sees(text)
    expect.soft(await user.faults(options), text).toEqual([])
  }
  await user.page.goto(linkIn(await caller.call()))
  await check('Connect your account to shop')
  await user.fill({ 'Your Toolprism key': g.server.key })
  await user.press('Continue')
  await check('not made for admin')
  await user.fill({ 'Your Toolprism key': caller.key })
  await user.press('Continue')
  await check('shop is connected')
  await user.page.reload()
  await check('was used already')
  await user.open('connections')
  await check('Your accounts')
  await user.open('sources/shop')
  await user.page.getByText('Connecting in a browser').click()
  await check('OAuth scopes')
  await user.press('Connect shop')
  await check('redirect address')
})
