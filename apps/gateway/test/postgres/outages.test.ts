/** Two replicas behind the proxy of docker compose, when a part goes away. */
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { eventually, newKey, twoSources } from '../harness/hosting.ts'
import { startProxy } from '../harness/proxy.ts'
import { follow, rpcClient } from '../harness/rpc.ts'
import { asChildProcess } from '../harness/sandbox.ts'
import { sendJson } from '../harness/stand-in.ts'
import { startCluster, stopCluster } from './cluster.js'

const LANES = 16
const FLAGS = ['--trust-proxy', '--drain', '3s', '--call-rate', '1000000/min']
const cluster = process.env.TOOLPRISM_TEST_CLUSTER
let box
let upstream
let key

beforeAll(async () => {
  ;({ box, upstream } = await twoSources({}, asChildProcess()))
  key = await box.ok(['key', 'create', 'admin', '--admin'])
})

async function startReplicas() {
  const replicas = await Promise.all([box.serve(FLAGS), box.serve(FLAGS)])
  onTestFinished(() => Promise.all(replicas.map(({ child, exited }) => child.kill('SIGKILL') && exited)))
  upstream.requests.length = 0
  upstream.handle = (_, response) => sendJson(response, {})
  return { replicas, proxy: await startProxy(replicas) }
}

/** Calls without a pause until it is stopped. Each call has a number, which the upstream sees. */
function load(url) {
  const self = { sent: 0, failed: [], isStopped: false, pause: undefined }
  const lane = async () => {
    while (!self.isStopped) {
      await self.pause
      const page = self.sent++
      const result = await rpcClient(`${url}/mcp`, { key })
        .call('orchard_list_trees', { page })
        .catch(() => undefined)
      if (result?.text !== '{}') self.failed.push(page)
    }
  }
  const lanes = Promise.all(Array.from({ length: LANES }, lane))
  return Object.assign(self, {
    more: (count) => {
      const goal = self.sent + count
      return eventually(() => self.sent).toBeGreaterThan(goal)
    },
    stop: () => Object.assign(self, { isStopped: true }) && lanes,
  })
}

const pageOf = ({ query }) => Number(query[0][1])

test('killing a replica under load fails its own running calls, no others, and repeats none', async () => {
  const { replicas, proxy } = await startReplicas()
  const calls = load(proxy)
  await calls.more(200)
  // With every lane held at the upstream, it is known which calls are running when the replica dies.
  const [{ handle }, held] = [upstream, []]
  upstream.handle = (request, response) => held.push([request, response])
  await eventually(() => held.length).toBe(LANES)
  upstream.handle = handle
  // A dying process still accepts connections for a moment, and a new call that reaches it is lost too.
  calls.pause = replicas[0].exited
  replicas[0].child.kill('SIGKILL')
  await calls.more(200)

  const cut = held.flatMap(([request]) => (request.closed ? [pageOf(request)] : []))
  for (const [request, response] of held) handle(request, response)
  await calls.stop()
  expect([cut.length > 0, cut.length < LANES]).toEqual([true, true])
  expect(calls.failed.sort()).toEqual(cut.sort())
  expect([upstream.requests.length, new Set(upstream.requests.map(pageOf)).size]).toEqual([
    calls.sent,
    calls.sent,
  ])
})

test('stopping a replica in good order under load fails no call', async () => {
  const { replicas, proxy } = await startReplicas()
  const calls = load(proxy)
  await calls.more(200)
  expect(await replicas[0].stop()).toBe(0)
  await calls.more(200)
  await calls.stop()
  expect(calls.failed).toEqual([])
})

test('a client that leaves the proxy cancels its call', async () => {
  const { proxy } = await startReplicas()
  upstream.handle = () => {}
  const leaving = new AbortController()
  const call = rpcClient(`${proxy}/mcp`, { key }).post(
    'tools/call',
    { name: 'orchard_list_trees' },
    leaving.signal,
  )
  await eventually(() => upstream.requests.length).toBe(1)
  leaving.abort()
  await expect(call).rejects.toThrow('aborted')
  await eventually(() => box.json(['log', 'calls', '--limit', '1'])).toMatchObject([{ outcome: 'cancelled' }])
})

test.each(['fast', 'immediate'])('after the database stops (%s), both recover unaided', async (mode) => {
  const { replicas, proxy } = await startReplicas()
  const each = (read) => Promise.all(replicas.map(read))
  const readiness = () => each(async ({ url }) => (await fetch(`${url}/readyz`)).status)
  const client = rpcClient(`${proxy}/mcp`, { key })
  const stream = follow(
    await client.post('subscriptions/listen', { notifications: { toolsListChanged: true } }),
  )
  const calls = load(proxy)
  await calls.more(100)

  stopCluster(cluster, mode)
  try {
    await eventually(readiness).toEqual([503, 503])
    await eventually(() => each(async (r) => (await r.get('/mcp/family', key)).status)).toEqual([503, 503])
    expect(await each(async ({ url }) => (await fetch(`${url}/healthz`)).status)).toEqual([200, 200])
  } finally {
    startCluster(cluster)
  }
  await eventually(readiness).toEqual([200, 200])
  await calls.more(100)
  await calls.stop()

  const fresh = await newKey({ api: (...request) => replicas[0].api(...request, key) }, mode)
  const answers = await each((r) => r.mcp('/mcp', { key: fresh }).call('harbour_list_boats'))
  expect(answers.map(({ text }) => text)).toEqual(['{}', '{}'])
  await eventually(
    async () => (await replicas[1].api('GET', `/usage?key=${mode}`, undefined, key)).usage,
  ).toMatchObject([{ successes: 2 }])
  await replicas[1].api('PATCH', '/tools/orchard_fell_tree', { description: `After a ${mode} stop` }, key)
  await eventually(() => stream.text).toContain('tools/list_changed')
})
