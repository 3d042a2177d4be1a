import { expect, test } from 'vitest'
import { api, manyOperations } from '../../test/harness/documents.ts'
import { visit } from './browser.ts'
import { orchardGateway } from './orchard.ts'

const { gateway } = await orchardGateway()
await gateway.api('POST', '/sources', { name: 'many', document: manyOperations(160) })
for (const name of ['east', 'west']) {
  const info = { title: 'Café orders', description: 'Order `flat_whites`.', version: '1' }
  await gateway.api('POST', '/sources', {
    name,
    document: api({ 'GET /cups': { summary: 'List the cups' } }, { info }),
  })
}

const scrolled = (user) => user.page.evaluate('scrollY')
const focused = (user) => user.page.evaluate('document.activeElement.innerText')

test("a list keeps its filter, page, place and focus on Back, by the browser's button or the page's", async () => {
  const user = await visit(gateway)
  await user.open('tools')
  await user.fill({ 'Filter tools': 'many item' })
  await user.sees('1–50 of 160')
  await user.page.getByRole('link', { name: 'Next' }).click()
  const row = user.page.getByRole('link', { name: 'many_get_item_0090' })
  await row.scrollIntoViewIfNeeded()
  const place = await scrolled(user)
  expect(place).toBeGreaterThan(1000)

  for (const back of [() => user.page.goBack(), () => user.page.locator('a.back').click()]) {
    await row.click()
    await user.sees('Name for the model')
    expect(await scrolled(user)).toBe(0)
    await back()
    await expect.poll(() => scrolled(user)).toBe(place)
    expect(await focused(user)).toBe('many_get_item_0090')
    expect(await user.field('Filter tools').inputValue()).toBe('many item')
  }
})

test('a new page of a list starts at its top with the focus, and another source at the very top', async () => {
  const user = await visit(gateway)
  await user.open('tools?source=many&page=3')
  await user.page.getByRole('link', { name: 'Next' }).press('Enter')
  await user.sees('151–160 of 160')
  expect(await focused(user)).toContain('160 tools')
  await user.page.getByRole('link', { name: 'Previous' }).click()
  await user.sees('101–150 of 160')
  const { y } = await user.page.getByRole('link', { name: 'many_get_item_0100' }).boundingBox()
  expect(y).toBeGreaterThan(0)
  expect(y).toBeLessThan(720)

  await user.page.evaluate('scrollTo(0, 1500)')
  await user.page.getByRole('link', { name: 'All sources' }).click()
  await expect.poll(() => scrolled(user)).toBe(0)
})

test('names stand beside titles, and a filter finds either, without accents', async () => {
  const user = await visit(gateway)
  await user.fill({ 'Filter families': 'cafe' })
  await user.sees('2 families')
  expect(await user.page.locator('.family h3').allTextContents()).toEqual([
    'Café orders east',
    'Café orders west',
  ])
  await user.sees('Order flat_whites.')
  await user.fill({ 'Filter families': 'zeppelin' })
  await user.press('Clear the filter')
  await user.sees('5 families')
  await user.open('tools')
  await user.fill({ 'Filter sources': 'west' })
  await expect
    .poll(() => user.page.locator('.source-list .titled').allTextContents())
    .toEqual(['Café orders west'])
})

test('the view picker is searched by route or title, and Escape leaves it as it was', async () => {
  const user = await visit(gateway)
  await user.open('tools')
  await user.field('View').fill('cafe')
  await expect.poll(() => user.page.getByRole('listbox').getByRole('option').count()).toBe(2)
  expect(await user.violations()).toEqual([])
  await user.page.keyboard.press('Escape')
  expect(await user.field('View').inputValue()).toBe('/mcp')
  await user.field('View').fill('cafe')
  await user.page.keyboard.press('ArrowDown')
  await user.page.keyboard.press('Enter')
  await user.sees('Lists 1 tool,')
  expect(await user.field('View').inputValue()).toBe('/mcp/family/west')
})

test("Connect sets the key's variable, and the client stays chosen from page to page", async () => {
  const user = await visit(gateway)
  await user.press('Connect to orchard')
  await user.press('Copy the line that sets the variable')
  await expect.poll(user.clipboard).toMatch(/^export TOOLPRISM_KEY='/)
  await user.press('PowerShell')
  await user.sees('$env:TOOLPRISM_KEY =')
  await user.press('VS Code')
  await user.sees('VS Code asks for a key')
  await user.press('Cursor')
  await user.sees('/mcp/family/orchard?mode=agent')
  await user.press('Close')
  await user.page.getByRole('link', { name: 'Catalog' }).click()
  await user.sees('Always loaded')
  expect(await user.field('Client').inputValue()).toBe('cursor')

  await user.field('Client').selectOption('Gemini CLI')
  await user.press('Connect to /mcp')
  await user.sees('gemini mcp add')
  await user.press('Claude Code')
  await user.press('Close')
  await user.sees('this client loads only the names')
  await user.open('families/orchard')
  await user.sees('claude mcp add')
})

test('the cost chart names its bands, and leaves the families on the first screen', async () => {
  const user = await visit(gateway)
  await user.sees('Claude Code loads only the names')
  const bands = await user.page.locator('.bar .band').evaluateAll((all) => all.map(({ title }) => title))
  const legend = await user.page.locator('.legend li').allInnerTexts()
  expect(legend.map((text) => text.split(' ')[0])).toEqual(bands)
  expect(bands).toHaveLength(5)
  expect((await user.page.locator('.costs').boundingBox()).height).toBeLessThan(160)
})

test('an empty place offers the way out of it', async () => {
  const user = await visit(gateway)
  await user.open('tools?view=/mcp/family/orchard&source=harbour')
  await user.page.getByRole('link', { name: 'Show all its tools' }).click()
  await user.sees('harbour_list_boats')
  await user.open('search?view=/mcp/family/east&q=boats')
  await user.page.getByRole('link', { name: 'Search every tool' }).click()
  await user.sees('harbour_list_boats')
})
