// Loads of costly arguments, replies and selects, of readers who do not read, and of a locked database.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { keepSending } from './noisy-caller.js'
import { openapi, operation, times } from './site.js'

const LIST = { '/items': { get: operation('list') } }
const posting = (schema) => {
  const requestBody = { required: true, content: { 'application/json': { schema } } }
  return { '/items': { post: operation('add', { requestBody }) } }
}

/** A short call whose query string would be 5 GB. */
async function argumentBlowup(site) {
  const filter = {
    name: 'filter',
    in: 'query',
    style: 'deepObject',
    explode: true,
    schema: { type: 'object' },
  }
  await site.addShop({ '/items': { get: operation('list', { parameters: [filter] }) } }, {})
  const caller = await site.caller()
  const args = JSON.stringify({ filter: { ['k'.repeat(100_000)]: Array(50_000).fill(0) } })
  return (signal) => keepSending(signal, 2, () => caller.call('shop_list', args))
}

/** Millions of items, some under a oneOf of ten. */
async function wideArguments(site) {
  const oneOf = times(10, (n) => ({
    type: 'object',
    properties: { [`p${n}`]: { type: 'string' } },
    required: n < 9 ? [`p${n}`] : [],
  }))
  const properties = {
    title: { type: 'string' },
    ids: { type: 'array', items: { type: 'integer' } },
    items: { type: 'array', items: { oneOf } },
  }
  await site.addShop(posting({ type: 'object', required: ['title'], properties }), {})
  const caller = await site.caller()
  const calls = [`{"ids":[${Array(4_000_000).fill(0)}]}`, `{"items":[${Array(1_000_000).fill('{}')}]}`]
  return (signal) => keepSending(signal, 1, (n) => caller.call('shop_add', calls[n % 2]))
}

/** Twenty calls of 7.8 MB to an API that does not answer. */
async function queuedArguments(site) {
  await site.addShop(posting({ type: 'object', properties: { data: {} } }), undefined, '--timeout', '60s')
  const caller = await site.caller()
  const args = `{"data":[${Array(2_600_000).fill('{}')}]}`
  return () => Promise.all(times(20, (n) => sleep(n * 300).then(() => caller.call('shop_add', args))))
}

function thirtyMegabytes() {
  const user = (n) => ({ login: `u${n}`, id: n })
  const row = (n) => ({ id: n, title: `Issue ’${n}`, state: 'open', user: user(n), labels: ['a', 'b'] })
  return times(275_000, row)
}

/** 64 calls at once, each with a reply of 30 MB. */
async function bigReplies(site) {
  await site.addShop(LIST, thirtyMegabytes())
  const caller = await site.caller()
  return (signal) => keepSending(signal, 64, () => caller.call('shop_list'))
}

/** The same replies, compressed. */
async function compressedReplies(site) {
  const bytes = gzipSync(JSON.stringify(thirtyMegabytes()))
  const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' }
  const url = await site.listen((_, response) => response.writeHead(200, headers).end(bytes))
  await site.command('import', site.save('shop.json', openapi(LIST)), '--base-url', url)
  const caller = await site.caller()
  return (signal) => keepSending(signal, 64, () => caller.call('shop_list'))
}

/** A short select that doubles an 11-byte reply 22 times, and then copies it 200 times. */
async function selectMemory(site) {
  await site.addShop(LIST, { a: '€' })
  const caller = await site.caller()
  const select = `${Array(22).fill('to_string([@])').join('|')}|[${Array(200).fill('@')}]|to_string(@)`
  return (signal) => keepSending(signal, 2, () => caller.call('call_tool', { name: 'shop_list', select }))
}

/** Ten selects at once, each of 68 passes over 100,000 rows. */
async function selectStall(site) {
  await site.addShop(
    LIST,
    times(100_000, (n) => ({ id: (n * 7919) % 20011, t: `x${n}` })),
  )
  const caller = await site.caller()
  const select = `${Array(68).fill('[*].{a:length(to_string(@))}').join('|')}|[0]`
  return (signal) => keepSending(signal, 10, () => caller.call('call_tool', { name: 'shop_list', select }))
}

/** Four batches of 100 lists of 1,000 tools, which are never read. */
async function batchLists(site) {
  const description = 'Words about the tool’s use. '.repeat(16)
  const parameters = times(8, (n) => ({
    name: `p${n}`,
    in: 'query',
    description: 'What this parameter is for, in some words.',
    schema: { type: 'string' },
  }))
  const path = (n) => [`/r${n}`, { get: operation(`get${n}`, { description, parameters }) }]
  await site.addShop(Object.fromEntries(times(1000, path)), {})
  const caller = await site.caller()
  const batch = JSON.stringify(times(100, (id) => ({ jsonrpc: '2.0', id, method: 'tools/list' })))
  return async () => times(4, () => caller.sendUnread('POST', '/mcp', batch))
}

/** Sixty clients open the link to one result of 31 MB, and do not read. */
async function resultLinkReaders(site) {
  await site.addShop(LIST, { text: 'x'.repeat(31_000_000) })
  const caller = await site.caller()
  const [link] = /\/results\/[\w.-]*[\w-]/.exec(await caller.call('shop_list')) ?? []
  assert.ok(link, 'the cut result has no link')
  return async () => times(60, () => caller.sendUnread('GET', link))
}

/** Another process holds SQLite's write lock, while calls that must be logged are made. */
async function sqliteLock(site) {
  await site.addShop(posting({ type: 'object' }), {})
  const caller = await site.caller()
  const driver = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-v12'
  const Database = createRequire(import.meta.url)(driver)
  return async (signal) => {
    const database = new Database(join(site.data, 'toolprism.db')).exec('begin immediate')
    void keepSending(signal, 4, () => Promise.all([caller.call('shop_add', { body: {} }), sleep(500)]))
    await once(signal, 'abort')
    database.close()
  }
}

export const CALL_LOADS = {
  'argument-blowup': argumentBlowup,
  'wide-arguments': wideArguments,
  'queued-arguments': queuedArguments,
  'big-replies': bigReplies,
  'compressed-replies': compressedReplies,
  'select-memory': selectMemory,
  'select-stall': selectStall,
  'batch-lists': batchLists,
  'result-link-readers': resultLinkReaders,
  'sqlite-lock': sqliteLock,
}
