/** What a person reads at the command line. A model, or a program that asks for --json, gets other advice. */
import { describe, expect, test } from 'vitest'
import { api, inQuery, ORCHARD } from './harness/documents.ts'
import { MEMORY } from './harness/mcp-servers.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const FOR_MODELS = /call_tool|your user|the user|"writes"/
const TREES = Array.from({ length: 200 }, (_, id) => ({ id, kind: 'plum' }))

async function orchard(document = ORCHARD) {
  const [box, upstream] = [sandbox(), await standIn((_, response) => sendJson(response, TREES))]
  await box.ok(['import', box.write('orchard.json', document), '--base-url', upstream.url])
  return { box, upstream }
}

describe('advice', () => {
  test.each([
    ['a select that finds nothing', ['--select', 'nope']],
    ['a select that fails', ['--select', 'abs(@)']],
    ['a truncated response', ['--max-result', '2000']],
  ])('after %s is a command that prints the stored response', async (_, flags) => {
    const { box, upstream } = await orchard()
    const { stderr } = await box.run(['call', 'orchard_list_trees', ...flags])
    expect(stderr).not.toMatch(FOR_MODELS)
    const [, given] = /toolprism call read_result '(.+)'/.exec(stderr)
    expect(JSON.parse(await box.ok(['call', 'read_result', given]))).toEqual(TREES)
    expect(await box.ok(['call', 'read_result', given, '--select', '[7].id'])).toBe('7')
    expect(upstream.requests).toHaveLength(1)

    expect((await box.run(['call', 'orchard_list_trees', ...flags, '--json'])).stdout).toContain('call_tool')
  })

  test('after a file over the limit is a command that prints the file', async () => {
    const bytes = `%PDF-${'x'.repeat(5000)}`
    const upstream = await standIn((_, response) =>
      response.writeHead(200, { 'content-type': 'application/pdf' }).end(bytes),
    )
    const box = sandbox()
    await box.ok(['import', box.write('orchard.json', ORCHARD), '--base-url', upstream.url])
    const printed = await box.ok(['call', 'orchard_list_trees', '--max-binary', '2000'])
    const [, given] = /toolprism call read_result '(.+)'/.exec(printed)
    expect(await box.ok(['call', 'read_result', given])).toBe(bytes)
  })

  test('on a call that needs approval is a command that approves it', async () => {
    const { box, upstream } = await orchard()
    const call = ['call', 'orchard_fell_tree', '{"id":"1"}', '--ask', 'destructive']
    const { code, stderr } = await box.run(call)
    expect([code, upstream.requests]).toEqual([1, []])
    expect(stderr).not.toMatch(FOR_MODELS)
    expect(stderr).toContain('A person must approve it')
    await box.ok(/"toolprism (approvals approve \w+)"/.exec(stderr)[1].split(' '))
    await box.ok(call)
    expect(upstream.requests).toHaveLength(1)
  })

  test("on a script's write is the flag that allows it", async () => {
    const { box } = await orchard()
    const code =
      "await call('orchard_plant_tree', { kind: 'fig' }); await call('orchard_fell_tree', { id: '1' })"
    const script = box.write('replant.js', code)
    const { stderr } = await box.run(['run', script, '--writes', 'orchard_plant_tree'])
    expect(stderr).not.toMatch(FOR_MODELS)
    await box.ok(['run', script, .../--writes [\w,]+/.exec(stderr)[0].split(' ')])
  })
})

describe('the report of a change', () => {
  test('names each setting, and says when a list loses its items', async () => {
    const { box } = await orchard()
    const configure = (...flags) => box.ok(['configure', 'orchard', ...flags])
    const first = await configure('--timeout', '5s')
    expect(first).toMatch(/^orchard: updated, 4 tools\n {2}timeout: set to "5s"\n.*\nRevision 2\.$/)
    expect(await configure('--timeout', '9s', '--dry-run')).toContain('timeout: changed from "5s" to "9s"\n')
    expect(await configure('--unset', 'timeout')).toContain('timeout: removed (was "5s")')

    await configure('--exclude', 'fellTree')
    expect(await configure('--exclude', 'plantTree')).toContain(
      'exclude: changed from ["fellTree"] to ["plantTree"]. The new list replaces the whole old list.',
    )
    expect(await configure('--exclude', 'plantTree,fellTree')).toContain('to ["plantTree","fellTree"]\n')
  })

  test('shows no secret of a setting', async () => {
    const { box, upstream } = await orchard(api({ 'GET /trees': { parameters: [inQuery('password')] } }))
    for (const secret of ['first-s3cret-9f8e7d6c', 'second-s3cret-1a2b3c4d']) {
      const printed = await box.ok([
        ...['configure', 'orchard', '--base-url', `${upstream.url}/?api_key=${secret}`],
        ...['--argument', `password=${secret}`, '--header', `X-Locale: ${secret}`],
      ])
      for (const setting of ['baseUrl', 'arguments', 'headers']) expect(printed).toContain(`  ${setting}: `)
      expect(printed).not.toContain('s3cret')
    }
  })

  describe('shows no secret that only the name of its variable gives away', () => {
    const SECRET = 'hunter2-Xy7'
    const VARIABLE = `\${SHOP_TOKEN}`
    const fileWith = (box, shop) => box.write('catalog.yaml', { sources: { shop } })

    test('in a fixed argument', async () => {
      const box = sandbox({ SHOP_TOKEN: SECRET })
      const file = box.write('shop.json', api({ 'GET /trees': { parameters: [inQuery('account')] } }))
      await box.ok(['apply', fileWith(box, { file })])
      const applied = await box.ok(['apply', fileWith(box, { file, arguments: { account: VARIABLE } })])
      expect(applied).toContain('  arguments: set (the names are now ["account"])\n')
      const rolledBack = await box.ok(['rollback', '1'])
      expect(rolledBack).toContain('  arguments: removed\n')
      expect(applied + rolledBack).not.toContain(SECRET)
    })

    test('in a command that had it as plain text', async () => {
      const box = sandbox({ SHOP_TOKEN: SECRET })
      const apply = (argument, ...flags) =>
        box.ok(['apply', fileWith(box, { command: process.execPath, args: [MEMORY, argument] }), ...flags])
      await apply(SECRET)
      const printed = await apply(VARIABLE, '--dry-run')
      expect(printed).toContain('  location: changed\n')
      const json = await apply(VARIABLE, '--dry-run', '--json')
      expect(JSON.parse(json).sources[0].changedSettings).toEqual([
        { name: 'location', from: '[redacted]', to: expect.stringContaining(VARIABLE) },
      ])
      expect(printed + json).not.toContain(SECRET)
    })
  })

  test('to rules or views counts no tools', async () => {
    const { box } = await orchard()
    expect(await box.ok(['rules', 'add', 'deny', '--tools', 'orchard'])).toBe(
      'rule 1 added: deny "orchard" for everyone\nRevision 2.',
    )
    expect(await box.ok(['rules', 'check', 'orchard_list_trees'])).toBe(
      'deny: The call would be refused.\nRule 1 decides: deny "orchard" for everyone.',
    )
    const file = box.write('views.yaml', { views: { picking: { families: ['orchard'] } } })
    expect(await box.ok(['apply', file])).toBe('saved view picking: added\nRevision 3.')
  })
})

test('doctor heads a finding with the problem, and not with a good state', async () => {
  const box = sandbox()
  await box.ok(['import', box.write('orchard.json', ORCHARD)])
  expect(await box.ok(['doctor'])).toMatch(/orchard has 1 problem\. \[\w+\]\n +It has no usable server/)
})

test('connect explains a hash in the name of the server', async () => {
  const { box } = await orchard()
  const notes = async (...flags) => (await box.run(['connect', 'codex', ...flags])).stderr
  expect(await notes('--family', 'orchard')).toContain('ends in a hash')
  expect(await notes('--family', 'orchard', '--name', 'trees')).not.toContain('hash')
  expect(await notes('--mode', 'agent')).not.toContain('hash')
})
