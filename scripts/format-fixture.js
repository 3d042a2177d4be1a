// Writes a small database in the newest format, which every later version must open: npm run format-fixture
// It goes in through the gateway, so it holds what a real one would. Never remake that of a released format.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

await import('./ready.js')

const FOLDER = 'apps/gateway/test/formats'
const masterKey = 'the master key of the fixtures'
const format = JSON.parse(readFileSync('migrations/sqlite/meta/_journal.json', 'utf8')).entries.length
const kind = {
  type: 'object',
  required: ['kind'],
  properties: { kind: { $ref: '#/components/schemas/Kind' } },
}
const document = {
  openapi: '3.1.0',
  info: { title: 'Orchard', version: '1' },
  servers: [{ url: 'https://orchard.example' }],
  components: { schemas: { Kind: { type: 'string', enum: ['fig', 'plum'] } } },
  paths: {
    '/trees': {
      get: { operationId: 'listTrees', summary: 'List trees' },
      post: {
        operationId: 'plantTree',
        summary: 'Plant a tree',
        requestBody: { required: true, content: { 'application/json': { schema: kind } } },
      },
    },
  },
}

async function fill(url, admin) {
  const api = async (method, path, body) => {
    const headers = { authorization: `Bearer ${admin}` }
    const response = await fetch(`${url}/api${path}`, { method, headers, body: JSON.stringify(body) })
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`)
    return response.json()
  }
  await api('POST', '/sources', { name: 'orchard', document })
  await api('PATCH', '/tools/orchard_plant_tree', { keywords: ['sapling'] })
  await api('PUT', '/views/reading', { readOnly: true })
  const reader = await api('POST', '/keys', { name: 'reader', view: 'reading', rate: '100/day' })
  const revoked = await api('POST', '/keys', { name: 'leaver' })
  await api('DELETE', '/keys/leaver')
  await api('PUT', '/sources/orchard/secret', { secret: 'shared-token' })
  await api('PUT', '/sources/orchard/secret', { secret: 'own-token', key: 'reader' })
  // It lacks an argument, so it is logged and never sent.
  await api('POST', '/tools/orchard_plant_tree/call', {})
  return { admin, reader: reader.key, revoked: revoked.key }
}

const data = mkdtempSync(join(tmpdir(), 'toolprism-format-'))
const gateway = spawn(
  process.execPath,
  ['dist/cli.js', 'serve', '--port', '0', '--no-starter', '--data', data],
  {
    env: { TOOLPRISM_MASTER_KEY: masterKey, TOOLPRISM_LOG_LEVEL: 'error' },
    stdio: ['ignore', 'pipe', 'inherit'],
  },
)
try {
  const [welcome] = await once(gateway.stdout, 'data')
  const keys = await fill(
    /http:\S+/.exec(welcome)[0],
    /tp_\S{43}/.exec(readFileSync(join(data, 'first-keys.env'), 'utf8'))[0],
  )
  await (gateway.kill() && once(gateway, 'exit'))

  const file = join(FOLDER, `${format}.db`)
  mkdirSync(FOLDER, { recursive: true })
  rmSync(file, { force: true })
  execFileSync(process.execPath, ['dist/cli.js', 'backup', file, '--data', data], { env: {}, stdio: 'pipe' })
  writeFileSync(join(FOLDER, `${format}.json`), `${JSON.stringify({ masterKey, ...keys }, null, 2)}\n`)
  console.log(`Wrote ${file}.`)
} finally {
  gateway.kill()
  rmSync(data, { recursive: true, force: true })
}
