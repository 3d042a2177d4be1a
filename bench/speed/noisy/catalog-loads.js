// Loads whose cost grows with the catalog: streams, scopes, saved views, searches and revisions.
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { toolprism } from '../../command.js'
import { keepSending } from './noisy-caller.js'
import { openapi, operation, times } from './site.js'

const FAMILIES = times(100, (n) => `f${n}`)
const VERBS = ['get', 'list', 'find', 'read', 'count']
const NOUNS = ['order', 'user', 'invoice', 'file', 'message', 'event', 'ticket', 'product', 'report', 'team']
const REVISIONS = 200

/** Fills the site's folder with generated sources. Each size is imported once. */
async function generateCatalog(site, run, sources, toolsEach) {
  const [documents, data] = ['documents', 'data'].map((name) => join(run.folder, `${name}-${sources}`))
  if (!existsSync(data)) {
    for (const folder of [documents, data]) mkdirSync(folder)
    const path = (n) => [
      `/r${n}`,
      { get: operation(`${VERBS[n % 5]}_${NOUNS[Math.floor(n / 5) % 10]}_${n}`) },
    ]
    const document = JSON.stringify(openapi(Object.fromEntries(times(toolsEach, path))))
    times(sources, (n) => writeFileSync(join(documents, `f${n}.json`), document))
    await toolprism(data, ['import', documents, '--base-url', run.upstream])
  }
  cpSync(data, site.data, { recursive: true })
}

const fiftyThousandTools = (site, run) => generateCatalog(site, run, 100, 500)

/** 98 of the 100 families, and another 98 for each number. */
const scopeNumber = (n) => FAMILIES.filter((_, f) => f !== n % 50 && f !== 50 + (Math.floor(n / 50) % 50))

/** 500 streams, each with a scope of its own, which idle and then see a tool change. */
async function streamScopes(site, run) {
  await fiftyThousandTools(site, run)
  const [caller, admin] = [await site.caller(), await site.caller('owner', '--admin')]
  await caller.startSession()
  return async (signal) => {
    const opened = Promise.all(times(500, (n) => caller.openStream(`/mcp?family=${scopeNumber(n)}`)))
    await Promise.all([opened, sleep(4000, undefined, { signal })])
    await admin.send('PATCH', '/api/tools/f0_get_order_0', '{"description":"Another description"}')
  }
}

/** Every request has a scope that was never seen. */
async function newScopes(site, run) {
  await fiftyThousandTools(site, run)
  const caller = await site.caller()
  const requests = [
    (family) => caller.rpc('tools/list', {}, `/mcp?family=${family}`),
    (family) => caller.rpc('tools/list', {}, `/mcp/agent?family=${family}`),
    (family) => caller.call('search_tools', { query: 'get order', family }),
    (family) => caller.send('GET', `/mcp/family?family=${family}`),
    (family) => caller.send('GET', `/console/api/view?view=/mcp/family/${family}`),
  ]
  return (signal) => keepSending(signal, 32, (n) => requests[n % requests.length](scopeNumber(n).join()))
}

/** 250 saved views of nearly every tool, which a read-only key visits while one of them changes. */
async function savedViews(site, run) {
  await fiftyThousandTools(site, run)
  const views = Object.fromEntries(times(250, (n) => [`v${n}`, { exclude: [`f${n % 100}_*_${n}`] }]))
  await site.command('apply', site.save('views.json', { views }))
  const [caller, admin] = [await site.caller('noisy', '--read-only'), await site.caller('owner', '--admin')]
  const requests = [
    (n) => caller.rpc('ping', {}, `/mcp/view/v${n % 250}`),
    (n) => caller.rpc('tools/list', {}, `/mcp/view/v${n % 250}?mode=agent`),
    (n) => caller.rpc('ping', {}, `/mcp/view/missing${n}`),
    () => caller.send('GET', '/console/api/choices'),
    () => caller.send('GET', '/console/api/sources/f1'),
  ]
  return async (signal) => {
    void keepSending(signal, 8, (n) => requests[n % requests.length](n))
    await sleep(4000, undefined, { signal })
    await admin.send('PUT', '/api/views/v0', '{"families":["f1"]}')
    await admin.send('GET', '/api/views')
  }
}

/** A view with the longest lists of patterns, which is matched again after each change of the catalog. */
function longPatterns(site, run) {
  const include = times(500, (n) => `f${n % 100}_${VERBS[Math.floor(n / 100)]}_*`)
  return changeBeside({ include, exclude: times(500, (n) => `*_${NOUNS[n % 10]}_${n}`) }, site, run)
}

/** Patterns without three plain characters in a row, so that each must be tried on every tool. */
function vaguePatterns(site, run) {
  return changeBeside({ exclude: times(100, (n) => `*e*${n}*z*`) }, site, run)
}

async function changeBeside(long, site, run) {
  await fiftyThousandTools(site, run)
  await site.command('apply', site.save('views.json', { views: { long } }))
  const [caller, admin] = [await site.caller(), await site.caller('owner', '--admin')]
  const change = (n) => admin.send('PUT', '/api/views/other', JSON.stringify({ families: [`f${n}`] }))
  return (signal) =>
    Promise.all([
      keepSending(signal, 8, () => caller.rpc('tools/list', {}, '/mcp/view/long?mode=agent')),
      keepSending(signal, 1, (n) => Promise.all([change(n), sleep(3000)])),
    ])
}

/** Long and misspelt queries, and names that are near every tool's. */
async function oddSearches(site, run) {
  await fiftyThousandTools(site, run)
  const caller = await site.caller()
  const words = [...VERBS, ...NOUNS, ...FAMILIES]
  const queryOf = (word) => times(400, word).join(' ').slice(0, 2000)
  const requests = [
    () => caller.call('search_tools', { query: queryOf((at) => words[at % words.length]), offset: 200 }),
    (n) =>
      caller.call('search_tools', { query: queryOf((at) => `${NOUNS[at % 10]}${(n + at).toString(36)}`) }),
    (n) => caller.call('search_tools', { query: 'get', family: times(300, (at) => `f${at + n}`).join() }),
    (n) => caller.call(`f1_list_invoices_${n}`),
    (n) => caller.send('GET', `/console/api/tools/f1_list_invoices_${n}`),
  ]
  return (signal) => keepSending(signal, 32, (n) => requests[n % requests.length](n))
}

/** With 5,000 sources and 200 revisions, one view changes. */
async function viewChange(site, run) {
  await generateCatalog(site, run, 5000, 2)
  await site.serve('--history', String(REVISIONS))
  const admin = await site.caller('owner', '--admin')
  const change = (n) => admin.send('PUT', '/api/views/one', JSON.stringify({ families: [`f${n}`] }))
  for (let n = 0; n < REVISIONS; n++) await change(n)
  return () => sleep(2000).then(() => change(REVISIONS))
}

export const CATALOG_LOADS = {
  'stream-scopes': streamScopes,
  'new-scopes': newScopes,
  'saved-views': savedViews,
  'long-patterns': longPatterns,
  'vague-patterns': vaguePatterns,
  'odd-searches': oddSearches,
  'view-change': viewChange,
}
