import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { api, inQuery } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const SECRET = 's3cr3t/va+lue=='
const SCHEMES = {
  header: { type: 'apiKey', in: 'header', name: 'X-Key' },
  query: { type: 'apiKey', in: 'query', name: 'api_key' },
  cookie: { type: 'apiKey', in: 'cookie', name: 'sid' },
  token: { type: 'http', scheme: 'Bearer' },
  login: { type: 'http', scheme: 'basic' },
}

function secured(url, securitySchemes = SCHEMES) {
  const operations = Object.keys(securitySchemes).map((name) => [
    `GET /${name}`,
    { operationId: name, security: [{ [name]: [] }], parameters: [inQuery('api_key')] },
  ])
  const all = {
    ...Object.fromEntries(operations),
    'GET /open': { operationId: 'open', security: [] },
    'POST /order': { operationId: 'order' },
  }
  return api(all, { servers: [{ url }], components: { securitySchemes } })
}

async function gatewayFor(document) {
  const box = sandbox()
  await box.ok(['import', box.write('shop.json', document), '--allow-private'])
  return { ...box, set: (scheme, input) => box.ok(['secret', 'set', 'shop', '--scheme', scheme], { input }) }
}

test('each scheme goes where the document says, and comes back nowhere', async () => {
  const upstream = await standIn(({ url, headers }, response) =>
    sendJson(response, { url, headers }, 200, { link: `<${url}&page=2>; rel="next"` }),
  )
  const box = await gatewayFor(secured(upstream.url))
  for (const scheme of Object.keys(SCHEMES))
    await box.set(scheme, scheme === 'login' ? `ann:${SECRET}\r\n` : `${SECRET}\n`)
  await box.ok([
    'configure',
    'shop',
    '--header',
    'X-Version: 2024-01-01',
    '--header',
    `X-Extra-Token: ${SECRET}`,
  ])
  const server = await box.serve(['--log-level', 'debug', '--log-arguments'])
  const client = server.mcp()
  expect((await client.tools())[0].inputSchema.properties).toEqual({})

  const basic = Buffer.from(`ann:${SECRET}`).toString('base64')
  const expected = {
    header: { headers: { 'x-key': SECRET } },
    query: { query: [['api_key', SECRET]] },
    cookie: { headers: { cookie: `sid=${SECRET}` } },
    // The operation also declares the key as a parameter.
    token: { headers: { authorization: `Bearer ${SECRET}` }, query: [['api_key', SECRET]] },
    login: { headers: { authorization: `Basic ${basic}` } },
    open: { query: [], headers: { 'x-version': '2024-01-01', 'x-extra-token': SECRET } },
  }
  let shown = ''
  for (const [name, sent] of Object.entries(expected)) {
    shown += (await client.call(`shop_${name}`)).text
    expect(upstream.requests.at(-1)).toMatchObject(sent)
  }
  expect(Object.keys(upstream.requests.at(-1).headers)).not.toEqual(
    expect.arrayContaining([expect.stringMatching(/authorization|cookie|x-key/)]),
  )
  expect(shown).toContain('2024-01-01')

  await server.stop()
  const stored = readdirSync(box.data).map((file) => readFileSync(join(box.data, file), 'latin1'))
  const everything = [
    shown,
    server.output.stderr,
    await box.ok(['secret', 'list', '--json']),
    await box.ok(['sources', '--json']),
    ...stored,
  ].join()
  expect(everything).not.toContain('s3cr3t')
  expect(everything).not.toContain(basic)
  expect(statSync(join(box.data, 'master.key')).mode & 0o777).toBe(0o600)
})

test('a call with no credential is sent, and its refusal names the command', async () => {
  const upstream = await standIn((_, response) => sendJson(response, { error: 'who?' }, 401))
  const box = await gatewayFor(secured(upstream.url))
  expect(await box.run(['call', 'shop_token'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/HTTP 401.*toolprism secret set shop.*who\?/s),
  })
})

test('a secret follows neither a redirect nor a changed document to another origin', async () => {
  const other = await standIn((_, response) => sendJson(response, {}, 401))
  const upstream = await standIn(({ url }, response) =>
    response.writeHead(307, { location: other.url + url }).end(),
  )
  const box = await gatewayFor(secured(upstream.url))
  for (const scheme of ['header', 'query']) await box.set(scheme, SECRET)
  for (const tool of ['shop_header', 'shop_query']) await box.run(['call', tool])

  expect(await box.ok(['import', box.write('shop.json', secured(other.url))])).toContain(
    'toolprism secret confirm shop',
  )
  expect((await box.run(['call', 'shop_header'])).stderr).toContain('withheld')
  expect(other.requests).toHaveLength(3)
  expect(JSON.stringify(other.requests)).not.toContain('s3cr3t')

  await box.ok(['secret', 'confirm', 'shop'])
  await box.run(['call', 'shop_header'])
  expect(other.requests.at(-1).headers['x-key']).toBe(SECRET)
})

test('a master key from the environment writes no file, and another one is refused clearly', async () => {
  const upstream = await standIn()
  const box = await gatewayFor(secured(upstream.url))
  const env = { TOOLPRISM_MASTER_KEY: 'a long enough master key' }
  await box.ok(['secret', 'set', 'shop', '--scheme', 'token'], { input: SECRET, env })
  await box.ok(['call', 'shop_token'], { env })
  expect(readdirSync(box.data)).not.toContain('master.key')
  expect(
    (await box.run(['call', 'shop_token'], { env: { TOOLPRISM_MASTER_KEY: 'a different master key' } }))
      .stderr,
  ).toContain('master key')
  expect(upstream.requests).toHaveLength(1)
})

test('a credential replaces a parameter of its name, also after the next import', async () => {
  const upstream = await standIn()
  const parameters = [
    { ...inQuery('key'), required: true },
    inQuery('q'),
    { ...inQuery('sid'), in: 'cookie' },
  ]
  const box = await gatewayFor(
    api({ 'GET /find': { operationId: 'find', parameters } }, { servers: [{ url: upstream.url }] }),
  )
  await box.set('query:key', 'key-123')
  await box.set('cookie:sid', 'sid-123')
  await box.ok(['call', 'shop_find', '{"key":"guess","q":"fig","sid":"guess"}'])
  await box.ok(['import', 'shop.json'])
  expect(Object.keys((await box.json(['show', 'shop_find'])).inputSchema.properties)).toEqual(['q'])
  await box.ok(['call', 'shop_find', '{"q":"fig"}'])
  const sent = { url: '/find?q=fig&key=key-123', headers: { cookie: 'sid=sid-123' } }
  expect(upstream.requests).toMatchObject([sent, sent])
})

describe('OAuth 2', () => {
  async function oauthGateway(grant, expiresIn) {
    const grants = []
    const state = { valid: '' }
    const upstream = await standIn(({ path, body, headers }, response) => {
      if (path !== '/token')
        return sendJson(
          response,
          { saw: headers.authorization },
          headers.authorization === `Bearer ${state.valid}` ? 200 : 401,
        )
      grants.push({
        ...Object.fromEntries(new URLSearchParams(String(body))),
        authorization: headers.authorization,
      })
      state.valid = `access-${grants.length}`
      setTimeout(
        () =>
          sendJson(response, {
            access_token: state.valid,
            refresh_token: `refresh-${grants.length}`,
            expires_in: expiresIn,
          }),
        50,
      )
    })
    const box = await gatewayFor(
      secured(upstream.url, {
        oauth: { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } },
      }),
    )
    await box.set('oauth', JSON.stringify({ client_id: 'app', client_secret: 'hunter22', ...grant }))
    return { box, grants, state }
  }

  test('one token serves many calls at once, and is renewed when the API refuses it', async () => {
    const { box, grants, state } = await oauthGateway({ scope: 'read' }, 3600)
    const client = (await box.serve()).mcp()
    const many = async () =>
      new Set(
        await Promise.all(Array.from({ length: 20 }, async () => (await client.call('shop_oauth')).text)),
      )
    expect(await many()).toEqual(new Set(['{"saw":"Bearer [redacted]"}']))
    await box.ok(['call', 'shop_oauth'])
    expect(grants).toEqual([
      { grant_type: 'client_credentials', scope: 'read', authorization: `Basic ${btoa('app:hunter22')}` },
    ])

    state.valid = 'revoked'
    expect((await many()).size).toBe(1)
    expect(grants).toHaveLength(2)
  })

  test('a write that met a revoked token is not sent again, but can be repeated at once', async () => {
    const { box, state } = await oauthGateway({}, 3600)
    await box.ok(['call', 'shop_order'])
    state.valid = 'revoked'
    expect((await box.run(['call', 'shop_order'])).stderr).toMatch(
      /HTTP 401.*has been renewed, so try once more/,
    )
    await box.ok(['call', 'shop_order'])
  })

  test('a rotated refresh token is saved for the next process', async () => {
    const { box, grants } = await oauthGateway({ refresh_token: 'refresh-0' }, 0)
    for (let run = 0; run < 3; run++) await box.ok(['call', 'shop_oauth'])
    expect(grants.map((grant) => grant.refresh_token)).toEqual(['refresh-0', 'refresh-1', 'refresh-2'])
  })
})
