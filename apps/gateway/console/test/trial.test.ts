import { expect, test } from 'vitest'
import { api, jsonBody } from '../../test/harness/documents.ts'
import { asChildProcess, sandbox } from '../../test/harness/sandbox.ts'
import { sendJson, standIn } from '../../test/harness/stand-in.ts'
import { visit } from './browser.ts'

const answer = (_request, response) => sendJson(response, { id: 'letter-1' })
const upstream = await standIn(answer)
const gateway = await sandbox({}, asChildProcess()).serve()
const document = api({
  'POST /letters': {
    operationId: 'sendLetter',
    summary: 'Send a letter',
    description: 'Posts a _letter_ to `box_one`.\n\n* Signed\n* See [the rates](https://post.example)',
    requestBody: jsonBody({
      text: { type: 'string', description: 'What it says, as `plain_text`', maxLength: 900 },
      box: { oneOf: [{ type: 'string' }, { type: 'integer' }] },
      when: {
        anyOf: [
          { type: 'string', enum: ['now', 'later'], description: 'A named time' },
          { type: 'integer', minimum: 1, maximum: 99, description: 'Days from today' },
        ],
      },
      stamp: { type: 'string', enum: ['first', 'second'] },
      weight: { type: 'number' },
      tags: { type: 'array', items: { type: 'string', enum: ['urgent', 'fragile'] } },
      note: { type: 'string', nullable: true },
      sender: { type: 'string' },
    }),
  },
})
await gateway.api('POST', '/sources', { name: 'post', document, settings: { baseUrl: upstream.url } })

async function atTheTool() {
  upstream.handle = answer
  const user = await visit(gateway)
  await user.open('tools/post_send_letter')
  async function send() {
    await user.press('Call…')
    await user.press('Send the call')
    await user.page.locator('dialog').waitFor({ state: 'detached' })
    return String(upstream.requests.at(-1).body)
  }
  return { ...user, send }
}

test('pasted lines stay lines, and a field that takes two types sends what was typed', async () => {
  const user = await atTheTool()
  await user.page.evaluate(() => navigator.clipboard.writeText('  Dear Ada,\n\nall is well. '))
  await user.field('text string').press('ControlOrMeta+V')
  await user.fill({ 'box string | integer': '42', 'when string | integer': '7' })
  expect(JSON.parse(await user.send())).toEqual({ text: '  Dear Ada,\n\nall is well. ', box: 42, when: 7 })

  await user.page.getByRole('group', { name: 'Send box as' }).getByRole('button', { name: 'Text' }).click()
  await user.fill({ 'text string': '12', 'when string | integer': 'now' })
  expect(JSON.parse(await user.send())).toEqual({ text: '12', box: '42', when: 'now' })
  await user.fill({ 'box string | integer': '' })
  await user.fill({ 'box string | integer': '007' })
  expect(JSON.parse(await user.send()).box).toBe('007')
})

test('edits to the JSON are in the form, and none is lost on the way back', async () => {
  const user = await atTheTool()
  const json =
    '{"text":"a\\r\\nb","box":"42","stamp":"second","weight":9007199254740993,"tags":["urgent"],"note":null,"sender":""}'
  await user.fill({ 'text string': 'old' })
  await user.press('JSON')
  await user.fill({ 'Arguments as JSON': '{"text": ' })
  await user.press('Form')
  await user.sees('The arguments are not JSON')
  await user.fill({ 'Arguments as JSON': json })
  await user.press('Form')
  expect(await user.field('box string | integer').inputValue()).toBe('42')
  expect(await user.field('sender string').inputValue()).toBe('""')
  expect(await user.send()).toBe(json)

  await user.press('JSON')
  await user.fill({ 'Arguments as JSON': '{"stamp":"third","colour":"red"}' })
  await user.press('Form')
  await user.fill({ 'text string': 'new', 'colour any': 'blue' })
  await user.press('JSON')
  const edited = JSON.parse(await user.field('Arguments as JSON').inputValue())
  expect(edited).toEqual({ text: 'new', stamp: 'third', colour: 'blue' })
})

test("a tool's page shows what is inside a union, helps with each field, and has no Markdown marks", async () => {
  const user = await atTheTool()
  const parameters = await user.page.locator('.parameters').innerText()
  expect(parameters).toMatch(/As string\s+A named time\s+One of "now", "later"\./)
  expect(parameters).toMatch(/As integer\s+Days from today\s+At least 1\. At most 99\./)
  expect(parameters).toMatch(/Each item: string\s+One of "urgent", "fragile"\./)
  const helpOf = (label) =>
    user
      .field(label)
      .evaluate((field) => document.getElementById(field.getAttribute('aria-describedby')).textContent)
  expect(await helpOf('text string')).toBe('What it says, as plain_text At most 900 characters.')
  expect(await helpOf('when string | integer')).toContain('As integer: At least 1.')
  await user.sees('Posts a letter to box_one.\n• Signed\n• See the rates')
})

test('a write that is cancelled says that it still runs, and then shows its result', async () => {
  const user = await atTheTool()
  const held = new Promise((resolve) => {
    upstream.handle = (request, response) => resolve(() => answer(request, response))
  })
  await user.press('Call…')
  await user.press('Send the call')
  const release = await held
  await user.press('Cancel')
  await user.sees('This is still running')
  release()
  await user.sees('letter-1')
})

test('a write whose reply is lost may have taken effect, and cannot be sent again at a click', async () => {
  const user = await atTheTool()
  await user.page.route('**/call', (route) => route.fetch().then(() => route.abort()))
  await user.press('Call…')
  await user.press('Send the call')
  await user.sees('It may have taken effect')
  expect(await user.page.getByRole('button', { name: 'Send the call' }).isDisabled()).toBe(true)

  await user.page.unrouteAll()
  await user.press('Close and check')
  upstream.handle = (_request, response) => response.destroy()
  await user.send()
  await user.sees('Sent, and ended with an error')
})
