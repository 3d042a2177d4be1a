// Measures the built gateway on loopback. docs/benchmarks.md has the method.
import { mkdtempSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { LOADS, measureNeighbours } from './noisy/neighbours.js'
import { comparePeers } from './peers.js'
import { compareProxies } from './proxies.js'
import { measurePublishing } from './publishing.js'
import { compareReplicas } from './replicas.js'
import { measureRules } from './rules.js'
import { compareSizes } from './scale.js'
import { soak } from './soak.js'
import { startStandIn } from './stand-in.js'
import { measureStarts } from './start.js'

const PARTS = {
  peers: comparePeers,
  proxies: compareProxies,
  scale: compareSizes,
  start: measureStarts,
  publishing: measurePublishing,
  rules: measureRules,
  replicas: compareReplicas,
  soak,
  noisy: measureNeighbours,
}
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '7' },
    seconds: { type: 'string', default: '2' },
    requests: { type: 'string', default: '200000' },
    'skip-directory': { type: 'boolean' },
    load: { type: 'string' },
  },
})
const loads = values.load?.split(',') ?? Object.keys(LOADS)
const areAllIn = (table, names) => names.every((name) => Object.hasOwn(table, name))
if (!areAllIn(PARTS, positionals) || !areAllIn(LOADS, loads)) {
  const options = '[--rounds 7] [--seconds 2] [--requests 200000] [--skip-directory] [--load NAME,NAME]'
  console.error(`Usage: npm run bench -- [${Object.keys(PARTS).join(' ')}] ${options}`)
  console.error(`The loads of noisy: ${Object.keys(LOADS).join(', ')}`)
  process.exit(2)
}

const run = {
  folder: mkdtempSync(join(tmpdir(), 'toolprism-bench-')),
  upstream: await startStandIn(),
  rounds: Number(values.rounds),
  roundMs: 1000 * Number(values.seconds),
  requests: Number(values.requests),
  loads,
  collections: values['skip-directory'] ? ['large'] : ['large', 'directory'],
}
process.on('exit', () => rmSync(run.folder, { recursive: true, force: true }))
process.on('SIGINT', () => process.exit(130))

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`)
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[name](run)
