import { expect, test } from 'vitest'
import { markReply } from './exact-replies.ts'

const tidy = (message) => JSON.parse(markReply(JSON.stringify(message)))
const SERVER_INFO = 'io.modelcontextprotocol/serverInfo'

test.each([
  [{ contents: [{ uri: 'a:b', text: '', mimeType: null }] }, { contents: [{ uri: 'a:b', text: '' }] }],
  [{ description: null, messages: null }, { messages: [] }],
  [
    { prompts: [{ name: 'a', arguments: [{ required: null }] }] },
    { prompts: [{ name: 'a', arguments: [{}] }] },
  ],
  [{ completion: { values: null, total: null } }, { completion: { values: [] } }],
  [{ content: [{ type: 'text', text: null }] }, { content: [{ type: 'text', text: '' }] }],
  [{ _meta: { own: null, [SERVER_INFO]: { title: null } } }, { _meta: { own: null, [SERVER_INFO]: {} } }],
])('the result %j is read as %j', (result, tidied) => {
  expect(tidy({ id: 1, result })).toEqual({ id: 1, result: tidied })
})

test.each([
  [{ result: { tools: [{ inputSchema: { default: null }, outputSchema: { const: null } }] } }],
  [{ error: { code: 1, message: '', data: { field: null } }, id: 1 }],
])('the nulls of %j are data', (message) => {
  expect(tidy(message)).toEqual(message)
})

test('notifications in a batch are tidied too', () => {
  expect(
    tidy([
      { method: 'a', params: null },
      { method: 'b', params: { total: null } },
    ]),
  ).toEqual([{ method: 'a' }, { method: 'b', params: {} }])
})
