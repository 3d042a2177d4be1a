import { expect, it } from 'vitest'
import { found, searchOver, tool } from './test-catalog.ts'

it("finds a tool by its source's description, however many tools out of scope have that word", () => {
  const hidden = Array.from({ length: 2001 }, (_, n) => tool(`vast_ping${n}`, '', 'Ping'))
  const search = searchOver([...hidden, tool('tiny_ping', '', 'Ping')])
  for (const name of ['vast', 'tiny']) search.describeTopic({ name, description: 'for beekeepers' })
  expect(found(search, 'beekeepers', { allows: (name) => name === 'tiny_ping' })).toEqual(['tiny_ping'])
})
