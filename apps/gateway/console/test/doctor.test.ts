import { expect, test, vi } from 'vitest'
import { api } from '../../test/harness/documents.ts'
import { visit } from './browser.ts'
import { orchardGateway } from './orchard.ts'

const { gateway } = await orchardGateway()
const inspect = (operationId) => ({ operationId, summary: 'Inspect the bee colony' })
const document = api({ 'GET /bare': {}, 'GET /north': inspect('north'), 'GET /south': inspect('south') })
await gateway.api('POST', '/sources', { name: 'bees', document })
for (const query of ['launch rocket', 'tame dragon']) await gateway.mcp().call('search_tools', { query })
await vi.waitUntil(async () => (await gateway.api('GET', '/doctor')).counts.search_without_call === 2, 20_000)

async function atTheDoctor(query = '') {
  const user = await visit(gateway)
  await user.open(`doctor${query}`)
  const findings = () => user.settled().then(() => user.page.locator('.list').innerText())
  return { ...user, findings }
}

test('a family shows only its own findings, and no advice is a command', async () => {
  const user = await atTheDoctor()
  expect(await user.findings()).toMatch(/fallow[\s\S]+launch rocket[\s\S]+bees_get_bare/)
  expect(await user.findings()).not.toMatch(/toolprism \w+|--\w+/)
  await user.field('Family').fill('bee')
  await user.page.getByRole('option', { name: 'bees' }).click()
  await expect.poll(user.findings).not.toMatch(/fallow|rocket|orchard|harbour/)
  await user.sees('bees_get_bare')
})

test("a search's finding goes when its keyword is added", async () => {
  const user = await atTheDoctor()
  await user.press('Add a keyword for launch rocket')
  await user.field('Tool').fill('boats list')
  await user.page.getByRole('option', { name: 'harbour_list_boats' }).click()
  await user.press('Add')
  await expect.poll(user.findings).not.toContain('launch rocket')
  await user.sees('tame dragon')
  expect(await user.page.evaluate('document.activeElement.closest("main") !== null')).toBe(true)
})

test('a dismissed finding stays away for every admin, until it is restored', async () => {
  const user = await atTheDoctor()
  await user.press('Dismiss the finding about tame dragon')
  await expect.poll(user.findings).not.toContain('tame dragon')
  const other = await atTheDoctor()
  expect(await other.findings()).not.toContain('tame dragon')
  await other.press('Dismissed')
  await other.press('Restore the finding about tame dragon')
  await other.sees('No finding is dismissed')
  await other.press('Open')
  await other.sees('tame dragon')
})

test("a weak description is mended in its row, and another admin's is not replaced unseen", async () => {
  const user = await atTheDoctor('?family=bees&kind=weak_description')
  await user.press('Edit the description of bees_get_bare')
  await user.fill({ Description: 'Count the empty frames' })
  await gateway.api('PATCH', '/tools/bees_get_bare', { description: 'Frames' })
  await user.press('Save')
  await user.sees('was changed to "Frames" by someone else')
  await user.press('Save')
  await user.sees('Nothing to mend')
  expect((await gateway.api('GET', '/tools/bees_get_bare')).description).toBe('Count the empty frames')
})

test('a duplicate is hidden from its finding, and shown again from the catalog', async () => {
  const user = await atTheDoctor('?family=bees&kind=near_duplicate')
  await user.page.getByText('Describe how they differ').click()
  await user.press('Hide bees_south')
  await user.press('Hide')
  await user.sees('Nothing to mend')
  await user.open('tools?source=bees')
  await user.page.getByText('1 hidden tool').click()
  await user.press('Show bees_south again')
  await user.page.getByRole('link', { name: 'bees_south' }).waitFor()
})

test("a source's finding has the control that mends it", async () => {
  const serverless = { ...api({ 'GET /jars': { summary: 'List the honey jars' } }), servers: [] }
  await gateway.api('POST', '/sources', { name: 'honey', document: serverless })
  const user = await atTheDoctor('?family=honey')
  await user.press('Set a base URL for honey')
  await user.fill({ 'Base URL': 'https://honey.example' })
  await user.page.keyboard.press('Enter')
  await user.sees('Nothing to mend')
})

test('a source that its filters leave empty is mended from its page and from its finding alike', async () => {
  const document = api({ 'GET /wax': { summary: 'List the blocks of wax' } })
  await gateway.api('POST', '/sources', {
    name: 'wax',
    document,
    settings: { baseUrl: 'https://wax.example', exclude: ['*'] },
  })
  const user = await atTheDoctor()
  for (const place of ['sources/wax', 'doctor?kind=source&filter=wax']) {
    await user.open(place)
    await user.sees('It has no tools')
    await user.page.getByRole('button', { name: 'Edit its filters' }).waitFor()
  }
  await user.press('Edit its filters')
  await user.press('Remove * from Leave out')
  await user.press('Preview')
  await user.press('Save')
  await user.sees('No finding matches the filter')
})
