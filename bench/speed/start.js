// How long commands and servers take to start, each in turns with its floor.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { COLLECTIONS } from '../collections.js'
import { CLI, toolprism } from '../command.js'
import { Client } from './client.js'
import { table, target } from './report.js'
import { median } from './rounds.js'
import { PLAIN_ENV as env } from './servers.js'

/** A command takes so little time that it can be run several times for each round. */
const RUNS_PER_ROUND = 5
const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'))

export async function measureStarts({ folder, upstream, rounds }) {
  const catalog = await appliedCatalog(folder, upstream)
  await compareCommands(catalog, rounds * RUNS_PER_ROUND)
  await compareServers(catalog, rounds)
}

/** The standard catalog, from a catalog file with one source for each document. */
async function appliedCatalog(folder, upstream) {
  const { files, operations } = COLLECTIONS.standard
  const data = mkdtempSync(join(folder, 'data-'))
  const names = readFileSync(new URL('../catalogs/standard.tsv', import.meta.url), 'utf8').match(
    /^[^\t\n]+/gm,
  )
  const entries = files().map(
    (file, index) => `  ${names[index]}:\n    file: ${JSON.stringify(file)}\n    baseUrl: ${upstream}\n`,
  )
  const config = join(data, 'toolprism.yaml')
  writeFileSync(config, `sources:\n${entries.join('')}`)
  const { added } = JSON.parse((await toolprism(data, ['apply', config, '--json'])).stdout)
  assert.equal(added, operations)
  const key = (await toolprism(data, ['key', 'create', 'bench'])).stdout
  return { data, config, key, documents: entries.length, tools: operations }
}

async function compareCommands({ data, tools }, runs) {
  const ours = (...args) => [CLI, ...args, '--data', data]
  const commands = [
    { label: 'node -e 0', args: ['-e', '0'], output: /^$/ },
    { label: '--version', args: [CLI, '--version'], output: new RegExp(`^${version}\n$`), most: 1.5 },
    { label: 'key list', args: ours('key', 'list'), output: /^bench +active/m, most: 3 },
    {
      label: 'search',
      args: ours('search', 'github create an issue'),
      output: /^github_issues_create /,
      most: 8,
    },
    { label: 'sources', args: ours('sources'), output: /^github /m },
    { label: '--help', args: [CLI, '--help'], output: /^ +copy-to-postgres /m },
  ]
  const times = await inTurns(commands, runs, ({ args, output }) => {
    const startedAt = performance.now()
    const printed = execFileSync(process.execPath, args, { env, encoding: 'utf8', stdio: 'pipe' })
    const ms = performance.now() - startedAt
    assert.match(printed, output)
    return ms
  })
  report(`Commands, at ${tools.toLocaleString('en')} tools`, commands, times)
}

async function compareServers(catalog, rounds) {
  const starts = [
    { label: 'serve', flags: [] },
    { label: 'serve --config', flags: ['--config', catalog.config], most: 1.5 },
  ]
  const times = await inTurns(starts, rounds, ({ flags }) => timeServer(catalog, flags))
  report(`Start until listening, with ${catalog.documents} unchanged documents`, starts, times)
}

/** Until it prints its address. What it serves then is checked afterwards. */
async function timeServer({ data, key, tools }, flags) {
  const startedAt = performance.now()
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--data', data, ...flags], { env })
  const log = text(child.stderr)
  const exited = once(child, 'exit')
  let ms
  try {
    const [welcome] = await Promise.race([once(child.stdout, 'data'), exited.then(async () => [await log])])
    ms = performance.now() - startedAt
    assert(String(welcome).includes(`serving ${tools.toLocaleString('en')} tools`), String(welcome))
    const client = new Client({ origin: /http:\S+/.exec(welcome)[0], key })
    assert.equal((await client.request('tools/list')).tools.length, 1000)
    await client.close()
  } finally {
    child.kill('SIGTERM')
    await exited
  }
  const applied = /"revision":1,"added":0,"changed":0,"removed":0,"msg":"catalog file applied"/
  assert.equal(applied.test(await log), flags.length > 0)
  return ms
}

/** The median of each. A first turn, which fills the system's file cache, is not counted. */
async function inTurns(candidates, turns, measure) {
  const times = new Map(candidates.map((candidate) => [candidate, []]))
  for (let turn = 0; turn <= turns; turn++) {
    for (const candidate of turn % 2 === 0 ? candidates : candidates.toReversed())
      times.get(candidate).push(await measure(candidate))
  }
  return [...times.values()].map((all) => median(all.slice(1)))
}

/** The first candidate is the floor. */
function report(title, candidates, times) {
  const floor = candidates[0].label
  const rows = candidates.map(({ label }, index) => [`\`${label}\``, times[index], times[index] / times[0]])
  table(title, ['', 'ms', `Times \`${floor}\``], rows)
  for (const [index, { label, most }] of candidates.entries())
    if (most) target(`${label} against ${floor}`, times[index] / times[0], { most })
}
