import { expect, test } from 'vitest'
import { api } from '../../test/harness/documents.ts'
import { asChildProcess, sandbox } from '../../test/harness/sandbox.ts'
import { standIn } from '../../test/harness/stand-in.ts'
import { visit } from './browser.ts'

const MARKUP = '<svg id="planted" onload="window.ran=1"><iframe src="javascript:window.ran=1">'
/** The importer drops the tags that it knows, and decodes entities. So this is how a script reaches a description. */
const ESCAPED = '&lt;script&gt;window.ran=1&lt;/script&gt;'
const TEXT = `${MARKUP} ${ESCAPED}`

const upstream = await standIn((_request, response) =>
  response.writeHead(200, { 'content-type': 'text/html' }).end(MARKUP),
)
const gateway = await sandbox({}, asChildProcess()).serve()
const parameter = { name: 'kind', in: 'query', description: TEXT, schema: { type: 'string', enum: [MARKUP] } }
const document = api(
  {
    'GET /page': {
      operationId: 'readPage',
      summary: `Read ${MARKUP}`,
      description: TEXT,
      parameters: [parameter],
    },
  },
  { info: { title: MARKUP, description: TEXT, version: '1' } },
)
await gateway.api('POST', '/sources', { name: 'hostile', document, settings: { baseUrl: upstream.url } })
await gateway.api('PATCH', '/tools/hostile_read_page', { keywords: [MARKUP] })
await gateway.api('PUT', '/views/marked', { instructions: MARKUP })

async function expectOnlyText({ page, sees }) {
  await sees(MARKUP)
  expect(await page.locator('#planted, iframe, body script').count()).toBe(0)
  expect(await page.evaluate('window.ran')).toBeUndefined()
}

test('markup from a document, a query, a link and an upstream stays text', async () => {
  const user = await visit(gateway)
  const typed = encodeURIComponent(MARKUP)
  const places = ['families', 'families/hostile', 'tools', 'sources', 'sources/hostile', 'views']
  for (const place of [
    ...places,
    `search?q=${typed}`,
    `tools/${typed}`,
    `activity?tool=${typed}`,
    'tools/hostile_read_page',
  ]) {
    await user.open(place)
    await expectOnlyText(user)
  }
  await user.sees('<script>window.ran=1</script>')
  await user.field('kind string').selectOption({ label: MARKUP })
  await user.press('Call')
  await user.sees('Succeeded')
  expect(await user.page.locator('section', { hasText: 'Succeeded' }).innerText()).toContain(MARKUP)
  await expectOnlyText(user)
})

test('the browser itself refuses to make markup of a string', async () => {
  const { page } = await visit(gateway)
  page.removeAllListeners('console')
  await expect(page.evaluate('document.body.innerHTML = "<b>bold</b>"')).rejects.toThrow('TrustedHTML')
})
