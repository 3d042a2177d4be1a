/** A change that says what its author saw, or which preview it confirms, is refused if that no longer holds. */
import { beforeAll, expect, test } from 'vitest'
import { api, HARBOUR } from './harness/documents.ts'
import { twoSources } from './harness/hosting.ts'

const TOKEN = 'q7Zk2Lw9Xr4Tn8Vb3Hs6Jd1M'
let box
let upstream
let server

beforeAll(async () => {
  ;({ box, upstream } = await twoSources())
  server = await box.serve()
})

const expecting = (path, fields) => `${path}?expect=${encodeURIComponent(JSON.stringify(fields))}`

test('a command publishes a previewed import only while the document is the same', async () => {
  const file = box.write('dock.json', HARBOUR)
  const { preview } = await box.json(['import', file, '--dry-run'])
  box.write('dock.json', api({ 'GET /cranes': { operationId: 'listCranes' } }))
  expect((await box.run(['import', file, '--preview', preview])).stderr).toContain('no longer the change')
  box.write('dock.json', HARBOUR)
  await box.ok(['view', 'set', 'unrelated', '--family', 'orchard'])
  expect(await box.json(['import', file, '--preview', preview, '--expect', 'null'])).toMatchObject({
    added: 2,
  })
  expect((await box.run(['import', file, '--expect', 'null'])).stderr).toContain(
    'already a source named dock',
  )
})

test('a credential is set, confirmed and removed only as it was seen', async () => {
  const elsewhere = { origins: ['https://elsewhere.example'] }
  const address = '/sources/orchard/secret'
  expect((await server.api('PUT', address, { secret: 'pear', expect: elsewhere })).httpStatus).toBe(409)
  await server.api('PUT', address, { secret: 'pear', expect: { origins: [upstream.url] } })
  expect((await server.api('POST', `${address}/confirm`, { expect: elsewhere })).httpStatus).toBe(409)
  const [{ updatedAt }] = (await server.api('GET', '/secrets')).secrets
  const older = new Date(Date.parse(updatedAt) - 1).toISOString()
  expect((await server.api('DELETE', expecting(address, { updatedAt: older }))).httpStatus).toBe(409)
  expect(await server.api('DELETE', expecting(address, { updatedAt }))).toMatchObject({ removed: 1 })
})

test('a hidden token cannot be moved to where it would be shown', async () => {
  await server.api('PATCH', '/sources/harbour', { baseUrl: `${upstream.url}/${TOKEN}` })
  const baseUrl = `https://\${HARBOUR_PATH_TOKEN}.example/`
  const { error } = await server.api('PATCH', '/sources/harbour', { baseUrl })
  expect(error.fields).toMatchObject([{ path: ['baseUrl'] }])
  expect(JSON.stringify([error, await server.api('GET', '/sources')])).not.toContain(TOKEN)
})

test('a view in another script can be previewed, connected, exported and applied', async () => {
  expect(await box.json(['view', 'preview', '--family', 'harbour', '--read-only'])).toMatchObject({
    tools: 1,
  })
  await server.api('PUT', encodeURI('/views/सहायता'), { families: ['harbour'] })
  const setup = await server.api('GET', `/connect?client=codex&view=${encodeURIComponent('सहायता')}`)
  expect(setup.url).toBe(encodeURI(`${server.url}/mcp/view/सहायता`))
  const file = box.write('exported.yaml', await box.ok(['export']))
  expect(await box.json(['apply', file])).toMatchObject({ published: false, failures: [] })
})
