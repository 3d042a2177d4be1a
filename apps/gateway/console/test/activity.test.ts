import { expect, test, vi } from 'vitest'
import { HARBOUR } from '../../test/harness/documents.ts'
import { sql } from '../../test/harness/hosting.ts'
import { sendJson } from '../../test/harness/stand-in.ts'
import { visit } from './browser.ts'
import { orchardGateway, SECRET } from './orchard.ts'

const { box, gateway, upstream } = await orchardGateway()
const logged = (key, calls) =>
  vi.waitUntil(
    async () => (await gateway.api('GET', `/calls?key=${key}&limit=100`)).calls.length === calls,
    20_000,
  )
const rowsOf = async (user) => {
  await user.settled()
  return user.page.getByRole('table', { name: 'Call log' }).locator('tbody tr').allInnerTexts()
}

test('"Failed" lists every error, and each says why', async () => {
  const { key } = await gateway.api('POST', '/keys', { name: 'unlucky', rate: '3/hour' })
  const client = gateway.mcp('/mcp/agent', { key })
  await client.call('orchard_list_trees')
  await client.call('orchard_list_trees', { page: 'two' })
  await client.call('call_tool', { name: 'made_up' })
  upstream.handle = (_, response) => sendJson(response, { error: `No page 31337 for ${SECRET}` }, 500)
  await client.call('orchard_list_trees', { page: 31337 })
  upstream.handle = (_, response) => response.destroy()
  await client.call('harbour_list_boats')
  await client.call('harbour_list_boats')
  await logged('unlucky', 6)

  const user = await visit(gateway)
  await user.open('activity?key=unlucky')
  expect(await user.text()).toMatch(/Errors\s+5/)
  await user.field('Outcome').selectOption({ label: 'Failed' })
  await expect.poll(() => rowsOf(user)).toHaveLength(5)
  expect(await user.page.locator('.reason').count()).toBe(5)

  await user.fill({ 'Filter calls': 'a long pasted message '.repeat(20) })
  await user.sees('No call matches the filter')
  await user.fill({ 'Filter calls': 'server page' })
  await expect.poll(() => rowsOf(user)).toHaveLength(1)
  await user.press('Details of a call of orchard_list_trees')
  await user.sees('HTTP 500 Internal Server Error: {"error":"No page [redacted] for [redacted]"}')
  await user.page.getByRole('link', { name: 'Manage the source' }).click()
  await user.page.waitForURL(/sources\/orchard$/)
})

test('the pages of the log have every call of one millisecond, once', async () => {
  const at = Date.now() - 1000
  const rows = Array.from(
    { length: 70 },
    (_, n) =>
      `(${n < 60 ? at : at - 1}, 'r', 'k', 'burst', '', '/mcp', 'f', 'tool_${n}', 'ok', 1, 1, 'id${n}')`,
  )
  sql(
    box,
    `insert into calls (at, request_id, key_id, key, client, view, family, tool, outcome, duration_ms, bytes, id) values ${rows.join()} returning id`,
  )

  const user = await visit(gateway)
  await user.open('activity?key=burst')
  const seen = await rowsOf(user)
  for (const _ of [2, 3]) {
    await user.page.getByRole('link', { name: 'Older' }).click()
    await expect.poll(async () => seen.includes((await rowsOf(user))[0])).toBe(false)
    seen.push(...(await rowsOf(user)))
  }
  expect([seen.length, new Set(seen).size]).toEqual([70, 70])
  expect(await user.page.getByText('Older').getAttribute('aria-disabled')).toBe('true')
})

test("a reason has the source's words whole, and none of the gateway's flags", async () => {
  const { key } = await gateway.api('POST', '/keys', { name: 'curious' })
  const document = { ...HARBOUR, servers: [{ url: upstream.url }] }
  await gateway.api('POST', '/sources', { name: 'inner', document })
  const said = 'No. The client "toolprism 1" is unknown.'
  upstream.handle = (_, response) => response.writeHead(400, { 'content-type': 'text/plain' }).end(said)
  const client = gateway.mcp('/mcp/agent', { key })
  await client.call('harbour_list_boats')
  await client.call('inner_list_boats')
  await logged('curious', 2)

  const user = await visit(gateway)
  await user.open('activity?key=curious')
  await user.sees(said)
  await user.sees('is a loopback or private address.')
  expect(await user.text()).not.toContain('--allow-private')
})
