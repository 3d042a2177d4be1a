import { expect, test } from 'vitest'
import { api } from '../../test/harness/documents.ts'
import { visit } from './browser.ts'
import { orchardGateway } from './orchard.ts'

const { gateway } = await orchardGateway()

async function expectFocusIn(user, selector) {
  await user.settled()
  const isThere = (within) =>
    document.activeElement.checkVisibility() && Boolean(document.activeElement.closest(within))
  await expect.poll(() => user.page.evaluate(isThere, selector)).toBe(true)
}

test('the focus stays near a control that goes', async () => {
  await gateway.api('POST', '/keys', { name: 'temp' })
  await gateway.api('PUT', '/views/both', { families: ['orchard', 'harbour'] })
  const user = await visit(gateway)
  await expectFocusIn(user, 'main')

  await user.open('keys')
  await user.press('Revoke temp')
  await user.press('Revoke')
  await user.sees('revoked')
  await expectFocusIn(user, 'tr')

  await user.open('views')
  await user.press('Edit both')
  await user.press('Remove orchard from Families')
  await expectFocusIn(user, 'dialog .picker')
  await user.page.keyboard.press('Escape')
  await expectFocusIn(user, '[aria-label="Edit both"]')
  await user.press('Remove both')
  await user.press('Remove')
  await user.sees('There are no saved views yet')
  await expectFocusIn(user, 'main')

  await user.open('sources/orchard')
  await user.press('Filter tools of orchard')
  await user.press('Preview')
  await user.sees('This is a preview')
  await expectFocusIn(user, 'dialog')
  await user.press('Back')
  await expectFocusIn(user, 'dialog')
})

test('when a row goes, the keyboard goes on from the next one', async () => {
  await gateway.api('POST', '/sources', {
    name: 'bare',
    document: api({ 'GET /a': {}, 'GET /b': {}, 'GET /c': {} }),
  })
  const user = await visit(gateway)
  await user.open('doctor?family=bare&kind=weak_description')
  await user.press('Dismiss the finding about bare_get_b')
  await user.sees('2 findings')
  await user.page.keyboard.press('Tab')
  expect(await user.page.evaluate('document.activeElement.innerText')).toBe('bare_get_c')
})
