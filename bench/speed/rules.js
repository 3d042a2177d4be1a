// What rules add to a call, and to a caller's first request on a large catalog.
import assert from 'node:assert/strict'
import { COLLECTIONS } from '../collections.js'
import { toolprism } from '../command.js'
import { applyRules, importCatalog } from './catalogs.js'
import { Client } from './client.js'
import { table, target } from './report.js'
import { during, inRounds, load, WARM_UP_CALLS } from './rounds.js'
import { startOurs } from './servers.js'
import { calling } from './work.js'

const RULES = 1000
const EFFECTS = ['deny', 'ask', 'allow']

/** The two that end each list: the measured call is allowed by the second-to-last rule. */
const lastRules = (who, tools) => [
  { who, tools, when: { owner: 'octo', repo: 'repo-*' }, effect: 'allow' },
  { who, tools, effect: 'deny' },
]
const before = (last, ruleAt) => [
  ...Array.from({ length: RULES - last.length }, (_, n) => ruleAt(n)),
  ...last,
]

const LISTS = {
  '250 callers, four rules each': ({ source }) =>
    before(lastRules(['bench'], [source]), (n) => {
      const team = Math.floor(n / 4)
      const who = [`team-${team}`, `group:team-${team}`]
      return [
        { who, tools: ['DELETE *'], effect: 'deny' },
        { who, tools: [`${source}/pulls`], when: { base: 'main' }, effect: 'ask' },
        { who, tools: [source], when: { owner: `org-${team}`, repo: 'docs-*' }, effect: 'allow' },
        { who, tools: [source], effect: 'deny' },
      ][n % 4]
    }),
  'One caller, many tools': ({ source }, others) =>
    before(lastRules(['bench'], [source]), (n) => ({
      who: ['bench'],
      tools: [others[n % others.length]],
      effect: EFFECTS[n % 3],
    })),
  'One caller, one tool': ({ name }) =>
    before(lastRules(['bench'], [name]), (n) => ({
      who: ['bench'],
      tools: [name],
      when: {
        owner: ['octo', `org-${n}`],
        repo: [`app-${n}`, `repo-x${n}-*`, `*-v${n}`, `*secret${n}*`][n % 4],
      },
      effect: EFFECTS[n % 3],
    })),
}

export async function measureRules(run) {
  await measureCalls(run)
  await measureFirstRequests(run)
}

async function measureCalls(run) {
  const github = COLLECTIONS.standard.files().filter((file) => file.includes('api.github.com'))
  const runners = []
  for (const [label, rulesFor] of [['No rules'], ['No rules, a second server'], ...Object.entries(LISTS)]) {
    const catalog = await importCatalog(run, github)
    const names = JSON.parse((await toolprism(catalog.data, ['tools', '--json'])).stdout).map(
      ({ name }) => name,
    )
    const others = names.filter((name) => name !== catalog.called.name)
    if (rulesFor) await applyRules(catalog, rulesFor(catalog.called, others))
    const server = await startOurs(catalog)
    const client = new Client(server)
    const work = calling(client, catalog.called.name)
    if (rulesFor) await assert.rejects(work('stranger'), new RegExp(`denied by rule ${RULES}`))
    runners.push({ label, server, client, work, warmUpRequests: WARM_UP_CALLS })
  }
  const results = await inRounds(runners, { ...run, atOnce: 32 })
  await Promise.all(runners.map(({ client, server }) => client.close().then(server.stop)))
  const plain = (results[0].cpuMs + results[1].cpuMs) / 2
  const rows = results.map(({ label, cpuMs }) => [label, cpuMs, cpuMs / plain])
  table(`A call with ${RULES} rules`, ['Rules', 'CPU, ms', 'Against none'], rows)
  for (const [label, , ratio] of rows.slice(2)) target(label, ratio, { most: 1.1 })
}

/** The rules name every tool, so each has to be looked at. Another caller keeps calling meanwhile. */
async function measureFirstRequests(run) {
  const catalog = await importCatalog(run, COLLECTIONS.large.files())
  const keys = []
  for (const name of ['first', 'second'])
    keys.push((await toolprism(catalog.data, ['key', 'create', name])).stdout)
  const rules = before(lastRules(['first', 'second']), (n) => ({
    who: [n % 2 === 0 ? 'first' : 'second'],
    tools: [`*_word${n}_*`, ['DELETE *', 'PUT *'][n % 2]],
    effect: 'deny',
  }))
  await applyRules(catalog, rules)
  const server = await startOurs(catalog)
  await server.logged(/search index ready/)
  const neighbour = new Client(server)
  const call = calling(neighbour, catalog.called.name)
  await load(call, 1, during(1000))

  async function firstRequest(label, key) {
    const client = new Client({ ...server, key })
    const [usage, startedAt] = [await server.usage(), performance.now()]
    let ms
    const listed = client.request('tools/list', {}, { path: '/mcp/agent' }).finally(() => {
      ms = performance.now() - startedAt
    })
    const [calls] = await Promise.all([load(call, 1, () => ms === undefined), listed])
    const cpuMs = (await server.usage()).cpuMs - usage.cpuMs
    await client.close()
    return [label, ms, cpuMs, Math.max(...calls.map((sample) => sample.ms))]
  }
  const rows = [await firstRequest('After the start', keys[0]), await firstRequest('Another caller', keys[1])]
  await applyRules(catalog, rules.slice(1))
  await server.logged(/catalog changed/)
  rows.push(await firstRequest('After a rule changed', keys[0]))
  await neighbour.close().then(server.stop)
  const header = ['First request', 'Time, ms', 'CPU with the other calls, ms', 'Slowest other call, ms']
  table(`${RULES} rules over ${catalog.tools} tools`, header, rows)
}
