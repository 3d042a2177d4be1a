import { expect, it } from 'vitest'
import { request, searchOver, TOOLS, tool } from './test-catalog.ts'

const search = searchOver()

it.each(['till_get_invoices', 'mcp__gateway__forge_create_issue'])(
  'misses nothing of the name %s',
  (name) => {
    expect(search.search(request(name))).toMatchObject({ unmatched: [], repairs: [], platform: undefined })
  },
)

it("gives only the platform's part of a tool name that does not exist", () => {
  expect(search.search(request('forge_feed_quokka')).platform).toMatchObject({ typed: 'forge', fits: false })
})

it('knows on a later page that a tool of the first page fits', () => {
  expect(search.search(request('forge delete issue', { offset: 5 })).platform?.fits).toBe(true)
})

it('does not expect a tool to have the subject that it is asked about', () => {
  expect(search.search(request('forge list issues about quokkas'))).toMatchObject({
    unmatched: ['quokkas'],
    platform: { fits: true },
  })
  expect(search.search(request('forge list quokkas')).platform?.fits).toBe(false)
})

it('does not call a platform missing because its name is a common word', () => {
  const others = Array.from({ length: 60 }, (_, n) => tool(`farm_chore${n}`, `GET /${n}`, 'Read the tasks'))
  const crowded = searchOver([...TOOLS, ...others, tool('tasks_list_boards', 'GET /boards', 'List boards')])
  const query = 'tasks list boards'
  expect(crowded.search(request(query)).unknownPlatform).toBeUndefined()
  const allows = (name: string): boolean => name !== 'tasks_list_boards'
  expect(crowded.search(request(query, { allows })).unknownPlatform).toBe('tasks')
})

it("reports an unknown platform before a tool's name", () => {
  expect(search.search(request('quokka.web_search')).unmatched).toEqual(['quokka.web_search'])
})
