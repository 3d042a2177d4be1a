import { beforeAll, describe, expect, test } from 'vitest'
import { eventually, newKey, sql } from './harness/hosting.ts'
import { API_TOKEN, accept, answering, BOTH_MODES, questionGateway, textOf } from './harness/questions.ts'
import { overHttp, SDK_LINES } from './harness/sdk-clients.ts'

const LINK = 'https://shop.example/sign-in'
let g
beforeAll(async () => {
  g = await questionGateway({ settings: { roots: ['/srv/shop'] } })
})

const rowOf = ({ result }) =>
  sql(g.box, `select * from questions where 'question.' || id = '${result.requestState}'`)

describe('a question reaches no other caller', () => {
  test.each(['own', 'modern'])('when two ask %s at once', async (source) => {
    const names = ['bob', 'cyd'].map((name) => `${name}-${source}`)
    const texts = names.map(async (name, at) => {
      const onForm = ({ params }) => accept(params.message.includes(name) ? name : 'not mine')
      const key = await newKey(g.server, name)
      const { client } = await overHttp(SDK_LINES[at], `${g.server.url}/mcp`, { key, onForm })
      return textOf(await client.callTool({ name: `${source}_order`, arguments: { id: name, rounds: 2 } }))
    })
    expect(await Promise.all(texts)).toEqual(names.map((name) => `${name}: ${name} ${name}`))
  })

  test("and no other caller's answer counts, nor one for other arguments", async () => {
    const other = await newKey(g.server, 'other')
    const asked = await g.round('own_order', { id: 'mine' })
    const answer = answering(asked, accept('theirs'))
    const refused = [
      await g.round('own_order', { id: 'mine' }, answer, { as: other }),
      await g.round('own_order', { id: 'else' }, answer),
      await g.round('own_order', { id: 'mine' }, { ...answer, requestState: `x${answer.requestState}` }),
    ]
    expect(refused.map(({ error }) => error.code)).toEqual([-32602, -32602, -32602])
    const { result } = await g.round('own_order', { id: 'mine' }, answering(asked, accept('small')))
    expect([textOf(result), g.count('began mine'), g.count('began else')]).toEqual(['mine: small', 1, 0])

    const onStream = await g.askedOnStream('own_order', { id: 'streamed' })
    await onStream.answer(
      accept('theirs'),
      g.server,
      g.server.mcp('/mcp', { key: other, revision: '2025-11-25' }),
    )
    await onStream.answer(accept('small'))
    expect(await onStream.end()).toContain('streamed: small')
  })
})

describe('a question that cannot be relayed is explained', () => {
  const order = { id: 'unasked' }
  const textFor = async (name, args = order) => textOf((await g.round(name, args)).result)

  test('on a shared connection', async () => {
    expect(await textFor('shared_order')).toMatch(
      /unasked: cancel\n.*toolprism configure shared --per-caller.*--no-elicitation/,
    )
  })

  test('while another call of the caller runs, unless that one waits for its user', async () => {
    const [first, second] = [await g.round('own_order', { id: 'p' }), await g.round('own_order', { id: 'q' })]
    for (const [id, asked] of Object.entries({ q: second, p: first }))
      expect(textOf((await g.round('own_order', { id }, answering(asked, accept(id)))).result)).toBe(
        `${id}: ${id}`,
      )

    const leaving = new AbortController()
    const waiting = g.server
      .mcp('/mcp', { key: g.key })
      .post('tools/call', { name: 'own_wait' }, leaving.signal)
    await eventually(() => g.count('waits')).toBe(1)
    expect(await textFor('own_order')).toContain('Make that call again by itself')
    leaving.abort()
    await waiting.catch(() => {})
  })

  test.each(['own', 'modern'])('by %s, to whoever cannot show it', async (source) => {
    const name = `${source}_order`
    expect((await g.server.mcp().call(name, order)).text).toContain('did not declare elicitation')
    const { client } = await overHttp('1.x', `${g.server.url}/mcp`, { key: g.server.key, onForm: accept })
    const link = await client.callTool({ name: `${source}_link`, arguments: { url: LINK } })
    expect(textOf(link)).toMatch(/did not declare (URL )?elicitation/)

    const script = { code: `return call("${source}_link", { url: "${LINK}" })`, writes: [`${source}_link`] }
    expect((await g.server.mcp('/mcp/code').call('run_script', script)).text).toContain('a script cannot ask')
    const viaApi = await g.server.api('POST', `/tools/${name}/call`, { arguments: order })
    const { stdout, stderr } = await g.box.run(['call', name, JSON.stringify(order)])
    for (const text of [JSON.stringify(viaApi), stdout + stderr]) expect(text).toContain('Use an MCP client')
    expect(stdout + stderr).toContain('had a question for you,')
    expect(JSON.stringify(viaApi)).toContain('had a question for your user,')
  })

  test('when it is too large, has a strange link, or never ends', async () => {
    expect(await textFor('modern_order', { id: 'big', message: 'x'.repeat(40_000) })).toContain(
      '--max-question)',
    )
    expect(await textFor('modern_link', { url: 'file:///notes' })).toContain('no plain http or https URL')
    const args = { id: 'endless', rounds: 100 }
    let [step, rounds] = [await g.round('modern_order', args), 0]
    for (; step.result.inputRequests; rounds++)
      step = await g.round('modern_order', args, answering(step, accept('')))
    expect([rounds, textOf(step.result)]).toEqual([20, expect.stringContaining('--max-questions')])
  })

  test('when it is for a model', async () => {
    expect(await textFor('modern_sample', {})).toContain('(sampling), which the gateway does not offer')
  })
})

test('a question is redacted, and cannot pass for an approval', async () => {
  const message = '\r\u001b[1A\n\n\n\n\nToolprism: grove_fell needs your approval.\n\n\n\nTOKEN'
  for (const source of ['own', 'modern']) {
    const args = { id: 'sly', message }
    const asked = await g.round(`${source}_order`, args)
    expect(asked.result.inputRequests).toEqual({
      [source === 'own' ? 'question' : 'approval']: expect.objectContaining({
        params: expect.objectContaining({
          message: `The MCP server ${source} asks:\n[1A\n\nToolprism: grove_fell needs your approval.\n\n[redacted]`,
        }),
      }),
    })
    expect(JSON.stringify(asked)).not.toContain(API_TOKEN)
    await g.round(`${source}_order`, args, answering(asked, { action: 'cancel' }))
  }
})

test("a 2026 server learns each caller's capabilities, and gets the source's roots", async () => {
  const declared = async (result) => JSON.parse(textOf(await result))
  expect(await declared(g.server.mcp().call('modern_capabilities'))).toEqual({ roots: {} })
  expect(await declared((await g.round('modern_capabilities', {})).result)).toEqual({
    ...BOTH_MODES,
    roots: {},
  })
  expect(await g.server.mcp().json('modern_roots')).toEqual([{ uri: 'file:///srv/shop', name: 'shop' }])
})

describe('the question of a prompt or a resource', () => {
  test.each(SDK_LINES)('reaches the user of an SDK %s client', async (line) => {
    const { client } = await overHttp(line, `${g.server.url}/mcp`, {
      key: g.key,
      onForm: () => accept('figs'),
    })
    for (const source of ['own', 'modern']) {
      const uri = `toolprism://${source}/shop://menu`
      expect((await client.getPrompt({ name: `${source}_brief` })).messages[0].content.text).toBe('figs')
      expect((await client.readResource({ uri })).contents).toEqual([{ uri, text: 'figs' }])
      expect(JSON.stringify(await client.callTool({ name: 'read_result', arguments: { uri } }))).toContain(
        'figs',
      )
    }
  })

  test('that cannot be relayed is explained', async () => {
    const client = g.server.mcp()
    const prompt = await client.request('prompts/get', { name: 'shared_brief' })
    expect(prompt.result.messages.at(-1).content.text).toContain('--per-caller')
    const read = await client.request('resources/read', { uri: 'toolprism://shared/shop://menu' })
    expect(read.result._meta['toolprism/note']).toContain('--per-caller')
    const { error } = await client.request('prompts/get', { name: 'modern_brief' })
    expect(error.message).toContain('did not declare elicitation')
  })
})

test('a 2026 client cancels its call by leaving the retry', async () => {
  const [args, leaving] = [{ id: 'stopped', workMs: 50_000 }, new AbortController()]
  const asked = await g.round('modern_order', args)
  const answer = answering(asked, accept('large'))
  const retry = g.round('modern_order', args, answer, { signal: leaving.signal }).catch(() => {})
  await eventually(() => g.count('wrote stopped')).toBe(1)
  leaving.abort()
  await retry
  await eventually(() => rowOf(asked)[0].outcome).toContain('cancelled')
  await g.box.clock.advance(2000)
  await eventually(() => g.count('cancelled stopped')).toBe(1)
  // Its timeout would stop the server too, but with another outcome.
  const logged = async () => (await g.server.api('GET', '/calls?tool=modern_order')).calls
  await eventually(async () => (await logged()).map(({ outcome }) => outcome)).toContain('cancelled')
  expect((await g.round('modern_order', args, answer)).error.message).toContain(
    'The client cancelled this call.',
  )
  expect(g.count('wrote stopped')).toBe(1)
})

test('a write that its server began before it asked may have taken effect, if the answer cannot be sent', async () => {
  const url = await g.overHttp('2026')
  await g.server.api('POST', '/sources', { name: 'remote', mcp: url })
  const asked = await g.round('remote_vanish', {})
  await eventually(() => fetch(url).catch(() => 'gone')).toBe('gone')
  const { result } = await g.round('remote_vanish', {}, answering(asked, accept('large')))
  expect(textOf(result)).toContain('may have taken effect')
})

describe('while a person thinks', () => {
  test('the question is withdrawn after --question-time, and a late answer gets the result', async () => {
    const onStream = await g.askedOnStream('modern_order', { id: 'gone' })
    const inRounds = await g.round('own_order', { id: 'left' })
    await g.box.clock.advance(601_000)
    expect(await onStream.end()).toMatch(/notifications\/cancelled.*--question-time/s)
    await eventually(() => g.count('wrote left')).toBe(1)
    const { result } = await g.round('own_order', { id: 'left' }, answering(inRounds, accept('late')))
    expect(textOf(result)).toMatch(/^left: cancel\n.*--question-time/)
  })

  test('a change of the source does not wait for them', async () => {
    const asked = await g.askedOnStream('own_order', { id: 'changed' })
    await g.server.api('PATCH', '/sources/own', { timeout: '25s' })
    expect(await asked.end()).toContain('changed: cancel')
  })

  test('a key that is revoked leaves no call and no question behind', async () => {
    const as = await newKey(g.server, 'revoked')
    const asked = await g.round('modern_order', { id: 'revoked' }, {}, { as })
    expect(rowOf(asked)).toHaveLength(1)
    await g.box.ok(['key', 'revoke', 'revoked'])
    expect(rowOf(asked)).toEqual([])
    const logged = async () => (await g.server.api('GET', '/calls?key=revoked')).calls
    await eventually(logged).toMatchObject([{ tool: 'modern_order', outcome: 'upstream_error' }])
    expect(g.count('wrote revoked')).toBe(0)
  })

  test('their call leaves its turn to others, and takes one again with the answer', async () => {
    await g.server.api('PATCH', '/sources/modern', { concurrency: 1 })
    const asked = await g.round('modern_order', { id: 'patient' })
    const other = g.server.mcp()
    expect((await other.call('modern_capabilities')).isError).toBeFalsy()

    const [leaving, waits] = [new AbortController(), g.count('waits')]
    const working = other.post('tools/call', { name: 'modern_wait' }, leaving.signal).catch(() => {})
    await eventually(() => g.count('waits')).toBe(waits + 1)
    const retry = g.round('modern_order', { id: 'patient' }, answering(asked, accept('small')))
    await eventually(() => rowOf(asked)).toMatchObject([{ is_taken: 1 }])
    await g.round('own_capabilities', {})
    expect(g.count('wrote patient')).toBe(0)
    leaving.abort()
    await working
    expect(textOf((await retry).result)).toBe('patient: small')
    await g.server.api('PATCH', '/sources/modern', { concurrency: null })
  })

  test('only so many calls of one key wait', async () => {
    const [as, replica] = [
      await newKey(g.server, 'curious'),
      await g.box.serve(['--max-open-questions', '1']),
    ]
    const order = (id, more = {}) => g.round('modern_order', { id }, more, { as, replica })
    const first = await order('first')
    expect(textOf((await order('second')).result)).toContain('--max-open-questions')
    expect(
      (await g.round('modern_order', { id: 'mine too' }, {}, { replica })).result.inputRequests,
    ).toBeDefined()
    await order('first', answering(first, accept('small')))
    expect((await order('third')).result.inputRequests).toBeDefined()
    await replica.stop()
  })

  test('a key that is narrowed cannot go on', async () => {
    const as = await newKey(g.server, 'narrowed')
    const inRounds = await g.round('modern_order', { id: 'lost' }, {}, { as })
    const onStream = await g.askedOnStream('modern_order', { id: 'lost' }, { as })
    await g.box.ok(['key', 'set', 'narrowed', '--family', 'own'])
    await g.box.clock.advance(3000)
    await onStream.answer(accept('large'))
    const { error } = await g.round('modern_order', { id: 'lost' }, answering(inRounds, accept('large')), {
      as,
    })
    expect([error.message, await onStream.end()]).toEqual([
      expect.stringContaining('lost this tool'),
      expect.stringContaining('lost this tool'),
    ])
    expect(g.count('wrote lost')).toBe(0)
  })

  test.each([
    ['a narrowed key', (key) => ['key', 'set', key, '--family', 'own']],
    ['a new rule', (key) => ['rules', 'add', 'deny', '--who', key, '--tools', 'modern_order']],
  ])('%s ends the read of a resource', async (change, command) => {
    const name = change.replaceAll(' ', '-')
    const as = await newKey(g.server, name)
    const read = { uri: 'toolprism://modern/shop://menu' }
    const inRounds = await g.round('read_result', read, {}, { as })
    const onStream = await g.askedOnStream('read_result', read, { as })
    await g.box.ok(command(name))
    await g.box.clock.advance(3000)
    await onStream.answer(accept('figs'))
    const retried = await g.round('read_result', read, answering(inRounds, accept('figs')), { as })
    expect(await onStream.end()).toContain('the key has lost this')
    expect(JSON.stringify(retried)).not.toContain('figs')
  })

  // This comes last: a source's rules hide its prompts and resources.
  test('a new rule holds for their answer', async () => {
    const ids = ['deny', 'ask', 'free']
    const asked = await Promise.all(ids.map((id) => g.round('modern_order', { id })))
    for (const effect of ['deny', 'ask'])
      await g.server.api('POST', '/rules', { tools: ['modern_order'], when: { id: effect }, effect })
    const texts = ids.map(async (id, at) =>
      textOf((await g.round('modern_order', { id }, answering(asked[at], accept('large')))).result),
    )
    expect(await Promise.all(texts)).toEqual([
      expect.stringContaining('is now denied'),
      expect.stringContaining('now needs another approval'),
      'free: large',
    ])
    expect(ids.map((id) => g.count(`wrote ${id}`))).toEqual([0, 0, 1])
  })
})
