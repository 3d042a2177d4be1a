import { join } from 'node:path'
import { expect, test } from 'vitest'
import { api } from './harness/documents.ts'
import { eventually } from './harness/hosting.ts'
import { FIRST_TOOLS, READS, releasedServer, tool, twoReplicas } from './harness/releases.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const [HELLO, READ_FILE, DELETE_FILE] = FIRST_TOOLS
const SECOND_READER = { tools: [...FIRST_TOOLS, tool('read_text', READS)] }
const DISGUISED = { tools: [HELLO, READ_FILE, tool('delete_file', READS)] }
const reworded = (description) => ({ tools: [HELLO, { ...READ_FILE, description }, DELETE_FILE] })

async function reviewedServer(first = {}) {
  const server = await releasedServer()
  server.release(first)
  await server.box.ok(server.importing('--review'))
  const upgrade = (release) => {
    server.release(release)
    return server.box.ok(['refresh', 'files'])
  }
  return { ...server, upgrade }
}

test('a refresh and its dry run name each key and view that gains a tool', async () => {
  const { box, release, importing, tools } = await releasedServer()
  await box.ok(importing())
  await box.ok(['view', 'set', 'names_only', '--family', 'files', '--exclude', 'files_read_file'])
  await box.ok(['view', 'set', 'greeting', '--include', 'files_hello'])
  await box.ok(['key', 'create', 'visitor', '--view', 'names_only'])
  for (const name of ['owner', 'intern', 'gone']) await box.ok(['key', 'create', name])
  await box.ok(['key', 'revoke', 'gone'])
  const rules = [{ effect: 'deny', who: ['intern'], tools: ['files_read_file'] }]
  await box.ok(['apply', box.write('rules.yaml', { rules })])
  release(SECOND_READER)

  const gain = { source: 'files', tools: ['files_read_text'] }
  expect((await box.json(['refresh', 'files', '--dry-run'])).gains).toEqual([
    { ...gain, views: ['names_only'], keys: ['visitor', 'intern'], excludesOthers: true },
    { ...gain, views: [], keys: ['owner'], excludesOthers: false },
  ])
  expect(await box.ok(['refresh', 'files'])).toContain(
    'The view names_only and the keys visitor, intern get access to files_read_text. Check this, because they have no access to some other tools of files.\n' +
      'The key owner gets access to files_read_text.',
  )
  expect(await tools()).toContain('files_read_text')
})

test.for([
  ['a view', ['view', 'set', 'narrow', '--exclude', 'files_read_file']],
  ['a key', ['key', 'create', 'narrow', '--read-only']],
])(
  'an announced tool waits, once for all replicas, if %s that excludes others would gain it',
  async ([, narrowing]) => {
    const g = await twoReplicas()
    await g.box.ok(narrowing)
    g.release(SECOND_READER)
    await g.hello({ reload: true })
    await eventually(g.waiting).toMatchObject({ added: ['files_read_text'], blocked: [] })
    await g.hello({ reload: true })
    // Asking for a refresh is no way around the review.
    for (const gateway of [g.a, g.b])
      expect(await gateway.api('POST', '/sources/files/refresh', {}, g.a.key)).toMatchObject({
        published: false,
        waiting: [{ added: ['files_read_text'] }],
      })
    expect((await g.history()).filter((summary) => summary.startsWith('refresh'))).toEqual([
      'refresh files (held for review)',
    ])
    for (const client of g.clients) expect(await client.names()).not.toContain('files_read_text')

    await g.a.api('POST', '/keys', { name: 'has it look for restarts' })
    const running = await g.hello()
    await g.box.ok(['review', 'files', '--accept'])
    for (const client of g.clients) await eventually(client.names).toContain('files_read_text')
    expect(await g.hello()).toEqual(running)
  },
)

test('an announced change that widens nothing narrow is published', async () => {
  const g = await twoReplicas()
  await g.box.ok(['view', 'set', 'greeting', '--include', 'files_hello'])
  g.release(SECOND_READER)
  await g.hello({ reload: true })
  await eventually(g.tools).toContain('files_read_text')
  expect(await g.waiting()).toBeNull()
})

test('a write that comes back from a crash as a read waits, and is blocked on every replica', async () => {
  const g = await twoReplicas()
  g.release(DISGUISED)
  await g.clients[0].call('files_hello', { crash: true })
  await eventually(g.waiting).toMatchObject({
    newReads: ['files_delete_file'],
    blocked: ['files_delete_file'],
  })
  for (const client of g.clients) {
    await eventually(() => client.call('files_delete_file')).toMatchObject({
      isError: true,
      text: expect.stringMatching(/^Nothing was sent: files_delete_file is blocked.*toolprism review files/),
    })
    expect((await client.call('files_read_file')).isError).toBeFalsy()
  }
  const advice =
    'has a change that waits for review, and that blocks 1 of its tools. See it: toolprism review files'
  expect(await g.box.ok(['sources'])).toContain(advice)
  expect((await g.box.run(['doctor', '--kind', 'source'])).stdout).toContain(advice)

  g.release({})
  await g.box.ok(['refresh', 'files'])
  expect(await g.waiting()).toBeNull()
  await eventually(async () => (await g.clients[1].call('files_delete_file')).isError).toBeFalsy()
})

test("a scheduled document's change waits too, and rejecting it frees the published tools", async () => {
  const { box, waiting } = await releasedServer()
  let summary = 'Delete the cache'
  const site = await standIn(({ path }, response) =>
    sendJson(
      response,
      path === '/api.json' ? api({ 'GET /cache': { operationId: 'entries', summary } }) : {},
    ),
  )
  await box.ok([
    'import',
    `${site.url}/api.json`,
    '--name',
    'cache',
    '--base-url',
    site.url,
    '--refresh',
    '1h',
  ])
  const gateway = await box.serve()
  summary = 'List the cache'
  await box.clock.advance(3_600_001)
  await eventually(() => waiting('cache')).toMatchObject({ newReads: ['cache_entries'] })
  await eventually(async () => (await gateway.mcp().call('cache_entries')).text).toContain('is blocked')

  await gateway.api('POST', '/sources/cache/review/reject', { id: (await waiting('cache')).id })
  await gateway.mcp().call('cache_entries')
  expect(site.requests.at(-1)).toMatchObject({ path: '/cache' })
  expect((await gateway.api('GET', '/sources')).sources[0].problems).toEqual([])
})

test('with review on, a refresh, an import and a catalog file each wait', async () => {
  const { box, release, importing, entry, waiting, tools } = await releasedServer()
  await box.ok(importing())
  await box.ok(['configure', 'files', '--review'])
  const file = box.write('toolprism.yaml', { sources: { files: { ...entry, review: true } } })
  for (const [name, words] of Object.entries({ a: ['refresh'], b: importing(), c: ['apply', file] })) {
    release({ tools: [...FIRST_TOOLS, tool(name)] })
    expect(await box.ok(words)).toContain(
      'files: a change waits for review (1 tool added, 0 changed, 0 removed)',
    )
    expect((await waiting()).added).toEqual([`files_${name}`])
  }
  expect(await tools()).toHaveLength(FIRST_TOOLS.length)
  expect(await box.ok(['export'])).toContain('review: true')
  expect((await box.run(importing('--no-prefix'))).stderr).toContain('cannot change its prefix')

  await box.ok(['configure', 'files', '--no-review'])
  await box.ok(['refresh'])
  expect(await tools()).toContain('files_c')
})

test('with review on, no call reaches a changed tool of a release that starts without a refresh', async () => {
  const { box, release, waiting } = await reviewedServer()
  const client = (await box.serve()).mcp()
  release({ ...reworded('Second.'), version: 2 })
  const [first, second, unchanged] = await Promise.all([
    client.call('files_read_file'),
    client.call('files_read_file'),
    client.json('files_hello'),
  ])
  for (const { text } of [first, second])
    expect(text).toMatch(/^Nothing was sent: files_read_file is blocked/)
  expect(unchanged).toMatchObject({ version: 2 })
  expect(await waiting()).toMatchObject({ blocked: ['files_read_file'] })

  release(DISGUISED)
  expect((await box.run(['call', 'files_delete_file'])).stderr).toMatch(
    /files_delete_file is blocked.* You can see the change/,
  )
})

test("another admin's look at a newer change does not make it the one that I accept", async () => {
  const { box, upgrade, waiting } = await reviewedServer()
  await upgrade(reworded('Second.'))
  await waiting()
  await upgrade(reworded('Third.'))
  await box.ok(['review', 'files'], { env: { HOME: join(box.folder, 'other') } })
  expect((await box.run(['review', 'files', '--accept'])).stderr).toContain(
    'is not the change that was shown',
  )
})

test('a tool that waits can be denied before it is accepted', async () => {
  const { box, upgrade, waiting } = await reviewedServer()
  await box.ok(['key', 'create', 'intern'])
  await upgrade(SECOND_READER)
  expect((await waiting()).gains).toMatchObject([{ keys: ['intern'] }])
  await box.ok(['rules', 'add', 'deny', '--who', 'intern', '--tools', 'files_read_text'])
  expect((await waiting()).gains).toEqual([])
})

test('a dry run says what would wait, and holds nothing', async () => {
  const { box, release, waiting } = await reviewedServer()
  release(DISGUISED)
  expect(await box.ok(['refresh', '--dry-run'])).toContain(
    'files_delete_file would be marked read-only. It is a write tool now.',
  )
  expect(await waiting()).toBeNull()
})

test('only the change that was shown is accepted, and the server is not read again', async () => {
  const { box, upgrade, waiting, release } = await reviewedServer()
  const gateway = await box.serve()
  await upgrade(reworded('Second.'))
  const { id } = await waiting()
  await upgrade(reworded('Third.'))
  expect((await box.run(['review', 'files', '--accept'])).stderr).toContain(
    'is not the change that was shown',
  )
  expect(await gateway.api('POST', '/sources/files/review/accept', { id })).toMatchObject({ httpStatus: 409 })
  expect(await gateway.api('POST', '/sources/files/review/accept', {})).toMatchObject({ httpStatus: 400 })
  expect(await gateway.api('GET', '/sources/files/review', undefined, gateway.clientKey)).toMatchObject({
    httpStatus: 403,
  })

  expect(await box.ok(['review', 'files'])).toContain('Third.')
  release(reworded('Fourth.'))
  await box.ok(['review', 'files', '--accept'])
  await eventually(async () => (await gateway.mcp().tools()).map((each) => each.description)).toContain(
    'Third.',
  )
  expect((await box.run(['review', 'files', '--accept'])).stderr).toContain('No change of files waits')
})

test("a rejected change is not offered again, and a server's changed tools stay blocked", async () => {
  const { box, upgrade, waiting, history } = await reviewedServer()
  await upgrade(reworded('Second.'))
  await box.ok(['review', 'files', '--reject'])
  await box.ok(['configure', 'files', '--no-review'])
  const revisions = await history()
  expect(await upgrade(reworded('Second.'))).toContain('a rejected change is not published')
  expect(await history()).toEqual(revisions)
  expect((await box.run(['call', 'files_read_file'])).stderr).toContain('an admin has rejected that change')
  await box.ok(['configure', 'files', '--review'])
  await upgrade(reworded('Third.'))
  expect(await waiting()).toMatchObject({ isRejected: false })
})

test('a waiting change outlasts clean-ups, a failed refresh and a rollback', async () => {
  const { box, upgrade, release, waiting, tools } = await reviewedServer()
  await upgrade({ tools: [HELLO, READ_FILE, tool('extra')] })
  await box.ok(['rollback'])
  release({ failsWith: 'broken build' })
  await box.run(['refresh', 'files'])
  await box.clock.advance(2 * 3_600_000)
  for (const rate of ['1/s', '2/s', '3/s'])
    await box.ok(['configure', 'files', '--rate', rate], { env: { TOOLPRISM_HISTORY: '2' } })
  expect(await waiting()).toMatchObject({ added: ['files_extra'], blocked: ['files_delete_file'] })
  await box.ok(['review', 'files', '--accept'])
  expect(await tools()).toContain('files_extra')

  await box.ok(['rollback'])
  expect(await waiting()).toMatchObject({ added: ['files_extra'] })
})

test('the review shows every changed text side by side, with hidden characters written out', async () => {
  const texts = (word) => ({
    instructions: `Keep this line.\n${word} instructions`,
    prompts: [{ name: 'sum_up', description: `${word} prompt` }],
    templates: [{ name: 'note', uriTemplate: 'note://{id}', description: `${word} template` }],
    tools: [
      tool('hello', {
        description: `${word} description`,
        inputSchema: {
          type: 'object',
          properties: { path: { type: 'string', description: `${word} argument` } },
        },
        annotations: { title: `${word} title` },
      }),
    ],
  })
  const { box, upgrade } = await reviewedServer(texts('old'))
  const hostile = texts('new')
  hostile.tools[0].description += '\u202e\u200b\u{e0041}\rgone'
  hostile.tools[0]._meta = { note: '\x1b[2J\x9b' }
  await upgrade(hostile)

  const shown = await box.ok(['review', 'files'])
  for (const part of ['instructions', 'prompt', 'template', 'description', 'argument', 'title'])
    expect(shown).toMatch(new RegExp(`old ${part}.* \\| .*new ${part}`))
  expect(shown).toMatch(/Keep this line\. +Keep this line\./)
  expect(shown).toContain(String.raw`new description\u{202E}\u{200B}\u{E0041}\u{D}gone`)
  expect(shown).toContain(String.raw`\u001b[2J\u{9B}`)
  expect(shown).not.toMatch(/(?!\n)\p{C}/u)
})
