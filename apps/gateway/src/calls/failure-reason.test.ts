import { expect, test } from 'vitest'
import { reasonOfReply } from './failure-reason.ts'

const refusal = (text) => ({ status: 422, body: { type: 'text', text } })

test.each([
  ['No one is called Ada%20Lovelace', 'No one is called [redacted]%20[redacted]'],
  ['{"card":"4111111111","error":"declined"}', '{"card":"[redacted]","error":"declined"}'],
])("a reason keeps the source's words, less those of the arguments: %s", (text, kept) => {
  const call = { arguments: { people: [{ name: 'ada lovelace' }], card: 4111111111 } }
  expect(reasonOfReply(refusal(Buffer.from(text)), call)).toBe(`HTTP 422 Unprocessable Entity: ${kept}`)
})

test('with arguments too large to search, a reason is only the status', () => {
  const call = { arguments: { rows: Array(30_000).fill('row') } }
  expect(reasonOfReply(refusal('row is wrong'), call)).toBe('HTTP 422 Unprocessable Entity.')
})

test("an MCP tool's error is its reason", () => {
  const result = { content: [{ type: 'text', text: 'The mine is flooded' }] }
  expect(reasonOfReply({ body: { type: 'mcp', result } }, { arguments: {} })).toContain('The mine is flooded')
})
