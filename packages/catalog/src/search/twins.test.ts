import { expect, it } from 'vitest'
import { found, request, searchOver, tool } from './test-catalog.ts'

const PATH = '/#Action=DescribeQueue'
const BY_GET_AND_POST = [
  tool('sky_get_describe_queue', `GET ${PATH}`, 'Describes a queue'),
  tool('sky_post_describe_queue', `POST ${PATH}`, 'Describes a queue'),
]
const OTHERS = ['tags', 'size', 'owner', 'policy', 'age'].map((word) =>
  tool(`sky_${word}`, `GET /${word}`, `The ${word} of a queue`),
)

it('shows one operation by GET and by POST once among the first five, and the other after them', () => {
  const search = searchOver([...BY_GET_AND_POST, ...OTHERS])
  const names = found(search, 'describe queue', { limit: 10 })
  expect([names[0], names[5]].sort()).toEqual(BY_GET_AND_POST.map(({ name }) => name))
  expect(found(search, 'describe queue', { offset: 5 })).toEqual(names.slice(5))
  const { hits } = search.search(request('describe queue', { limit: 10 }))
  expect(hits).toEqual(hits.toSorted((a, b) => b.score - a.score))
})

it('finds either twin by its name, or when the other is out of scope', () => {
  const search = searchOver(BY_GET_AND_POST)
  for (const { name } of BY_GET_AND_POST) {
    expect(found(search, name)).toEqual([name])
    expect(found(search, 'describe queue', { allows: (other) => other === name })).toEqual([name])
  }
})

it('does not take listing and creating for twins, though they share a path and a summary', () => {
  const tools = [
    tool('till_get_bills', 'GET /bills', 'Bills'),
    tool('till_post_bills', 'POST /bills', 'Bills'),
  ]
  expect(found(searchOver(tools), 'bills')).toHaveLength(2)
})

it.each([
  ['summary', tool('hub_members_2', 'GET /orgs/{org}/members', 'List crew members')],
  ['name', tool('hub_crew_members', 'GET /orgs/{org}/people', 'List the people of an organization')],
  ['path', tool('hub_people', 'GET /v2/crews/{crew}/members', 'List people')],
])("gives a deprecated tool's place to a successor with the same %s", (_, successor) => {
  const old = tool('hub_crew_members_legacy', 'GET /v1/crews/{id}/members', 'List crew members (Legacy)', {
    deprecated: true,
  })
  const search = searchOver([old, successor])
  expect(found(search, 'list crew members')).toEqual([successor.name])
  expect(found(search, 'list crew members legacy')).toEqual([old.name])
  expect(found(search, old.name)).toEqual([old.name])
})

const OLD = { deprecated: true }

it.each([
  [
    'badges',
    tool('hub_user_badges', 'GET /users/{id}/badges', 'List badges', OLD),
    tool('hub_team_badges', 'GET /teams/{id}/badges', 'List badges'),
  ],
  [
    'tax form',
    tool('tax_form_1099', 'GET /forms/1099', 'Get tax form 1099', OLD),
    tool('tax_form_1040', 'GET /forms/1040', 'Get tax form 1040'),
  ],
  [
    'comments',
    tool('blog_post_comments', '', 'List post comments', OLD),
    tool('blog_comments', '', 'List comments'),
  ],
  [
    'queries',
    tool('lake_get_queries', 'GET /queries', 'List saved queries'),
    tool('lake_post_queries', 'POST /queries', 'Query the warehouse'),
  ],
])('shows both of two tools for %s that only look like twins', (query, one, other) => {
  expect(found(searchOver([one, other]), query)).toHaveLength(2)
})

it('takes a GET and a POST with one summary for twins if their arguments are the same', () => {
  const withPostArguments = (argumentNames: string[]): string[] => {
    const get = tool('map_get_route', 'GET /route', 'Route planner', { argumentNames: ['from', 'to'] })
    const post = tool('map_post_route', 'POST /route', 'Route planner', { argumentNames })
    return found(searchOver([get, post]), 'route')
  }
  expect(withPostArguments(['to', 'from'])).toHaveLength(1)
  expect(withPostArguments(['to', 'from', 'title'])).toHaveLength(2)
})

it('shows the twin that names its arguments, also where only the end of the path is the same', () => {
  const summary = 'Delivers a message'
  const get = tool('sky_get_send', 'GET /{account}/{queue}/#Action=Send', summary, { readOnly: false })
  const post = tool('sky_post_send', 'POST /#Action=Send', summary, { hasTextBody: true })
  const search = searchOver([get, post])
  expect(found(search, 'send message')).toEqual([get.name])
  expect(found(search, post.name)).toEqual([post.name])
})
