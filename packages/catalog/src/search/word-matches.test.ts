import { expect, it } from 'vitest'
import { request, searchOver, TOOLS, tool } from './test-catalog.ts'

const search = searchOver([
  ...TOOLS,
  tool('sheet_list_tables', 'GET /tables', 'List each table'),
  tool('sheet_data', 'GET /data', 'Read data'),
  tool('zoo_dog', 'GET /dog', 'Walk a dog'),
  tool('sky_weather', '', '查询城市天气预报'),
])

it.each([
  'listIssueComments',
  'list the PRs of forge',
  'fetch a repo',
  'web hooks',
  'get issue 42 "the quokka one" web-07 @quokka quokka.pdf ann@quokka.example https://quokka.example/a',
  '今天的天气怎么样',
])('lacks no word of "%s"', (query) => {
  expect(search.search(request(query))).toMatchObject({ unmatched: [], repairs: [] })
})

it.each([
  ['Quokka, list issues', 'Quokka', undefined],
  ['auth0 list issues', 'auth0', undefined],
  ['list isues', 'isues', 'issues'],
  ['tableau list', 'tableau', 'tables'],
  ['datadog', 'datadog', 'data dog'],
  ['ZooSheet', 'ZooSheet', undefined],
])('lacks a word of "%s"', (query, typed, found) => {
  expect(search.search(request(query))).toMatchObject({
    unmatched: [typed],
    repairs: found ? [{ typed, found }] : [],
  })
})

it('goes by the results that are shown', () => {
  expect(search.search(request('list issues dog', { limit: 1 })).unmatched).toHaveLength(1)
  expect(search.search(request('list issues dog', { limit: 25 })).unmatched).toEqual([])
})

it('still reports a word that only a lesson links to a tool', () => {
  const taught = searchOver()
  taught.setLessons([{ tool: 'forge_list_issues', key: 'one', words: ['quokka'] }])
  expect(taught.search(request('quokka'))).toMatchObject({
    hits: [{ name: 'forge_list_issues' }],
    unmatched: ['quokka'],
  })
})
