// Installs the package outside the checkout, as a user would, and uses it.
// With no argument it tries the tarball. `npm run test:package -- git` tries the last commit through a git URL.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

const folder = mkdtempSync(join(tmpdir(), 'toolprism-package-'))
const npm = (args, cwd) =>
  execFileSync(process.execPath, [process.env.npm_execpath, ...args], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  })
const children = []

async function started(program, args, env = {}) {
  const child = spawn(program, args, {
    cwd: folder,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  children.push(child)
  const [output] = await Promise.race([
    once(child.stdout, 'data'),
    once(child, 'exit').then(() => assert.fail(`${program} ended`)),
  ])
  const keysFile = /\S+first-keys\.env/.exec(output)?.[0]
  return {
    url: /http:\S+/.exec(output)[0],
    key: keysFile && /tp_\S{43}/.exec(readFileSync(keysFile, 'utf8'))[0],
  }
}

try {
  const tarball = () =>
    join(folder, npm(['pack', '--silent', '--pack-destination', folder], '.').trim().split('\n').at(-1))
  const spec = process.argv[2] === 'git' ? `git+${pathToFileURL('.')}` : tarball()
  npm(['install', '--global', '--prefix', folder, '--allow-git=all', '--loglevel=error', spec], folder)

  const toolprism = join(folder, 'bin', 'toolprism')
  const data = ['--data', join(folder, 'data')]
  const gateway = await started(toolprism, ['serve', '--port', '0', '--log-level', 'error', ...data])
  const headers = { authorization: `Bearer ${gateway.key}` }
  const { families } = await (await fetch(`${gateway.url}/mcp/family/`, { headers })).json()
  assert(
    families.some(({ name }) => name === 'web'),
    'the starter catalog is served',
  )
  assert.match(await (await fetch(gateway.url)).text(), /<html/, 'the console is served')

  const example = join(folder, 'lib/node_modules/toolprism/examples/notes/server.js')
  const notes = await started(process.execPath, [example], { PORT: '0' })
  const body = JSON.stringify({ url: `${notes.url}/openapi.yaml` })
  const imported = await (await fetch(`${gateway.url}/api/sources`, { method: 'POST', headers, body })).json()
  assert.equal(imported.added, 5)
  const note = execFileSync(toolprism, ['call', 'notes_create', '{"title":"Packed"}', ...data], {
    encoding: 'utf8',
  })
  assert.equal(JSON.parse(note).title, 'Packed')
  console.log(`The package works from ${spec}.`)
} finally {
  await Promise.all(children.map((child) => child.kill() && once(child, 'exit')))
  rmSync(folder, { recursive: true, force: true })
}
