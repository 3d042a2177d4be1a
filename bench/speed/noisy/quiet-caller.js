// A thread of its own, with its own API, so that a busy load does not count as a busy gateway.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { parentPort } from 'node:worker_threads'
import { Client } from '../client.js'
import { startStandIn } from '../stand-in.js'

const INTERVAL_MS = 20
const GIVE_UP_MS = 10_000
const SLOW_MS = 250
let client

const ask = (method, params, signal) => client.request(method, params, { path: '/mcp/agent', signal })
const call = async (name, args, signal) =>
  (await ask('tools/call', { name, arguments: args }, signal)).content[0].text
const REQUESTS = [
  async (signal) => assert.equal((await ask('tools/list', {}, signal)).tools.length, 3),
  async (signal) =>
    assert.match(await call('search_tools', { query: 'quiet weather' }, signal), /quiet_weather/),
  async (signal) => assert.match(await call('call_tool', { name: 'quiet_weather' }, signal), /item-74/),
]

/** Waits until the quiet source is served and indexed. */
async function warmUp(server) {
  client = new Client(server)
  const signal = AbortSignal.timeout(120_000)
  for (let passed = 0; passed < 60; ) {
    signal.throwIfAborted()
    await REQUESTS[passed % REQUESTS.length](signal).then(
      () => passed++,
      () => sleep(200),
    )
  }
}

/** An open loop: each request has its own moment, and is timed from then, whatever became of the earlier ones. */
async function measure(ms) {
  const start = performance.now()
  const times = []
  let failed = 0
  let lastTroubleMs = 0
  async function time(request, due) {
    const isAnswered = await request(AbortSignal.timeout(GIVE_UP_MS)).then(
      () => true,
      () => false,
    )
    const now = performance.now()
    if (!isAnswered) failed++
    if (!isAnswered || now - due > SLOW_MS) lastTroubleMs = now - start
    return now - due
  }
  for (let n = 0; n * INTERVAL_MS < ms; n++) {
    const due = start + n * INTERVAL_MS
    await sleep(Math.max(0, due - performance.now()))
    times.push(time(REQUESTS[n % REQUESTS.length], due))
  }
  return { times: await Promise.all(times), failed, lastTroubleMs }
}

parentPort.on('message', async (message) => {
  if (message.listen) parentPort.postMessage(await startStandIn())
  if (message.warmUp) parentPort.postMessage(await warmUp(message.warmUp))
  if (message.measureMs) parentPort.postMessage(await measure(message.measureMs))
})
