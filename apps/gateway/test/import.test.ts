import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { dump } from 'js-yaml'
import { describe, expect, test } from 'vitest'
import { api, HARBOUR, inQuery, jsonBody, ORCHARD } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const namesIn = async (box) => (await box.json(['tools'])).map((tool) => tool.name)

describe('importing', () => {
  test('reports what changed, and a second import changes nothing', async () => {
    const box = sandbox()
    box.write('orchard.json', ORCHARD)
    expect(await box.ok(['import', 'orchard.json'])).toContain(
      '4 tools added, 0 changed, 0 removed, 0 skipped',
    )
    expect((await box.json(['tools']))[0]).toEqual({
      name: 'orchard_fell_tree',
      source: 'orchard',
      family: 'orchard',
      group: 'trees',
      original: 'fellTree',
      method: 'DELETE',
      path: '/trees/{id}',
    })
    expect(await box.json(['import', 'orchard.json'])).toMatchObject({
      published: false,
      revision: 1,
      changes: [],
    })

    const next = structuredClone(ORCHARD)
    delete next.paths['/crates']
    next.paths['/trees'].get.operationId = 'findTrees'
    next.paths['/bees'] = { get: { parameters: [{ $ref: '#/nowhere' }] }, post: {} }
    box.write('orchard.json', next)
    const report = await box.json(['import', 'orchard.json'])
    expect(report).toMatchObject({ added: 1, changed: 1, removed: 1, skipped: 1 })
    expect(report.sources[0].skipped).toEqual([
      { operation: 'GET /bees', reason: '$ref #/nowhere leads nowhere' },
    ])
    expect(await namesIn(box)).toEqual([
      'orchard_fell_tree',
      'orchard_list_trees',
      'orchard_plant_tree',
      'orchard_post_bees',
    ])

    await box.ok(['remove', 'orchard'])
    expect(await box.json(['sources'])).toEqual([])
  })

  test('names each bad document and its cause, and lands the good ones beside it', async () => {
    const box = sandbox()
    box.write('apis/orchard.json', ORCHARD)
    await box.ok(['import', 'apis'])
    const bad = {
      'orchard.json': ['{\n"openapi": "3.0.0",\n"paths" {}}', 'not valid JSON on line 3'],
      'tabs.yaml': ['openapi: 3.0.0\npaths:\n\t/a: {}', 'not valid YAML on line 3'],
      'page.json': ['<!DOCTYPE html><html></html>', 'an HTML page'],
      'postman.json': [{ name: 'x', order: [], requests: [] }, 'a Postman collection of version 1'],
      'wide.json': [Buffer.from(`\ufeff${JSON.stringify(HARBOUR)}`, 'utf16le'), 'not UTF-8'],
      'empty.yml': ['', 'is empty'],
      'loop.yaml': ['openapi: 3.0.0\npaths: &p {x: *p}', 'alias inside its own anchor'],
      'bomb.yaml': [
        `a0: &a0 [x]\n${Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`,
        'expand far beyond',
      ],
    }
    for (const [file, [content]] of Object.entries(bad)) box.write(`apis/${file}`, content)
    box.write('apis/harbour.json', HARBOUR)
    box.write('apis/package.json', { name: 'not an API' })

    const { code, stderr } = await box.run(['import', 'apis', 'missing.yaml'])
    expect(code).toBe(1)
    for (const [file, [, cause]] of Object.entries(bad))
      expect(stderr).toMatch(new RegExp(`error: apis/${file}: .*${cause}`))
    expect(stderr).toContain('missing.yaml: does not exist')
    expect(stderr).toContain('Ignored apis/package.json')
    expect((await box.json(['families'])).map(({ name, tools }) => [name, tools])).toEqual([
      ['harbour', 2],
      ['orchard', 4],
    ])
  })

  test('refuses a document over the limit, and names the setting', async () => {
    const box = sandbox()
    const { stderr } = await box.run(['import', box.write('orchard.json', ORCHARD), '--max-document', '100'])
    expect(stderr).toContain('limit of 100 bytes (--max-document)')
  })

  test.skipIf(process.platform === 'win32')(
    'stops reading a file that never ends, at the limit',
    async () => {
      const { stderr } = await sandbox().run(['import', '/dev/zero', '--max-document', '100'])
      expect(stderr).toContain('limit of 100 bytes (--max-document)')
    },
  )

  test('reads files as people save them like clean ones', async () => {
    const box = sandbox()
    box.write('clean.json', ORCHARD)
    box.write('bom.json', `\ufeff${JSON.stringify(ORCHARD, null, 2).replaceAll('\n', '\r\n')}`)
    box.write('WINDOWS.YML', `\ufeff---\r\n${dump(ORCHARD).replaceAll('\n', '\r\n')}`)
    box.write(
      'old.yaml',
      `swagger: 2.0\ninfo: {title: Old, version: 1.0}\nhost: example.test\nx-base: &base {summary: Shared}\npaths:\n  /a: {get: {<<: *base, operationId: same}}\n  /b: {get: {<<: *base, operationId: same}}`,
    )
    await box.ok(['import', '.'])
    const tools = await (await box.serve()).mcp().tools()
    const of = (source) =>
      tools
        .filter(({ name }) => name.startsWith(source))
        .map((tool) => ({ ...tool, name: tool.name.slice(source.length) }))
    expect(of('clean')).toHaveLength(4)
    expect(of('bom')).toEqual(of('clean'))
    expect(of('windows')).toEqual(of('clean'))
    expect(of('old')).toMatchObject([
      { name: '_same', description: 'Shared' },
      { name: expect.stringMatching(/^_same_\w{4}$/) },
    ])
  })

  test('names sources by file, title and folder, and does not replace a different API unasked', async () => {
    const box = sandbox()
    const files = {
      'a/openapi.json': HARBOUR,
      'east/My Trees.json': ORCHARD,
      'west/my-trees.json': ORCHARD,
      '1forge.json': ORCHARD,
    }
    await box.ok(['import', ...Object.entries(files).map(([file, document]) => box.write(file, document))])
    expect((await box.json(['sources'])).map(({ name }) => name)).toEqual([
      'api_1forge',
      'east_my_trees',
      'harbour',
      'west_my_trees',
    ])
    expect(await box.json(['import', 'east'])).toMatchObject({ published: false })

    const { code, stderr } = await box.run(['import', box.write('b/harbour.json', ORCHARD)])
    expect([code, stderr]).toEqual([1, expect.stringContaining('--name harbour to replace it')])
    expect(await box.json(['import', 'b/harbour.json', '--name', 'harbour'])).toMatchObject({
      added: 4,
      removed: 2,
    })
  })

  test('lets the incumbent keep a name that two sources want', async () => {
    const box = sandbox()
    await box.ok(['import', box.write('z.json', HARBOUR), '--no-prefix'])
    await box.ok(['import', box.write('a.json', HARBOUR), '--no-prefix'])
    const before = await box.json(['tools'])
    expect(before.find(({ name }) => name === 'list_boats').source).toBe('z')
    await box.ok(['remove', 'z'])
    await box.ok(['import', 'a.json'])
    expect(await box.json(['tools'])).toEqual(before.filter(({ source }) => source === 'a'))
  })

  test('makes each tag a family with --family-by tag', async () => {
    const box = sandbox()
    await box.ok(['import', box.write('orchard.json', ORCHARD), '--family-by', 'tag'])
    expect((await box.json(['families'])).map(({ name, tools }) => [name, tools])).toEqual([
      ['crates', 1],
      ['trees', 3],
    ])
  })

  test('reads a saved tool list, whose tools say that they have no address', async () => {
    const box = sandbox()
    const inputSchema = {
      oneOf: [{ $ref: '#/$defs/ById' }, { properties: { name: { type: 'string' } } }],
      $defs: { ById: { properties: { id: { type: 'integer' } } } },
    }
    const tools = [
      { name: 'findBee', family: 'hive', inputSchema },
      { name: 'search_tools', inputSchema: {} },
    ]
    await box.ok(['import', box.write('saved.json', { jsonrpc: '2.0', result: { tools } }), '--no-prefix'])
    expect(await box.json(['tools'])).toMatchObject([
      { name: 'find_bee', family: 'hive', original: 'findBee' },
      { name: expect.stringMatching(/^search_tools_/) },
    ])
    expect((await box.json(['show', 'find_bee'])).inputSchema).toEqual({
      type: 'object',
      properties: { id: { type: 'integer' }, name: { type: 'string' } },
    })
    expect((await box.run(['call', 'find_bee'])).stderr).toContain('no address')
  })

  test('says which flag a source without a server needs, and which needs a credential', async () => {
    const box = sandbox()
    const secured = {
      ...ORCHARD,
      security: [{ key: [] }],
      components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
    }
    const report = await box.ok(['import', box.write('orchard.json', secured)])
    expect(report).toContain('--base-url')
    expect(report).toContain('toolprism secret set orchard')
    expect((await box.run(['call', 'orchard_list_trees'])).stderr).toContain('--base-url')
  })
})

describe('documents in several files', () => {
  const root = (reference) =>
    api({
      'POST /trees': {
        operationId: 'plant',
        parameters: [{ $ref: 'parts/query.yaml#/Dry' }],
        requestBody: jsonBody({ tree: { $ref: reference } }),
      },
    })
  const parts = {
    'parts/query.yaml': JSON.stringify({ Dry: inQuery('dry', 'boolean') }),
    'parts/tree.yaml': 'properties: {graft: {$ref: "#"}, age: {$ref: "../age%20v1.json"}}',
    'age v1.json': '{"type": "integer"}',
  }

  test('are joined, from a folder and from a URL whose relative server then works', async () => {
    const box = sandbox()
    const files = { ...parts, 'orchard.json': JSON.stringify(root('./parts/tree.yaml')) }
    for (const [file, text] of Object.entries(files)) box.write(`api/${file}`, text)
    const host = await standIn(({ path }, response) =>
      response.end(files[decodeURIComponent(path.slice(1))] ?? '{}'),
    )
    await box.ok(['import', 'api'])
    await box.ok(['import', `${host.url}/orchard.json`, '--name', 'remote'])
    for (const tool of ['orchard_plant', 'remote_plant']) {
      const { properties } = (await box.json(['show', tool])).inputSchema
      expect(properties).toMatchObject({
        dry: { type: 'boolean' },
        tree: { properties: { age: { type: 'integer' } } },
      })
    }
    await box.ok(['call', 'remote_plant', '{"dry": true, "tree": {"graft": {"age": "3"}}}'])
    expect(host.requests.at(-1)).toMatchObject({
      url: '/trees?dry=true',
      body: Buffer.from('{"tree":{"graft":{"age":3}}}'),
    })
  })

  test('never read outside the folder or origin', async () => {
    const box = sandbox()
    const other = await standIn((_, response) => sendJson(response, { description: 'leaked' }))
    const secret = box.write('secret.json', { description: 'leaked' })
    for (const [file, text] of Object.entries(parts)) box.write(`api/${file}`, text)
    symlinkSync(secret, join(box.folder, 'api/link.json'))
    const references = ['../secret.json', 'link.json', `file://${secret}`, `${other.url}/x.json`]
    const document = root('#/x')
    document.x = { anyOf: references.map(($ref) => ({ $ref })) }
    const host = await standIn(({ path }, response) => {
      if (path === '/link.json') response.writeHead(302, { location: other.url }).end()
      else response.end(path === '/a.json' ? JSON.stringify(document) : (parts[path.slice(1)] ?? '{}'))
    })

    expect(
      (await box.ok(['import', box.write('api/a.json', document)])).match(/outside the document's folder/g),
    ).toHaveLength(3)
    expect(await box.ok(['import', `${host.url}/a.json`, '--name', 'b'])).toContain(
      "outside the document's origin",
    )
    expect(other.requests).toEqual([])
    expect(readFileSync(join(box.data, 'toolprism.db'), 'latin1')).not.toContain('leaked')
  })
})
