import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { SETTINGS } from '../../src/config/settings.ts'
import { REAL_CLIENTS } from '../clients/real-clients.js'
import { scriptedModel } from '../clients/scripted-model.js'
import { privateCa } from '../harness/certificates.ts'
import { atEnd, ROOT } from '../harness/sandbox.ts'
import { createCluster, startCluster, stopCluster } from '../postgres/cluster.js'
import { connectAgent } from '../real/agent.js'
import { started } from '../real/gateway.ts'
import { freePort } from '../real/processes.js'
import { startGitea } from '../real/servers.js'
import { blocksOf, follow, patternOf } from './follow-guide.ts'

const NOT_IN_A_CLONE = new Set(['.git', '.cache', '.turbo', 'dist', 'node_modules'])

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'toolprism-guide-'))
  atEnd(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

// The guides share one clone and one folder of global npm packages, since an installation takes minutes.
const clone = newFolder()
const prefix = newFolder()
let gitea

beforeAll(async () => {
  cpSync(ROOT, clone, { recursive: true, filter: (path) => !NOT_IN_A_CLONE.has(basename(path)) })
  gitea = await started(startGitea)
})

/** A reader with an empty home folder. The gateway gets a free port, since a developer may be using 8787. */
async function newReader() {
  const [scratch, port] = [newFolder(), String(await freePort())]
  // Of npm's variables, only those stay that lead to its configuration and its cache.
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      /^npm_config_(userconfig|globalconfig|cache)$/.test(name) || !/^(npm_|TOOLPRISM_|NODE_ENV)/.test(name),
  )
  const programs = process.env.PATH.split(':').filter((folder) => !folder.includes('node_modules'))
  const env = {
    ...Object.fromEntries(inherited),
    HOME: scratch,
    PATH: [join(prefix, 'bin'), ...programs, '/usr/sbin'].join(':'),
    npm_config_prefix: prefix,
    TOOLPRISM_PORT: port,
  }
  // Only the true default port is replaced, so a page that names another port fails.
  const values = {
    [SETTINGS.port.fallback]: port,
    'https://gitea.example.com': gitea.url,
    YOUR_USER_NAME: 'ada',
  }
  return { cwd: clone, env, scratch, values, url: `http://127.0.0.1:${port}` }
}

/** Puts the real Claude Code on the PATH. Its model is a script, and its proxy for all else is a closed port. */
async function installClaudeCode(goal) {
  const client = REAL_CLIENTS.find(({ id }) => id === 'claude-code')
  const model = await scriptedModel(goal, newFolder())
  onTestFinished(model.stop)
  const proxy = `http://127.0.0.1:${await freePort()}`
  const settings = Object.entries({ ...client.env(model.url), HTTPS_PROXY: proxy, NO_PROXY: '127.0.0.1' })
  const variables = settings.map(([name, value]) => `${name}=${value}`).join(' ')
  const kept = 'HOME="$HOME" PATH="$PATH" TOOLPRISM_KEY="$TOOLPRISM_KEY"'
  const launcher = `#!/bin/sh\nexec env -i ${kept} ${variables} '${process.env.TOOLPRISM_TEST_CLAUDE}' "$@"\n`
  mkdirSync(join(prefix, 'bin'), { recursive: true })
  writeFileSync(join(prefix, 'bin/claude'), launcher, { mode: 0o755 })
  return model
}

test('the README works word for word, and its exchange is real', async () => {
  const reader = await newReader()
  const notesPort = String(await freePort())
  const [exchange, ...steps] = blocksOf('README.md', { ...reader.values, 8788: notesPort })
  const run = await follow(steps, { ...reader, env: { ...reader.env, PORT: notesPort } })
  expect(await run('toolprism call notes_list')).toContain('Hello')

  await gitea.api('POST', '/orgs', { username: 'acme' })
  await gitea.api('POST', '/orgs/acme/repos', { name: 'website' })
  await run(`toolprism import ${gitea.url} --name gitea; echo ${gitea.token} | toolprism secret set gitea`)
  const agent = await connectAgent(
    `${reader.url}/mcp/agent`,
    await run('sleep 2; toolprism key create agent'),
  )
  onTestFinished(agent.close)
  const turns = [...exchange.text.matchAll(/^(\w+) ([^→]+)→ (.+)/gm)]
  expect(turns.map(([, tool]) => tool)).toEqual(['search_tools', 'call_tool'])
  for (const [, tool, given, shown] of turns)
    expect((await agent.ask(tool, JSON.parse(given))).text).toMatch(patternOf(shown))
  expect((await gitea.api('GET', '/repos/acme/website/issues/1')).title).toBe('Fix the footer')
})

test('the quick start ends with an answer from Gitea in Claude Code', async () => {
  const reader = await newReader()
  const goal = { query: 'gitea get the authenticated user', tool: 'gitea_user_get_current' }
  const model = await installClaudeCode({ ...goal, server: 'toolprism-agent', answer: 'ada@example.com' })
  const typed = { 'toolprism secret set': gitea.token }
  await follow(blocksOf('docs/quickstart.md', reader.values), { ...reader, typed })

  expect(model.requests.at(-1).results.at(-1)).toContain('ada@example.com')
  for (const { body } of model.requests) expect(body.toString()).not.toContain(gitea.token)
})

test('the team guide ends with a gateway on PostgreSQL behind HTTPS', async () => {
  const reader = await newReader()
  const [cwd, cluster, httpsPort] = [newFolder(), newFolder(), await freePort()]
  const ca = privateCa('team')
  const { cert, key } = ca.sign('gateway')
  writeFileSync(join(cwd, 'certificate.pem'), cert + key)
  const databaseUrl = createCluster(cluster, await freePort())
  startCluster(cluster)
  atEnd(() => stopCluster(cluster, 'immediate'))
  // What the guide's readers already have.
  for (const command of ['node scripts/ready.js', 'npm link'])
    execFileSync('npm', ['exec', '--call', command], { cwd: clone, env: reader.env, stdio: 'pipe' })

  const blocks = blocksOf('docs/team.md', {
    ...reader.values,
    'tools.example.com': `127.0.0.1:${httpsPort}`,
    'bind :443': `bind 127.0.0.1:${httpsPort}`,
    'postgres://toolprism@db.example.com/toolprism': databaseUrl,
    YOUR_GITEA_TOKEN: gitea.token,
    APPROVAL_ID: `"$(toolprism approvals list | awk 'NR == 2 { print $1 }')"`,
  })
  const env = { ...reader.env, CURL_CA_BUNDLE: ca.file, NO_PROXY: '127.0.0.1' }
  const run = await follow(blocks, { ...reader, cwd, env, typed: { 'toolprism secret set': gitea.token } })

  await expect(gitea.api('GET', '/repos/ada/approval-test')).rejects.toThrow('404')
  expect(await run('toolprism call gitea_user_get_current --select login')).toBe('"ada"')
})
