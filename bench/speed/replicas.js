// Calls on one replica and on two, what each part of the setup costs, and what that means for ten.
import { randomBytes } from 'node:crypto'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import pg from 'pg'
import { toolprism } from '../command.js'
import { installed } from '../packages.js'
import { importCatalog } from './catalogs.js'
import { Client } from './client.js'
import { startDatabase } from './database.js'
import { figure, table } from './report.js'
import { during, inRounds, load, WARM_UP_CALLS } from './rounds.js'
import { startOurs } from './servers.js'
import { calling } from './work.js'

const AT_ONCE = 32
const PROJECTED = 10

export async function compareReplicas(run) {
  const document = join(installed('@octokit/openapi@24.0.0'), 'generated/api.github.com.json')
  const [alone, moved] = [await importCatalog(run, [document]), await importCatalog(run, [document])]
  const keys = [moved.key]
  while (keys.length < AT_ONCE)
    keys.push((await toolprism(moved.data, ['key', 'create', `bench-${keys.length}`])).stdout)
  const database = await startDatabase()
  await toolprism(moved.data, ['copy-to-postgres', '--database-url', database.url])
  const env = { TOOLPRISM_DATABASE_URL: database.url, TOOLPRISM_MASTER_KEY: randomBytes(24).toString('hex') }
  const startReplica = () => startOurs({ data: mkdtempSync(join(run.folder, 'replica-')) }, [], env)
  const [onSqlite, first, second] = [await startOurs(alone), await startReplica(), await startReplica()]

  const setups = [
    { name: 'SQLite, one key', servers: [onSqlite], keys: [alone.key] },
    { name: 'One replica, one key', servers: [first], keys: [moved.key] },
    { name: 'Two replicas, one key', servers: [first, second], keys: [moved.key] },
    { name: `One replica, ${AT_ONCE} keys`, servers: [first], keys },
    { name: `Two replicas, ${AT_ONCE} keys`, servers: [first, second], keys },
  ].map((setup) => runnerOf(setup, alone.called.name, database))
  const results = await inRounds(setups, { ...run, atOnce: AT_ONCE })
  await Promise.all(setups.flatMap(({ clients }) => clients.map((client) => client.close())))
  await Promise.all([onSqlite, first, second].map((server) => server.stop()))
  const updatesOfOneRow = await updatesPerSecond(database.url)
  database.stop()
  report(results, updatesOfOneRow)
}

/** Calls go to each server in turn, as from a proxy, and each key reaches every server. */
function runnerOf({ name, servers, keys }, tool, database) {
  const clients = keys.flatMap((key) => servers.map(({ origin }) => new Client({ origin, key })))
  const calls = clients.map((client) => calling(client, tool))
  let turn = 0
  async function usage() {
    const used = await Promise.all(servers.map((server) => server.usage()))
    return { cpuMs: used.reduce((sum, { cpuMs }) => sum + cpuMs, 0) }
  }
  const clientCpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000
  const others = { databaseMs: database.cpuMs, clientMs: clientCpuMs }
  const work = () => calls[turn++ % calls.length]()
  return { name, clients, server: { usage }, others, work, warmUpRequests: WARM_UP_CALLS }
}

/** A key's rate limit is one row, which stays locked until the commit. This is how often one row can change. */
async function updatesPerSecond(url) {
  const seconds = 3
  const pool = new pg.Pool({ connectionString: url, max: PROJECTED })
  await pool.query('create table bench_counter as select 0 as count')
  const update = () => pool.query('update bench_counter set count = count + 1')
  const { length } = await load(update, PROJECTED, during(1000 * seconds))
  await pool.end()
  return length / seconds
}

function report(results, updatesOfOneRow) {
  table(
    `Replicas: a call with a 15 KB reply, ${AT_ONCE} at once in all`,
    ['', 'Calls a second', 'Gateway CPU, ms', 'PostgreSQL CPU, ms', 'Client and API CPU, ms', 'Cores in use'],
    results.map(({ name, perSecond, cpuMs, databaseMs, clientMs }) => [
      name,
      perSecond,
      cpuMs,
      databaseMs,
      clientMs,
      (perSecond * (cpuMs + databaseMs + clientMs)) / 1000,
    ]),
  )
  const [, oneReplica, twoReplicas, oneWithKeys, twoWithKeys] = results
  const projections = [
    projection(oneReplica, twoReplicas, updatesOfOneRow),
    projection(oneWithKeys, twoWithKeys),
  ]
  table(
    `Two replicas against one, and a projection for ${PROJECTED} with a core each`,
    ['', 'Against one', `Calls a second on ${PROJECTED}`, 'Cores for PostgreSQL'],
    projections,
  )
  console.log(`One row of this PostgreSQL can be updated ${figure(updatesOfOneRow)} times a second.`)
}

/** Each replica has a core for itself. All calls of one key update one row, which may be the lower limit. */
function projection(one, two, rowLimit = Number.POSITIVE_INFINITY) {
  const perSecond = Math.min((PROJECTED * 1000) / two.cpuMs, rowLimit)
  return [two.name, two.perSecond / one.perSecond, perSecond, (perSecond * two.databaseMs) / 1000]
}
