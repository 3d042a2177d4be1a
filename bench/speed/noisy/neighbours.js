// Runs each load beside a quiet caller, on a gateway of its own, and reports what that caller and the memory suffer.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { figure, megabytes, table, target } from '../report.js'
import { quantile } from '../rounds.js'
import { CALL_LOADS } from './call-loads.js'
import { CATALOG_LOADS } from './catalog-loads.js'
import { OUTAGE_MS, postgresSilent } from './postgres-outage.js'
import { Site } from './site.js'
import { SOURCE_LOADS } from './source-loads.js'

/** Every caller needs the database, so this load is judged by how soon service is back. */
const OUTAGE = 'postgres-silent'

/** Each sets up its site, and returns the function that makes the noise until a signal aborts. */
export const LOADS = {
  none: async () => async () => {},
  ...CALL_LOADS,
  ...CATALOG_LOADS,
  ...SOURCE_LOADS,
  [OUTAGE]: postgresSilent,
}

const LOAD_MS = 8000
const START_MS = 100
/** Memory outside the heap has no limit of its own, so the benchmark protects the machine. */
const KILL_AT_BYTES = 3e9

export async function measureNeighbours(run) {
  const results = []
  for (const name of run.loads) {
    const result = await measure(run, LOADS[name]).catch((error) => ({
      problem: `not run: ${error.message.replace(/\s+/g, ' ')}`,
    }))
    console.error(`${name}: ${result.problem ?? `p99 ${figure(result.p99)} ms`}`)
    results.push({ name, ...result })
  }
  table(
    'A quiet caller beside a noisy one',
    ['Load', 'p99, ms', 'Slowest, ms', 'Failed', 'Peak memory, MB', 'The noisy requests'],
    results.map(({ name, p99 = '', slowest = '', failed = '', peak = '', problem, outcomes }) => [
      name,
      p99,
      slowest,
      failed,
      peak,
      problem ?? outcomes,
    ]),
  )
  const outage = results.find(({ name, problem }) => name === OUTAGE && !problem)
  const others = results.filter((result) => result !== outage)
  const harmed = others.filter(({ problem, failed }) => problem || failed > 0)
  if (outage) {
    const backAfterMs = Math.max(0, outage.lastTroubleMs - START_MS - OUTAGE_MS)
    target('Service is back after an outage within', backAfterMs, { most: 5000, unit: ' ms' })
  }
  target('The worst p99', Math.max(0, ...others.map(({ p99 = 0 }) => p99)), { most: 250, unit: ' ms' })
  target('Loads that did not run, ended the gateway or failed a quiet request', harmed.length, {
    most: 0,
    unit: '',
  })
}

async function measure(run, load) {
  const quiet = new Worker(new URL('quiet-caller.js', import.meta.url))
  const ask = (message) => {
    quiet.postMessage(message)
    return once(quiet, 'message').then(([answer]) => answer)
  }
  const site = new Site(run.folder)
  try {
    const makeNoise = await load(site, run)
    const { origin, child, usage } = await site.serve()
    await ask({ warmUp: { origin, key: await site.addQuietSource(await ask({ listen: true })) } })

    const memory = watchMemory(child, (await usage()).peak)
    const signal = AbortSignal.timeout(LOAD_MS)
    const measured = ask({ measureMs: LOAD_MS })
    // The quiet caller starts first, so that it meets the very start of the load.
    sleep(START_MS)
      .then(() => makeNoise(signal))
      .catch((error) => signal.aborted || site.count(`broke (${error.message})`))
    const { times, failed, lastTroubleMs } = await measured
    return {
      p99: quantile(times, 0.99),
      slowest: quantile(times, 1),
      failed,
      lastTroubleMs,
      peak: megabytes(await memory.stop()),
      outcomes: site.outcomes(),
      problem: hasEnded(child) ? `the gateway ended (${child.signalCode ?? child.exitCode})` : undefined,
    }
  } finally {
    await Promise.all([site.close(), quiet.terminate()])
  }
}

const hasEnded = (child) => child.exitCode !== null || child.signalCode !== null

/** Asks often, so that a gateway which dies has left a figure. */
function watchMemory(child, peakSoFar) {
  let peak = peakSoFar
  child.on('message', (usage) => {
    peak = usage.peak
    if (peak > KILL_AT_BYTES) child.kill('SIGKILL')
  })
  const asking = setInterval(() => child.send({}, () => {}), 250)
  return {
    async stop() {
      await sleep(500)
      clearInterval(asking)
      return peak
    },
  }
}
