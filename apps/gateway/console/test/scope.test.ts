import { expect, test } from 'vitest'
import { visit } from './browser.ts'
import { orchardGateway } from './orchard.ts'

const { gateway } = await orchardGateway()
const viewNamed = async (name) =>
  (await gateway.api('GET', '/views')).views.find((view) => view.name === name)
const keyNamed = async (name) => (await gateway.api('GET', '/keys')).keys.find((key) => key.name === name)

async function startNew(what, name) {
  const user = await visit(gateway)
  await user.open(`${what}s`)
  await user.press(`Create a ${what}`)
  await user.fill({ Name: name })
  return user
}

test('a view shows its tools before it is saved, and a mistyped "Leave out" holds it back', async () => {
  const user = await startNew('view', 'careful')
  await user.press('Save')
  await user.sees('Choose some tools for this view')
  await user.fill({ Families: 'orch' })
  await user.page.getByRole('option', { name: /^orchard / }).click()
  await user.fill({ 'Leave out': 'DELEET *' })
  await user.press('Save')
  await user.sees('Nothing was saved. The exclude pattern "DELEET *" matches no tool.')
  await user.sees('orchard_fell_tree writes')
  expect(await viewNamed('careful')).toBeUndefined()

  await user.fill({ 'Leave out': 'DELETE *' })
  await user.sees('4 of 7 tools')
  await user.press('Save')
  await expect.poll(() => viewNamed('careful')).toMatchObject({ tools: 4, exclude: ['DELETE *'] })
})

test('a view of only pins has only those tools', async () => {
  const user = await startNew('view', 'pins')
  await user.fill({ 'Pinned tools': 'list_trees' })
  await user.page.getByRole('option', { name: /^orchard_list_trees/ }).waitFor()
  await user.page.keyboard.press('ArrowDown')
  await user.page.keyboard.press('Enter')
  await user.sees('1 of 7 tools')
  await user.press('Save')
  await expect.poll(() => viewNamed('pins')).toMatchObject({ tools: 1, pinned: ['orchard_list_trees'] })
})

test("a view's form replaces neither another view nor another admin's edit", async () => {
  const user = await startNew('view', 'shared')
  await user.press('Every tool')
  await gateway.api('PUT', '/views/shared', { families: ['harbour'] })
  await user.press('Save')
  await user.sees('There is already a view named shared.')
  await user.press('Cancel')

  await user.press('Edit shared')
  await user.field('Only tools that change nothing').check()
  await gateway.api('PATCH', '/views/shared', {
    families: ['orchard'],
    groups: ['harbour/boats'],
    instructions: 'Pick gently.',
  })
  await user.press('Save')
  await user.sees('This was changed to "orchard" by someone else.')
  await user.sees('The field "groups" was changed to "harbour/boats" by someone else.')
  await user.sees('orchard_list_trees')
  await user.press('Save')
  await expect
    .poll(() => viewNamed('shared'))
    .toMatchObject({ families: ['orchard'], readOnly: true, instructions: 'Pick gently.' })
})

test("a key's limits outlast ticking and unticking Admin", async () => {
  const user = await startNew('key', 'intern')
  const admin = user.field('Admin: every tool, and these admin pages')
  await user.field('Only tools that change nothing').check()
  await user.fill({ Families: 'harbour' })
  await admin.check()
  await admin.uncheck()
  await user.sees('1 of 7 tools')
  await user.press('Create')
  await user.sees('Copy it now')
  expect(await keyNamed('intern')).toMatchObject({ admin: false, families: ['harbour'], readOnly: true })
})

test('a key for a family that does not exist is made only on purpose', async () => {
  const user = await startNew('key', 'early')
  await user.fill({ Families: 'orchrad' })
  await user.press('Create')
  await user.sees('Nothing was saved. There is no family "orchrad". Did you mean')
  expect(await keyNamed('early')).toBeUndefined()
  await user.field('I mean this').check()
  await user.press('Create')
  await user.sees('Copy it now')
})

test('keys and views may be named in any script', async () => {
  for (const name of ['हिन्दी टीम', 'ทีมขาย', "O'Brien"]) {
    const user = await startNew('key', name)
    await user.press('Create')
    await user.sees(`This is the key ${name}.`)
  }
  const user = await startNew('view', 'Служба 支持')
  await user.fill({ Families: 'harbour' })
  await user.press('Save')
  await user.page.getByRole('heading', { name: 'служба-支持' }).waitFor()
  await user.page.locator('section.card', { hasText: 'служба-支持' }).getByRole('link').click()
  await user.sees('harbour_list_boats')
  expect(
    await gateway.mcp(encodeURI('/mcp/view/служба-支持')).call('harbour_list_boats', {}),
  ).not.toMatchObject({ isError: true })
})

test("the gateway's refusal is shown at its field, in plain words, with the focus", async () => {
  const user = await startNew('view', 'wordy')
  await user.press('Every tool')
  await user.fill({ Instructions: 'x'.repeat(2001) })
  await user.press('Save')
  await user.sees('This may have at most 2000 characters.')
  await expect.poll(() => user.page.locator(':focus').getAttribute('name')).toBe('instructions')
  expect(await user.field('Instructions').getAttribute('aria-invalid')).toBe('true')
  expect(await user.violations()).toEqual([])
  await user.press('Cancel')

  await user.open('tools?view=elsewhere')
  await user.sees('The field "view" must be a route such as /mcp')
})
