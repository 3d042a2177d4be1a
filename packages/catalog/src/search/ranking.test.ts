import { describe, expect, it } from 'vitest'
import type { SearchDocument } from './search-types.ts'
import { found, request, searchOver, TOOLS, tool } from './test-catalog.ts'

function first(query: string, ...more: SearchDocument[]): string | undefined {
  return found(searchOver([...TOOLS, ...more]), query)[0]
}

describe('fields', () => {
  it.each<Partial<SearchDocument>>([
    { name: 'zoo_quokka' },
    { original: 'feedQuokkaNow' },
    { family: 'quokka' },
    { group: 'quokka' },
    { summary: 'Quokkas' },
    { description: 'Feed an animal. Suits a quokka.' },
    { path: '/quokka/{id}' },
    { parameters: 'quokka_id The animal' },
    { keywords: ['quokka'] },
  ])('finds a tool by %j', (field) => {
    const document = tool('zoo_feed', 'POST /feed', 'Feed an animal', field)
    expect(found(searchOver([...TOOLS, document]), 'quokka')).toEqual([document.name])
  })

  it('counts a keyword above a name, and a name above an argument', () => {
    const search = searchOver([
      tool('zoo_a', '', 'Feed', { parameters: 'quokka' }),
      tool('zoo_b_quokka_pen', '', 'Feed'),
      tool('zoo_c', '', 'Feed', { keywords: ['quokka'] }),
    ])
    expect(found(search, 'quokka')).toEqual(['zoo_c', 'zoo_b_quokka_pen', 'zoo_a'])
  })

  it('reports the words that matched, as typed', () => {
    const [hit] = searchOver().search(request('List the open PRs, on Forge!')).hits
    expect(hit).toMatchObject({ name: 'forge_list_pulls', matched: ['List', 'PRs', 'Forge'] })
  })
})

describe('words', () => {
  it.each([
    ['listIssueComments', 'forge_list_issue_comments'],
    ['sharing', 'nimbus_vault_share_file'],
    ['repositroy', 'forge_get_repository'],
    ['frge list fles', 'forge_list_files'],
    ['web hooks', 'forge_list_webhooks'],
    ['pullrequests', 'forge_list_pulls'],
  ])('reads "%s"', (query, name) => expect(first(query)).toBe(name))

  it.each([
    ['cafe', 'Trouver un café'],
    ['CAFÉ', 'Find a cafe'],
    ['погода', 'Погода в городе'],
    ['天气', '查询城市天气预报'],
    ['今天的天气怎么样', '查询城市天气预报'],
    ['cloudberry', 'Read a CloudBerry report'],
    ['react', 'Add a reaction'],
  ])('finds "%s" in "%s"', (query, summary) => expect(first(query, tool('x_y', '', summary))).toBe('x_y'))
})

describe('platforms', () => {
  it.each([
    ['till list files', 'till_list_files'],
    ['list files on forge', 'forge_list_files'],
    ['nimbus vault list files', 'nimbus_vault_list_files'],
    ['list NimbusVault files', 'nimbus_vault_list_files'],
    ['list vault files', 'nimbus_vault_list_files'],
  ])('pulls the family that "%s" names ahead', (query, name) => expect(first(query)).toBe(name))

  it('knows the usual short names, even where another tool has the word', () => {
    const named = tool('github_list_files', 'GET /files', 'List files')
    const stray = tool('host_deploy', 'POST /deploys', 'Deploy a site', {
      parameters: 'branch Such as gh-pages',
    })
    expect(first('gh list files', named, stray)).toBe('github_list_files')
  })

  it('follows titles and aliases until they are replaced', () => {
    const search = searchOver()
    search.describeTopic({ name: 'till', title: 'Copper Coin API v2', aliases: ['kassa'] })
    expect(found(search, 'copper coin list files')[0]).toBe('till_list_files')
    expect(found(search, 'kassa list files')[0]).toBe('till_list_files')
    expect(found(search, 'kassa')).toHaveLength(4)
    search.forgetTopic('till')
    expect(found(search, 'kassa')).toEqual([])
  })

  it('knows a platform by the start or end of its domain name, if its tools use that word', () => {
    const search = searchOver([
      ...TOOLS,
      tool('dune_about', 'GET /about', 'About Zephyr'),
      tool('dune_list_files', 'GET /files', 'List files'),
    ])
    search.describeTopic({ name: 'dune', hosts: ['api.zephyrquokka.example'] })
    expect(found(search, 'zephyr list files')[0]).toBe('dune_list_files')
    expect(search.search(request('quokka list files')).unmatched).toEqual(['quokka'])
  })

  it('names the tools of all families of a source by the source', () => {
    const tagged = tool('files_index', 'GET /files', 'List files', { source: 'dune' })
    expect(first('dune list files', tagged)).toBe('files_index')
  })

  it('keeps one of the first five places for a named platform whose tools do not fit', () => {
    const refunds = [...'abcdef'].map((letter) =>
      tool(`shop${letter}_refund`, 'POST /refund', 'Refund a card payment'),
    )
    const answer = searchOver([...TOOLS, ...refunds]).search(request('forge refund a card payment'))
    expect(answer.hits.map(({ name }) => name.startsWith('forge_'))).toEqual([
      false,
      false,
      false,
      false,
      true,
    ])
    expect(answer).toMatchObject({ unmatched: [], platform: { typed: 'forge', fits: false } })
  })

  it('does not take a common word for the family that is called by it', () => {
    expect(first('list files on forge', tool('files_list', 'GET /', 'List files'))).toBe('forge_list_files')
  })
})

describe('actions', () => {
  it.each([
    ['make an issue', 'forge_create_issue'],
    ['open an issue', 'forge_create_issue'],
    ['how do I add an issue', 'forge_create_issue'],
    ['close an issue', 'forge_update_issue'],
    ['rename the issue', 'forge_update_issue'],
    ['mark an issue', 'forge_update_issue'],
    ['get rid of an issue', 'forge_delete_issue'],
    ['show an issue', 'forge_get_issue'],
    ['show the issues', 'forge_list_issues'],
    ['which issues are open', 'forge_list_issues'],
    ['comment on an issue', 'forge_create_issue_comment'],
    ['issue comment list', 'forge_list_issue_comments'],
    [
      'The new issue web-07 was a mistake. Take it out of Forge, so we can add a better one.',
      'forge_delete_issue',
    ],
    ['Our new release is near. Which issues do we have in Forge?', 'forge_list_issues'],
  ])('matches the verb of "%s"', (query, name) => expect(first(query)).toBe(name))

  it.each([
    ['make an invoice', 'till_post_invoices'],
    ['change an invoice', 'till_post_invoices_id'],
    ['list invoices', 'till_get_invoices'],
  ])('goes by method and path for "%s", where no tool has a verb', (query, name) => {
    expect(first(query)).toBe(name)
  })
})

describe('actions that a verb alone does not tell', () => {
  const count = tool(
    'forge_issues_total',
    'GET /repos/{repo}/issues/$count',
    'Get the number of the resource',
  )
  const upsert = tool('till_put_receipt', 'PUT /receipts/{id}', 'Updates or creates a receipt')
  const others = [
    tool('till_add_receipt_note', 'POST /receipts/{id}/notes', 'Create a receipt note'),
    tool('till_list_receipts', 'GET /receipts', 'List receipts'),
  ]

  it.each([
    ['forge count issues', count.name],
    ['How many issues are in Forge?', count.name],
    ['create a receipt', upsert.name],
    ['update a receipt', upsert.name],
    ['Do we have any new receipts?', 'till_list_receipts'],
  ])('reads "%s"', (query, name) => expect(first(query, count, upsert, ...others)).toBe(name))
})

describe('vocabulary', () => {
  it.each([
    ['list PRs', 'forge_list_pulls'],
    ['get repo', 'forge_get_repository'],
    ['file a ticket', 'forge_create_issue'],
    ['env vars', 'forge_list_variables'],
  ])('understands "%s"', (query, name) => expect(first(query)).toBe(name))

  it('prefers the word itself to a synonym', () => {
    expect(first('create a ticket', tool('desk_create_ticket', 'POST /tickets', 'Create a ticket'))).toBe(
      'desk_create_ticket',
    )
  })
})

describe('plain tools', () => {
  it('puts a plain tool before a longer one with the same words', () => {
    const special = tool('a_search_web_search_logs', '', 'Search the web search logs of a web site')
    expect(first('search the web', special)).toBe('web_search')
    expect(first('create an issue')).toBe('forge_create_issue')
  })

  it('puts a deprecated tool after its twin', () => {
    const twins = [tool('a_ping', '', 'Ping', { deprecated: true }), tool('b_ping', '', 'Ping')]
    expect(found(searchOver(twins), 'ping')[0]).toBe('b_ping')
  })
})

describe('exact names', () => {
  const obscure = tool('the_list', '', 'Nothing to do with its name')

  it.each([
    'the_list',
    ' THE_LIST ',
    '`the_list`',
    'mcp__x__the_list',
    'gateway_the_list',
    'gateway.the_list',
  ])('puts the tool that %j names first', (query) => expect(first(query, obscure)).toBe('the_list'))

  it('finds a name that has no searchable word', () => {
    expect(first('me', tool('me', '', ''))).toBe('me')
  })

  it('does not cut a name down to its last word', () => {
    expect(first('forge_issues_list', tool('list', '', 'Everything'))).toBe('forge_list_issues')
  })

  it('favours an original id, also within a sentence', () => {
    expect(first('list the arguments of issues/create')).toBe('forge_create_issue')
  })
})
