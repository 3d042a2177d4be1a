// How each cost grows with the catalog.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, readFileSync, rmSync } from 'node:fs'
import { COLLECTIONS } from '../collections.js'
import { importCatalog } from './catalogs.js'
import { Client } from './client.js'
import { figure, megabytes, table, target } from './report.js'
import { inRounds, median, WARM_UP_CALLS } from './rounds.js'
import { startAsUser, startOurs } from './servers.js'
import { calling, listing, listingFamilies, pagesOf, QUERIES, search } from './work.js'

/** How many of a catalog's pages are asked for in turn, spread evenly over it. */
const PAGES_SAMPLED = 12

export async function compareSizes(run) {
  const sizes = []
  for (const name of ['standard', ...run.collections]) sizes.push(await imported(run, COLLECTIONS[name]))
  for (let round = 0; round < run.rounds; round++) {
    for (const { catalog, firstSearches, starts } of sizes) {
      firstSearches.push(await timeStart(catalog, (client) => search(client, QUERIES[0])))
      starts.push(await timeStart(catalog, listFirstPage))
    }
  }
  const served = []
  for (const size of sizes) served.push({ ...size, ...(await used(size.catalog)) })
  const measured = (work, atOnce, warmUpRequests) =>
    inRounds(
      served.map((size) => ({ server: size.server, work: size[work], warmUpRequests })),
      { ...run, atOnce },
    )
  const [pages, calls, families] = [
    await measured('page', 1),
    await measured('call', 32, WARM_UP_CALLS),
    await measured('families', 1),
  ]
  await Promise.all(served.map(({ client, server }) => client.close().then(server.stop)))

  report(
    served.map(({ catalog, parseSeconds, starts, firstSearches, rss, page }, index) => ({
      ...catalog,
      importRatio: catalog.seconds / parseSeconds,
      start: median(starts),
      firstSearch: median(firstSearches),
      rss,
      pageBytes: page.bytes,
      page: pages[index].cpuMs,
      call: calls[index].cpuMs,
      family: (1000 * families[index].cpuMs) / families[index].work.count,
    })),
  )
}

async function imported(run, { files, operations }) {
  const before = parseSeconds(files())
  const catalog = await importCatalog(run, files())
  assert.equal(catalog.tools, operations)
  return { catalog, parseSeconds: (before + parseSeconds(files())) / 2, starts: [], firstSearches: [] }
}

/** `JSON.parse` alone, without reading or decoding. */
function parseSeconds(files) {
  let ms = 0
  for (const file of files) {
    const text = readFileSync(file, 'utf8')
    const startedAt = performance.now()
    JSON.parse(text)
    ms += performance.now() - startedAt
  }
  return ms / 1000
}

async function listFirstPage(client) {
  assert.equal((await client.request('tools/list')).tools.length, 1000)
}

/**
 * From the start of a server until it has answered its first request. Each start is on a new copy of the imported
 * folder, so that none gains from what an earlier start has stored.
 */
async function timeStart(catalog, request) {
  const data = `${catalog.data}-copy`
  cpSync(catalog.data, data, { recursive: true })
  // Or else the gateway's first commit would wait until the copy is on the disk.
  execFileSync('sync', ['--file-system', data])
  const server = await startAsUser({ data, key: catalog.key })
  const client = new Client(server)
  await request(client)
  const ms = performance.now() - server.startedAt
  await client.close().then(server.stop)
  rmSync(data, { recursive: true })
  return ms
}

/** A server that has listed everything and searched, its memory then, and the work to measure on it. */
async function used(catalog) {
  const server = await startOurs(catalog)
  const client = new Client(server)
  const cursors = []
  const names = new Set()
  for await (const { cursor, tools } of pagesOf(client)) {
    if (tools.length === 1000) cursors.push(cursor)
    for (const { name } of tools) names.add(name)
  }
  assert.equal(names.size, catalog.tools)
  for (const query of QUERIES) await search(client, query)
  const { rss } = await server.usage()

  const sampled = cursors.filter((_, index) => index % Math.ceil(cursors.length / PAGES_SAMPLED) === 0)
  const pages = await Promise.all(sampled.map((cursor) => listing(client, { cursor })))
  let turn = 0
  const page = Object.assign(() => pages[turn++ % pages.length](), {
    bytes: pages.reduce((sum, { bytes }) => sum + bytes, 0) / pages.length,
  })
  const families = await listingFamilies(client, catalog.tools)
  return { server, client, rss, page, call: calling(client, catalog.called.name), families }
}

function report(sizes) {
  const row = (label, of) => [label, ...sizes.map(of)]
  table(
    'Catalog sizes',
    row('Tools', ({ tools }) => figure(tools)),
    [
      row('A page of 1,000: KB', ({ pageBytes }) => pageBytes / 1000),
      row('A page of 1,000: CPU, ms', ({ page }) => page),
      row('A call: CPU, ms', ({ call }) => call),
      row('The family list: CPU per family, µs', ({ family }) => family),
      row('Import: seconds', ({ seconds }) => seconds),
      row('Import: times a bare JSON.parse', ({ importRatio }) => importRatio),
      row('Import: peak memory, MB', ({ peak }) => megabytes(peak)),
      row('Start until the first list is answered, ms', ({ start }) => start),
      row('Start until the first search is answered, ms', ({ firstSearch }) => firstSearch),
      row('Resident memory after listing and searching, MB', ({ rss }) => megabytes(rss)),
    ],
  )
  const [standard, large] = sizes
  for (const cost of ['page', 'call', 'family'])
    target(`${cost}, 50,000 tools against 4,005`, large[cost] / standard[cost], { most: 1.5 })
  target('import of 50,000 tools against JSON.parse', large.importRatio, { most: 15 })
  target('import of 50,000 tools, peak', megabytes(large.peak), { most: 1000, unit: ' MB' })
  target('start, 50,000 tools against 4,005', large.start / standard.start, { most: 4 })
  target('first search against first list, 50,000 tools', large.firstSearch / large.start, { most: 2 })
  target('memory at 4,005 tools', megabytes(standard.rss), { most: 200, unit: ' MB' })
  target('memory at 50,000 tools', megabytes(large.rss), { most: 600, unit: ' MB' })
}
