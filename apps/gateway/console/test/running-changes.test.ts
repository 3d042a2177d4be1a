import { expect, test } from 'vitest'
import { api } from '../../test/harness/documents.ts'
import { sendJson, standIn } from '../../test/harness/stand-in.ts'
import { visit } from './browser.ts'
import { orchardGateway } from './orchard.ts'

const { gateway, upstream } = await orchardGateway()
const sourceNames = async () => (await gateway.api('GET', '/sources')).sources.map(({ name }) => name)
const documentOf = (operationId) => api({ [`GET /${operationId}`]: { operationId } })

async function askToFell(user) {
  await user.open('tools/orchard_fell_tree')
  await user.page.locator('form').getByRole('textbox').first().fill('7')
  await user.press('Call…')
}

test('a key whose creation is cancelled is said to be running, and is then shown on any page', async () => {
  const user = await visit(gateway)
  await user.open('keys')
  const { arrived } = await user.hold('**/api/keys')
  await user.press('Create a key')
  await user.fill({ Name: 'latecomer' })
  await user.press('Create')
  const route = await arrived
  await user.press('Cancel')
  await user.sees('This is still running.')
  await user.page.getByRole('link', { name: 'History' }).click()
  await route.continue()
  await user.press('Copy the key')
  await user.sees('Copied')
  expect((await gateway.get('/mcp/family', await user.clipboard())).status).toBe(200)
  expect(await user.violations()).toEqual([])

  await user.press('Sign out')
  await user.signIn(gateway.key)
  await user.sees('1 revision')
  expect(await user.text()).not.toContain('tp_')
})

test('a revocation and a call that are left say how they ended', async () => {
  await gateway.api('POST', '/keys', { name: 'doomed' })
  const user = await visit(gateway)
  await user.open('keys')
  const revocation = await user.hold('**/api/keys/*')
  await user.press('Revoke doomed')
  await user.press('Revoke')
  const route = await revocation.arrived
  await user.page.keyboard.press('Escape')
  await user.sees('This is still running.')
  await gateway.api('DELETE', '/keys/doomed')
  await route.continue()
  await user.sees('It failed. The key doomed was removed meanwhile')
  await user.press('Dismiss Revoke doomed')

  const call = await user.hold('**/call')
  await askToFell(user)
  await user.press('Send the call')
  await call.arrived
  await user.press('Cancel')
  await user.sees('This is still running.')
  await (await call.arrived).continue()
  await user.sees('It has finished.')
})

test('Escape in a slow import leaves it running in view, and the page stays where it is', async () => {
  const host = await standIn((_request, response) => sendJson(response, documentOf('listMoths')))
  const user = await visit(gateway)
  await user.open('sources')
  await user.press('Add a source')
  await user.fill({ URL: `${host.url}/moths.json` })
  await user.press('Preview')
  await user.sees('1 tool added')
  const { arrived } = await user.hold('**/api/sources')
  await user.press('Import')
  const route = await arrived
  await user.page.keyboard.press('Escape')
  await user.sees('This is still running.')
  await route.continue()
  await user.sees('It has finished.')
  await user.sees('moths')
  expect(user.page.url()).toMatch(/#\/sources$/)
})

test('Escape in a slow preview stops it, down to its download', async () => {
  let stopped = false
  const host = await standIn((_request, response) =>
    response.once('close', () => {
      stopped = true
    }),
  )
  const user = await visit(gateway)
  await user.open('sources')
  await user.press('Add a source')
  await user.fill({ URL: `${host.url}/snails.json` })
  await user.press('Preview')
  await expect.poll(() => host.requests.length).toBe(1)
  await user.page.keyboard.press('Escape')
  await expect.poll(() => stopped).toBe(true)
  expect(await user.text()).not.toContain('still running')
  expect(await sourceNames()).not.toContain('snails')
})

test.for([
  ['is lost', (route) => route.abort()],
  ["is a proxy's", (route) => route.fulfill({ status: 504, body: '<h1>Gateway Timeout</h1>' })],
  // As a browser does when a kept connection breaks.
  ['is that of a second sending', (route) => route.continue()],
])('a write whose reply %s may have taken effect, and is not offered again', async ([, answer]) => {
  const user = await visit(gateway)
  const before = upstream.requests.length
  const { arrived } = await user.hold('**/call')
  await askToFell(user)
  await user.press('Send the call')
  const route = await arrived
  await route.fetch()
  await answer(route)
  await user.sees('It may have taken effect')
  const send = user.page.getByRole('button', { name: 'Send the call' })
  expect(await send.isDisabled()).toBe(true)
  expect(upstream.requests.length).toBe(before + 1)
  await user.press('It did not take effect')
  await expect.poll(() => send.isEnabled()).toBe(true)
})

test('a form keeps its edits and its message when the page cannot be read again', async () => {
  const user = await visit(gateway)
  await user.open('sources/harbour')
  await user.fill({ Timeout: '9s' })
  await user.page.route('**/api/**', (route) => route.abort())
  await user.press('Save')
  await user.sees('This may be out of date.')
  await user.sees('It may have taken effect')
  expect(await user.field('Timeout').inputValue()).toBe('9s')
})
