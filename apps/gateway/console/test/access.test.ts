import { expect, test } from 'vitest'
import { asChildProcess, sandbox } from '../../test/harness/sandbox.ts'
import { standIn } from '../../test/harness/stand-in.ts'
import { visit } from './browser.ts'
import { orchardGateway } from './orchard.ts'

const { gateway } = await orchardGateway()

test('a browser that opens /mcp/family/ signs in and lands on the families', async () => {
  const user = await visit(gateway, { key: null })
  await user.page.goto(`${gateway.url}/mcp/family/`)
  await user.signIn('tp_wrong')
  await user.sees('The key is not known here.')
  await user.signIn('tp_…')
  await user.sees('That is not a key')
  await user.signIn(` Bearer ${gateway.key} `)
  await user.sees('2 families')
  expect(user.page.url()).toBe(`${gateway.url}/#/families`)
})

test('a shared link outlasts signing in and a reload, and signing out forgets the key', async () => {
  const user = await visit(gateway, { key: null })
  const stored = () => user.page.evaluate(() => [Object.values(sessionStorage), Object.values(localStorage)])
  await user.open('search?q=plant+a+tree')
  await user.signIn(gateway.key)
  await user.sees('orchard_plant_tree')
  await user.page.reload()
  await user.sees('orchard_plant_tree')
  expect(await stored()).toEqual([[gateway.key], []])

  await user.press('Sign out')
  await user.field('Stay signed in on this device').check()
  await user.signIn(gateway.key)
  await user.sees('orchard_plant_tree')
  expect(await stored()).toEqual([[], [gateway.key]])
  await user.press('Sign out')
  await user.sees('Sign in to Toolprism')
  expect(await stored()).toEqual([[], []])
})

test('a key is made, shown once, used, and signed out by its revocation', async () => {
  const admin = await visit(gateway)
  await admin.open('keys')
  await admin.press('Create a key')
  await admin.fill({ Name: 'night shift', Families: 'Orchard', 'Rate limit': 'often' })
  await admin.press('Create')
  await admin.sees('must be a rate')
  await admin.fill({ 'Rate limit': '100/min' })
  await admin.press('Create')
  await admin.press('Copy the key')
  await admin.sees('Copied')
  const key = await admin.clipboard()
  await admin.sees(key)
  await admin.press('Done')
  await admin.sees('100/min')
  expect(await admin.page.content()).not.toContain(key)

  const member = await visit(gateway, { key })
  await member.sees('1 family')
  await admin.press('Revoke night shift')
  await admin.press('Revoke')
  await admin.sees('revoked')
  await expect.poll(async () => (await gateway.get('/mcp/family', key)).status).toBe(401)
  await member.open('tools')
  await member.sees('You were signed out. The key is revoked.')
})

test('an ordinary key sees only its own scope, and no admin page', async () => {
  const { key } = await gateway.api('POST', '/keys', {
    name: 'picker',
    families: ['orchard'],
    readOnly: true,
  })
  await gateway.api('PUT', '/views/boats', { families: ['harbour'] })
  const user = await visit(gateway, { key })
  for (const place of ['families', 'families/orchard', 'tools', 'search?q=list+plant']) {
    await user.open(place)
    const text = await user.text()
    expect(text).toContain('orchard')
    expect(text).not.toMatch(/harbour|boats|fallow|plant_tree|admin|Add a keyword/i)
  }
  await user.open('tools/orchard_plant_tree')
  await user.sees('Unknown tool: orchard_plant_tree.')
  for (const place of ['sources', 'history', 'views', 'keys', 'activity', 'doctor']) {
    await user.open(place)
    await user.sees('This page needs an admin key')
  }
})

test('a gateway without keys opens at once, and an empty one offers the starter', async () => {
  const user = await visit(await sandbox({}, asChildProcess()).serve(['--no-auth']), { key: null })
  await user.open('families')
  await user.sees('There are no tools yet')
  await user.page.getByRole('link', { name: 'Go to the sources' }).click()
  await user.press('Add the starter catalog')
  await user.sees('weather')
  await user.open('families/weather')
  await user.sees('claude mcp add')
  expect(await user.text()).not.toContain('TOOLPRISM_KEY')
})

test("the console works under a proxy's path prefix", async () => {
  const proxy = await standIn(async ({ url, headers: { authorization = '' } }, response) => {
    if (!url.startsWith('/tools/')) return response.writeHead(404).end()
    const answer = await fetch(gateway.url + url.slice('/tools'.length), { headers: { authorization } })
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') })
    response.end(await answer.text())
  })
  const user = await visit(proxy, { key: null })
  await user.page.goto(`${proxy.url}/tools/#/sources`)
  await user.signIn(gateway.key)
  await user.sees('3 sources')
  expect(proxy.requests.filter(({ url }) => !url.startsWith('/tools/'))).toEqual([])
})

test('a page shows that it loads, says when the gateway is away, and recovers', async () => {
  const user = await visit(gateway)
  await user.settled()
  const held = new Promise((resolve) => user.page.route('**/api/keys', resolve, { times: 1 }))
  await user.page.getByRole('link', { name: 'Keys' }).click()
  await user.page.getByRole('status', { name: 'Loading' }).waitFor()
  await (await held).abort()
  await user.sees('The gateway cannot be reached.')
  await user.press('Try again')
  await user.sees('Revoke')

  await user.open('nowhere')
  await user.sees('There is no such page')
  await user.open('families/%E0%A4%A')
  await user.sees('There is no family')
})
