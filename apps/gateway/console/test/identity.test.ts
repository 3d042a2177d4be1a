import { expect, test } from 'vitest'
import { visit } from './browser.ts'
import { orchardGateway } from './orchard.ts'

const { gateway, upstream } = await orchardGateway()
const newKey = async (name, rights) => (await gateway.api('POST', '/keys', { name, ...rights })).key

async function twoTabs(key) {
  const first = await visit(gateway, { key: null })
  await first.open('families')
  await first.field('Stay signed in on this device').check()
  await first.signIn(key)
  await first.sees('Sign out')
  const second = await first.newTab()
  await second.open('tools')
  await second.sees('orchard_list_trees')
  return [first, second]
}

test('signing out ends the other tabs too, and they do not take the next key', async () => {
  const [first, second] = await twoTabs(await newKey('reader', { readOnly: true }))
  await first.press('Sign out')
  await first.field('Stay signed in on this device').check()
  await first.signIn(gateway.key)
  await first.sees('Admin')
  await second.sees('You signed out in another tab.')
  expect(await second.text()).not.toMatch(/orchard|reader/)
})

test('a tab acts as the key that it names, whatever another tab stores', async () => {
  const [first, second] = await twoTabs(await newKey('viewer', { readOnly: true }))
  await first.page.evaluate((key) => localStorage.setItem('toolprism.key', key), gateway.key)
  await second.open('tools/orchard_fell_tree')
  await second.sees('Unknown tool: orchard_fell_tree.')
  await second.sees('viewer')
  expect(upstream.requests).toEqual([])
})

test('a tab with a key of its own stays signed in', async () => {
  const admin = await visit(gateway)
  const member = await admin.newTab()
  await member.open('families')
  await member.signIn(await newKey('guest'))
  await member.press('Sign out')
  await member.sees('Sign in to Toolprism')
  await admin.open('keys')
  await admin.sees('Create a key')
})

test('a revoked key is signed out in every tab, also in one that is only looked at', async () => {
  const tabs = await twoTabs(await newKey('leaver'))
  await gateway.api('DELETE', '/keys/leaver')
  for (const tab of tabs) {
    await tab.sees('You were signed out. The key is revoked.')
    expect(await tab.text()).not.toContain('orchard')
  }
})

test('an admin who revokes their own key is signed out in every tab', async () => {
  const [first, second] = await twoTabs(await newKey('deputy', { admin: true }))
  await first.open('keys')
  await first.press('Revoke deputy')
  await first.press('Revoke')
  for (const tab of [first, second]) await tab.sees('You were signed out. The key is revoked.')
})

test('a key that no longer works leads to the form, however many sign-ins have failed', async () => {
  const key = await newKey('agent')
  const user = await visit(gateway, { key })
  await gateway.api('DELETE', '/keys/agent')
  await expect.poll(async () => (await gateway.get('/mcp/family', key)).status).toBe(401)
  await expect
    .poll(async () => (await gateway.get('/mcp/family', 'tp_guess')).status, { interval: 1 })
    .toBe(429)
  expect((await gateway.get('/mcp/family', key)).status).toBe(401)
  await user.open('tools')
  await user.sees('You were signed out. The key is revoked.')

  await user.page.evaluate(() => sessionStorage.setItem('toolprism.key', 'tp_of_another_gateway'))
  await user.page.reload()
  await user.sees('You were signed out.')
  await user.signIn(gateway.key)
  await user.sees('orchard_list_trees')
})
