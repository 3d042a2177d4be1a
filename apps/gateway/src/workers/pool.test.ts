import { randomBytes } from 'node:crypto'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { afterAll, expect, test, vi } from 'vitest'
import { WorkerPool } from './pool.ts'
import { ServingThread } from './serving-thread.ts'

const folder = mkdtempSync(join(tmpdir(), 'toolprism-'))
const file = join(folder, 'worker.cjs')
writeFileSync(
  file,
  `const { parentPort, threadId } = require('node:worker_threads')
  parentPort.on('message', ({ name, input }) => {
    while (name === 'spin');
    if (name === 'crash') throw new TypeError('a bug')
    parentPort.postMessage({ result: name === 'echo' ? input : threadId })
  })`,
)
const pool = new WorkerPool(
  file,
  {
    workers: 2,
    workerTime: 20,
    workerMemory: 2 ** 20,
    timeout: 60_000,
    maxWaiting: 9,
  },
  new ServingThread(),
)
const run = (name, options = {}) =>
  pool.run(
    { name },
    {},
    { callerId: 'a', signal: new AbortController().signal, subject: 'It', timeLimit: 'timeout', ...options },
  )

afterAll(async () => {
  await pool.close()
  rmSync(folder, { recursive: true })
})

test("one caller's endless jobs leave a worker to others, and end when they are cancelled", async () => {
  const leaving = new AbortController()
  const endless = [1, 2, 3].map(() => run('spin', { signal: leaving.signal }).catch(({ message }) => message))
  expect(await run('quick', { callerId: 'b' })).toBe(await run('quick', { callerId: 'c' }))
  leaving.abort()
  expect(await Promise.all(endless)).toEqual(Array(3).fill('The request was cancelled.'))
})

test('a worker that is too slow or crashes is replaced', async () => {
  await expect(run('spin', { timeLimit: 'workerTime' })).rejects.toThrow(
    'It did not end within 0.02 s (--worker-time).',
  )
  await expect(run('crash')).rejects.toThrow('a bug')
  expect(await run('quick')).toBeGreaterThan(0)
})

test("a reply goes ahead of its caller's costly jobs that wait", async () => {
  const order = []
  const costly = [1, 2, 3, 4].map(() =>
    run('spin', { timeLimit: 'workerTime' }).catch(() => order.push('costly')),
  )
  await Promise.all([...costly, run('quick').then(() => order.push('reply'))])
  expect(order.indexOf('reply')).toBeLessThan(2)
})

test('a caller is answered while its thread still stops, and its jobs wait as long as they may', async () => {
  const { terminate } = Worker.prototype
  let letStop
  const mayStop = new Promise((resolve) => {
    letStop = resolve
  })
  vi.spyOn(Worker.prototype, 'terminate').mockImplementationOnce(function () {
    return mayStop.then(() => terminate.call(this))
  })
  await expect(run('spin', { timeLimit: 'workerTime' })).rejects.toThrow('did not end within')

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const reply = run('quick', { hasDeadline: true })
  const refusals = ['workerTime', 'timeout'].map((timeLimit) =>
    run('quick', { timeLimit }).catch(({ message }) => message),
  )
  await vi.advanceTimersByTimeAsync(120_000)
  vi.useRealTimers()
  letStop()
  expect(await Promise.all(refusals)).toEqual([
    expect.stringContaining('waited 30 s (half of --timeout) for one of 2 workers'),
    expect.stringContaining('waited 60 s (--timeout) for one of 2 workers'),
  ])
  expect(await reply).toBeGreaterThan(0)
})

test('large bytes reach a job whole. They stay here too, unless they are handed over', async () => {
  const [kept, given] = [randomBytes(700_000), Buffer.alloc(300_000, 7)]
  const options = { callerId: 'a', signal: new AbortController().signal, subject: 'It', timeLimit: 'timeout' }
  const echo = await pool.run(
    { name: 'echo' },
    { reply: { body: { kept } }, given },
    { ...options, handOver: given },
  )
  expect([kept.length, kept.equals(echo.reply.body.kept)]).toEqual([700_000, true])
  expect([given.length, Buffer.alloc(300_000, 7).equals(echo.given)]).toEqual([0, true])
})
