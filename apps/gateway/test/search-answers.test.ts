/** What `search_tools` and `get_tool` tell a model, beside which tools match. */
import { expect, test } from 'vitest'
import { api, inQuery, ORCHARD } from './harness/documents.ts'
import { databaseEnv, newKey } from './harness/hosting.ts'
import { sandbox } from './harness/sandbox.ts'

const QUILL = api(
  {
    'GET /templates': { operationId: 'listTemplates', summary: 'List templates', tags: ['Templates'] },
    'POST /templates': { operationId: 'createTemplate', summary: 'Create a template' },
    'GET /seals': { operationId: 'listSeals', summary: 'List seals', tags: ['Seals'] },
  },
  {
    info: { title: 'Inkwell Parchment API', description: 'QuillPress fills out and signs forms.' },
    servers: [{ url: 'https://api.scriptorium.example' }],
    tags: [{ name: 'Seals', description: 'Wax stamps of a notary' }],
  },
)

async function gateway(documents, flags: string[] = []) {
  const box = sandbox(await databaseEnv())
  for (const [name, document] of Object.entries(documents))
    await box.ok(['import', box.write(`${name}.json`, document), '--name', name])
  const server = await box.serve(flags)
  const agent = (key = server.key) => {
    const client = server.mcp('/mcp/agent', { key })
    return { ...client, client, search: (query, rest) => client.json('search_tools', { query, ...rest }) }
  }
  return { box, server, agent, ...agent() }
}

test('an answer says which words it lacks, and which platform is or is not here', async () => {
  const { box, search } = await gateway({ orchard: ORCHARD, fx7: QUILL })
  expect(Object.keys(await search('orchard listTrees for "Ann" 42'))).toEqual(['results'])
  expect(await search('Grovely list trees')).toMatchObject({
    unmatched: ['Grovely'],
    hint: expect.stringContaining("If 'Grovely' is a platform, it is not here"),
  })
  expect(await search('list tempaltes')).toMatchObject({
    unmatched: ['tempaltes'],
    hint: expect.stringContaining("'tempaltes' was found only as 'templates'"),
  })
  expect((await search('orchard delete a template')).hint).toContain(
    "'orchard' is here, but none of its tools",
  )
  expect(await search('inkwell list trees', { family: 'orchard' })).toMatchObject({
    families: [{ name: 'fx7', title: 'Inkwell Parchment API', tools: 3 }],
    hint: "'inkwell' is here, but not in the family that you gave.",
  })
  expect((await search('orchard delete a tree', { family: 'orchard/crates' })).hint).toContain(
    'none of its tools in the family that you gave',
  )
  expect((await box.run(['search', 'grovely list trees'])).stderr).toContain(
    'No result has these words: grovely',
  )
})

test('a platform is known by its title, description, host and tags, and only within the scope', async () => {
  const { server, agent, client, search } = await gateway({ orchard: ORCHARD, fx7: QUILL })
  const outsider = agent(await newKey(server, 'outsider', { families: ['orchard'] }))
  const alone = await gateway({ orchard: ORCHARD })
  for (const word of ['inkwell', 'QuillPress', 'quill press', 'scriptorium', 'notary', 'parchemnt']) {
    const answer = await search(`${word} list`)
    expect(answer.results[0].family, word).toBe('fx7')
    expect(answer.unmatched, word).toEqual(word === 'parchemnt' ? [word] : undefined)
    for (const query of [word, `${word} list`])
      expect(await outsider.search(query)).toEqual(await alone.search(query))
  }
  const asFamily = { query: 'list', family: 'QuillPress' }
  expect((await client.call('search_tools', asFamily)).content[0].text).toContain(
    'fx7 (Inkwell Parchment API)',
  )
  expect(await outsider.client.call('search_tools', asFamily)).toEqual(
    await alone.client.call('search_tools', asFamily),
  )
})

test('every platform can be found by browsing, and by its subject', async () => {
  const tools = Array.from({ length: 60 }, (_, n) => ({
    name: `ping_${n}`,
    family: `${n < 3 ? 'weather' : 'site'}_${n}`,
    inputSchema: { type: 'object' },
  }))
  const { search } = await gateway({ many: { tools } })
  const [first, second] = [await search(''), await search('', { offset: 50 })]
  expect(first.hint).toContain('offset 50')
  const names = [...first.families, ...second.families].map(({ name }) => name)
  expect(names.sort()).toEqual(tools.map(({ family }) => family).sort())

  const { results, families } = await search('weather', { limit: 1 })
  expect([results[0].family, ...families.map(({ name }) => name)].sort()).toEqual([
    'weather_0',
    'weather_1',
    'weather_2',
  ])
})

test('a result has its endpoint only where its summary is not enough', async () => {
  const boilerplate = ['ash', 'elm', 'fir', 'oak', 'yew'].map((tree) => [
    `GET /${tree}`,
    { summary: 'Part of the classic edition' },
  ])
  const { client, search } = await gateway({
    mail: api({
      'GET /drafts/files': { summary: 'List attachments' },
      'GET /sent/files': { summary: 'List attachments.' },
      'DELETE /files': { operationId: 'purge', summary: 'Delete all attachments' },
      'GET /quota': { operationId: 'quota' },
      'GET /spam': { summary: 'TODO: Add a summary' },
      'GET /junk': { summary: 'TODO write this' },
      'GET /inbox': { summary: 'Список' },
      [`GET /${'deep/'.repeat(200)}`]: {},
      ...Object.fromEntries(boilerplate),
    }),
  })
  const endpoints = async (query, limit = 1) =>
    (await search(query, { limit })).results.map(({ endpoint }) => endpoint)
  expect((await endpoints('list attachments', 3)).sort()).toEqual([
    'GET /drafts/files',
    'GET /sent/files',
    undefined,
  ])
  expect(await endpoints('list attachments')).toEqual([undefined])
  for (const word of ['quota', 'spam', 'junk', 'inbox', 'elm'])
    expect(await endpoints(word)).toEqual([`GET /${word}`])
  expect(await endpoints('deep')).toEqual([expect.stringMatching(/^GET \/deep.{400,500}$/)])
  expect(await client.json('get_tool', { name: 'mail_purge' })).toMatchObject({ endpoint: 'DELETE /files' })
})

test("a signature leaves the optional arguments that most of a source's tools share to get_tool", async () => {
  const operations = ['ash', 'elm', 'fir', 'oak', 'yew'].map((tree) => [
    `GET /${tree}`,
    {
      operationId: tree,
      parameters: [inQuery('trace'), { ...inQuery('site'), required: true }, inQuery(`${tree}_age`)],
    },
  ])
  const { client, search } = await gateway({
    wood: api(Object.fromEntries(operations)),
    copse: api(Object.fromEntries(operations.slice(0, 2))),
  })
  expect((await search('wood_elm')).results[0].signature).toBe('(site: string, elm_age?: string, …1 more)')
  expect((await search('copse_elm')).results[0].signature).toContain('trace?')
  expect((await client.json('get_tool', { name: 'wood_elm' })).inputSchema.properties).toHaveProperty('trace')
})

test('a tag in another script describes its tools, and a host too long for DNS names nothing', async () => {
  const { search } = await gateway({
    shop: api(
      { 'GET /a': { operationId: 'orders', tags: ['订单'] }, 'GET /b': { operationId: 'stock' } },
      {
        tags: [{ name: '订单', description: 'Wholesale purchases' }],
        servers: [{ url: `https://${'quokka-'.repeat(40)}x.example` }],
      },
    ),
  })
  expect((await search('wholesale')).results.map(({ name }) => name)).toEqual(['shop_orders'])
  expect((await search('quokka')).results).toEqual([])
})

test('an answer that would pass the result limit is cut, and says where to go on', async () => {
  const tools = Array.from({ length: 40 }, (_, n) => ({
    name: `ping_${n}`,
    family: `site_${n}`,
    inputSchema: { type: 'object' },
  }))
  const { server } = await gateway({ many: { tools } }, ['--max-result', '1000'])
  for (const [route, query, list] of [
    ['/mcp/agent', '', 'families'],
    ['/mcp/agent', 'ping', 'results'],
    ['/mcp/progressive', 'ping', 'results'],
  ] as const) {
    const client = server.mcp(route, { key: server.key, revision: '2025-11-25' })
    await client.initialize()
    const answer = await client.json('search_tools', { query, limit: 25, offset: 2 })
    expect(Buffer.byteLength(JSON.stringify(answer))).toBeLessThanOrEqual(1000)
    expect(answer.hint).toContain(`--max-result. Go on with offset ${2 + answer[list].length}.`)
  }
})

test('a first result that reads a list has its field names, unless they are too many', async () => {
  const listOf = (names) => {
    const properties = Object.fromEntries(names.map((name) => [name, { type: 'string' }]))
    const schema = { type: 'array', items: { properties } }
    return { responses: { 200: { content: { 'application/json': { schema } } } } }
  }
  const many = Array.from({ length: 40 }, (_, index) => `field_${index}`)
  const barn = api({
    'GET /goats': { operationId: 'listGoats', parameters: [inQuery('age')], ...listOf(['id', 'name']) },
    'POST /goats': { operationId: 'createGoats', parameters: [inQuery('pen')], ...listOf(['id']) },
    'GET /goats/meals': { operationId: 'listGoatMeals', ...listOf(many) },
  })
  const { search } = await gateway({ barn })
  const resultsOf = async (query) =>
    (await search(query)).results.map(({ name, signature, returns }) => [name, signature, returns])

  const [first, ...later] = await resultsOf('list goats')
  expect(first).toEqual(['barn_list_goats', '(age?: string)', '[{id,name}]'])
  expect(later).toContainEqual(['barn_create_goats', '(…1 more)', undefined])

  expect((await resultsOf('create goats'))[0]).toEqual(['barn_create_goats', '(pen?: string)', undefined])

  const tooMany = await resultsOf('list goat meals')
  expect(tooMany[0]).toEqual(['barn_list_goat_meals', '()', undefined])
  expect(tooMany).toContainEqual(['barn_list_goats', '(age?: string)', undefined])
})
