// Load, and the interleaved rounds that make figures comparable on a busy machine.
const WARM_UP_MS = 6000
/**
 * Node optimizes a function after a number of calls. If the warm-up were only a time, a slow server or a busy machine
 * would be measured while it still compiles. Python needs only a few calls.
 */
export const WARM_UP_CALLS = 30_000

/** Keeps `atOnce` requests running while `goesOn` holds. Returns when each began, and how long it took. */
export async function load(work, atOnce, goesOn) {
  const samples = []
  const worker = async () => {
    while (goesOn(samples.length)) {
      const at = performance.now()
      await work()
      samples.push({ at, ms: performance.now() - at })
    }
  }
  await Promise.all(Array.from({ length: atOnce }, worker))
  return samples
}

export function during(ms) {
  const end = performance.now() + ms
  return () => performance.now() < end
}

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]
}

export const median = (values) => quantile(values, 0.5)

/**
 * Each runner's median over the rounds: its server's CPU per request, and its requests a second.
 * A runner's `others` are functions that read the CPU of other processes. Each gives a figure per request too.
 * A runner with `warmUpRequests` is also warmed up for at least that many.
 */
export async function inRounds(runners, { rounds, roundMs, atOnce }) {
  const seen = new Map(runners.map((runner) => [runner, []]))
  for (const { work, warmUpRequests = 0 } of runners) {
    const hasTime = during(WARM_UP_MS)
    await load(work, atOnce, (done) => hasTime() || done < warmUpRequests)
  }
  for (let round = 0; round < rounds; round++) {
    for (const runner of round % 2 === 0 ? runners : runners.toReversed()) {
      const [before, startedAt] = [await cpuOf(runner), performance.now()]
      const { length } = await load(runner.work, atOnce, during(roundMs))
      const [seconds, after] = [(performance.now() - startedAt) / 1000, await cpuOf(runner)]
      const perRequest = mapValues(after, (ms, name) => (ms - before[name]) / length)
      seen.get(runner).push({ ...perRequest, perSecond: length / seconds })
    }
  }
  return runners.map((runner) => {
    const all = seen.get(runner)
    return { ...runner, ...mapValues(all[0], (_, name) => median(all.map((round) => round[name]))) }
  })
}

async function cpuOf({ server, others = {} }) {
  return { cpuMs: (await server.usage()).cpuMs, ...mapValues(others, (read) => read()) }
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]))
