import { describe, expect, test } from 'vitest'
import { api, ORCHARD } from './harness/documents.ts'
import { freePort, twoSources } from './harness/hosting.ts'
import { sandbox } from './harness/sandbox.ts'

const NO_FELLING = { tools: ['DELETE *'], effect: 'deny' }
const rulesOf = async (box) => (await box.json(['export'])).rules
const toolsOf = async (box) => (await rulesOf(box)).flatMap(({ tools }) => tools)
const apply = (box, file, ...flags) => box.run(['apply', box.write('toolprism.yaml', file), ...flags])
const deny = (box, pattern, ...flags) => box.run(['rules', 'add', 'deny', '--tools', pattern, ...flags])

describe('rules in a catalog file', () => {
  test('replace the list, are read as written, and come back from an export', async () => {
    const { box } = await twoSources({ KIND: 'fig' })
    await deny(box, 'harbour')
    const file = `rules:\n  - { who: "group:ops", tools: orchard, when: { page: [1.10, 007, true], kind: "\${KIND}$\${x}" }, effect: ask }`
    const { stdout } = await apply(box, file)
    expect(stdout).toContain(
      'rule 1 removed: deny "harbour" for everyone\nrule 1 added: ask "orchard" for group:ops',
    )
    expect(await box.json(['rules', 'list'])).toMatchObject([
      {
        who: ['group:ops'],
        tools: ['orchard'],
        when: { page: ['1.10', '007', 'true'], kind: `fig\${x}` },
        warnings: [],
      },
    ])
    expect((await apply(box, await box.ok(['export']))).stdout).toContain('The catalog is unchanged.')

    await apply(box, 'views: {}', '--prune')
    expect(await rulesOf(box)).toHaveLength(1)
    await apply(box, 'rules: []')
    expect(await rulesOf(box)).toBeUndefined()
  })

  test.each([
    ['{ tools: [orchrd], effect: deny }', 'line 3: rule 2, tools: matches no tool with "orchrd"'],
    ['{ tool: [orchard], effect: allow }', 'line 3: rule 2, tool: is not a known key. Did you mean tools?'],
    ['{ who: , effect: allow }', 'line 3: rule 2, who:'],
    ['{ when: { id: }, effect: deny }', 'line 3: rule 2, when.id: must be a text'],
    ['{ who: ["group:temp-*"], effect: deny }', 'line 3: rule 2, who.0: takes no *'],
    ['{ when: { id: "" }, effect: deny }', 'line 3: rule 2, when.id: may not be empty'],
    ['{ effect: deny, approver: admin }', 'goes only with the effect ask'],
  ])('%s is refused with its line, and nothing changes', async (rule, message) => {
    const { box } = await twoSources()
    const file = `rules:\n  - { tools: [harbour], effect: deny }\n  - ${rule}\nviews: { all: {} }`
    for (const flags of [[], ['--dry-run']])
      expect(await apply(box, file, ...flags)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(message),
      })
    expect(await box.json(['history'])).toHaveLength(1)
  })

  test('may name the tools of a source that the same file adds', async () => {
    const box = sandbox()
    box.write('orchard.json', ORCHARD)
    const file = { sources: { orchard: { file: 'orchard.json' } }, rules: [NO_FELLING] }
    expect(await apply(box, file, '--dry-run')).toMatchObject({ code: 0, stderr: '' })
    expect(await apply(box, file)).toMatchObject({ code: 0, stderr: '' })
    expect(await rulesOf(box)).toEqual([NO_FELLING])
  })

  test('are kept by a gateway that starts while their source is down', async () => {
    const box = sandbox()
    const rules = [NO_FELLING, { tools: ['orchard_fell_tree'], effect: 'ask' }]
    const sources = { orchard: { url: `http://127.0.0.1:${await freePort()}/openapi.json` } }
    const server = await box.serve(['--config', box.write('toolprism.yaml', { sources, rules })])
    expect((await server.api('GET', '/rules')).rules).toMatchObject(rules)
  })
})

describe('a rule that names what does not exist', () => {
  test('is reported when it is saved, in the list and by the doctor', async () => {
    const { box } = await twoSources()
    await box.ok(['key', 'create', 'intern'])
    const { stderr } = await deny(
      box,
      'orchard,harbor',
      '--who',
      'intren,intern,person:7',
      '--when',
      'knid=fig',
      '--when',
      'id=3',
    )
    const problems = [
      'names "intren", which is no key in use. Did you mean intern?',
      expect.stringContaining('names "harbor", which matches no tool. Did you mean harbour'),
      expect.stringContaining('names "knid", which is no argument of its tools'),
    ]
    expect(stderr.match(/(?<=warning: Rule 1 )names.*/g)).toEqual(problems)
    expect((await box.json(['rules', 'list']))[0].warnings).toEqual(problems)
    const { findings } = await box.json(['doctor', '--kind', 'rule'])
    expect(findings.map(({ problem }) => problem)).toEqual(problems)
  })

  test('is reported by the import, removal or revocation that makes it so, and only by that', async () => {
    const { box } = await twoSources()
    await box.ok(['key', 'create', 'intern'])
    await deny(box, 'DELETE /trees/*')
    await deny(box, 'harbour', '--who', 'intern')
    const { '/trees/{id}': felling, ...others } = ORCHARD.paths
    const moved = box.write('orchard.json', { ...ORCHARD, paths: { ...others, '/v2/trees/{id}': felling } })
    expect((await box.run(['import', moved])).stderr).toContain(
      'Rule 1 names "DELETE /trees/*", which matches no tool',
    )
    expect((await box.json(['remove', 'harbour'])).ruleWarnings).toEqual([
      expect.stringContaining('Rule 2 names "harbour"'),
    ])
    expect((await box.run(['key', 'revoke', 'intern'])).stderr).toContain('Rule 2 names "intern"')
    expect((await apply(box, await box.ok(['export']))).code).toBe(0)
  })

  test("keeps its tool's name from going to another endpoint", async () => {
    const box = sandbox()
    const importing = (path) =>
      box.ok(['import', box.write('orchard.json', api({ [`GET ${path}`]: { operationId: 'peek' } }))])
    await importing('/trees')
    await box.ok(['rules', 'add', 'allow', '--tools', 'orchard_peek'])
    await box.ok(['remove', 'orchard'])
    await importing('/wages')
    expect(await box.ok(['tools'])).not.toMatch(/orchard_peek\b/)
  })
})

test.each([
  ['DELETE *', ['--when', 'id=7,8'], 'takes "7,8" as one value of id'],
  ['DELETE *', ['--who', 'group: ops'], 'names "group: ops", which is no caller'],
  [
    'orchard',
    ['--when', 'id=7'],
    'matches every call of its tools that have no id, such as orchard_list_crates',
  ],
])('a rule for %s with %j may not do what is meant, and says so', async (tools, flags, advice) => {
  const { box } = await twoSources()
  expect(await deny(box, tools, ...flags)).toMatchObject({ code: 0, stderr: expect.stringContaining(advice) })
  const plain = await deny(box, 'DELETE *', '--when', 'id=7', '--when', 'id=8', '--position', '1')
  expect(plain).toMatchObject({ code: 0, stderr: '' })
})

describe('changing rules', () => {
  test('adds, moves, replaces and removes them, and logs each change', async () => {
    const { box } = await twoSources()
    await deny(box, 'orchard')
    await deny(box, 'harbour')
    await deny(box, 'GET *', '--before', '2')
    expect((await deny(box, 'POST *', '--dry-run')).stdout).toContain('rule 4 added')
    expect(await toolsOf(box)).toEqual(['orchard', 'GET *', 'harbour'])
    expect(await box.ok(['rules', 'move', '1', '3'])).toMatch(
      /^rule moved to 3: deny "orchard" for everyone\nRevision/,
    )
    await box.ok(['rules', 'move', '1', '--after', '2'])
    await box.ok(['rules', 'replace', '2', 'ask', '--tools', 'POST *'])
    await box.ok(['rules', 'remove', '1'])
    expect(await toolsOf(box)).toEqual(['POST *', 'orchard'])
    expect(await box.ok(['log', 'changes'])).toContain('rule 1 removed: deny "harbour" for everyone')

    expect((await deny(box, 'orchard', '--when', 'id=1')).stderr).toContain(
      'Rule 3 never decides, because rule 2',
    )
    for (const args of [
      ['remove', '9'],
      ['add', 'deny', '--tools', 'orchard'],
      ['move', '1', '9'],
      ['move', '1'],
      ['add', 'deny', '--tools', 'orchrd'],
    ])
      expect((await box.run(['rules', ...args])).code).toBe(1)
  })

  test('two admins at once lose nothing, and never hit the wrong rule', async () => {
    const { box } = await twoSources()
    const server = await box.serve()
    const add = (pattern, position) =>
      server.api('POST', '/rules', { tools: [pattern], effect: 'deny', position })
    await Promise.all(['GET *', 'POST *', 'DELETE *'].map((pattern) => add(pattern)))
    const [first, second, third] = (await server.api('GET', '/rules')).rules
    await add('harbour', 1)

    const stale = `/rules/1?expect=${encodeURIComponent(JSON.stringify({ id: first.id }))}`
    expect((await server.api('DELETE', stale)).httpStatus).toBe(409)
    const edits = ['ask', 'allow'].map((effect) =>
      server.api('PUT', `/rules/${second.id}`, { tools: second.tools, effect }),
    )
    const removals = [1, 2].map(() => server.api('DELETE', `/rules/${first.id}`))
    for (const pair of [edits, removals])
      expect((await Promise.all(pair)).map(({ httpStatus }) => httpStatus).sort()).toEqual([200, 409])
    expect(await toolsOf(box)).toEqual(['harbour', ...second.tools, ...third.tools])
  })
})

test('a rollback that changes rules names them, and must be confirmed', async () => {
  const { box } = await twoSources()
  const server = await box.serve()
  await deny(box, 'DELETE *')
  const named = 'rule 1 removed: deny "DELETE *" for everyone'
  expect(await box.run(['rollback'])).toMatchObject({ code: 1, stderr: expect.stringContaining(named) })
  expect(await server.api('POST', '/rollback', {})).toMatchObject({
    httpStatus: 409,
    error: { message: expect.stringContaining(named) },
  })

  const { preview } = await server.api('POST', '/rollback', { revision: 1, dryRun: true })
  await deny(box, 'harbour')
  expect((await server.api('POST', '/rollback', { revision: 1, preview })).httpStatus).toBe(409)
  expect(await box.ok(['rollback', '1', '--yes'])).toContain(named)
  expect(await rulesOf(box)).toBeUndefined()
  await server.api('POST', '/rollback', { revision: 2, confirm: true })
  expect(await rulesOf(box)).toEqual([NO_FELLING])

  await box.ok(['remove', 'harbour'])
  await box.ok(['rollback'])
})

test('a check says which rule decides, and sends nothing', async () => {
  const { box, upstream } = await twoSources()
  const server = await box.serve()
  await box.ok(['key', 'create', 'intern', '--family', 'orchard'])
  const rules = [
    { who: ['intern', 'group:ops'], tools: ['DELETE *'], when: { id: '7' }, effect: 'allow' },
    { tools: ['DELETE *'], effect: 'deny' },
    { tools: ['POST /trees'], effect: 'ask', approver: 'admin' },
  ]
  await apply(box, { rules })
  const check = (...args) => box.json(['rules', 'check', ...args])
  const felling = ['orchard_fell_tree', '{"id":"7"}']
  expect(await check(...felling, '--key', 'intern')).toMatchObject({ effect: 'allow', rule: 'rule 1' })
  expect(await check(...felling, '--group', 'ops')).toMatchObject({ effect: 'allow', position: 1 })
  expect(await check(...felling)).toMatchObject({ effect: 'deny', position: 2 })
  expect(await check(...felling, '--key', 'intern', '--ask', 'destructive')).toMatchObject({
    effect: 'ask',
    position: null,
  })
  expect(await check('orchard_list_trees')).toMatchObject({ effect: 'allow', rule: null })
  expect((await check('harbour_list_boats', '--key', 'intern')).reason).toContain('outside the scope')
  const answer = await server.api('POST', '/rules/check', { tool: 'orchard_plant_tree', key: 'intern' })
  expect(answer).toMatchObject({ effect: 'ask', approver: 'admin', position: 3 })
  expect(upstream.requests).toEqual([])

  await box.ok(['key', 'set', 'intern', '--expires', '1s'])
  await box.clock.advance(2000)
  expect(await check(...felling, '--key', 'intern')).toMatchObject({
    effect: 'deny',
    reason: expect.stringContaining('has expired'),
  })
})
