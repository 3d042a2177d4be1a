import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { WorkerPool } from './pool.ts'

const folder = mkdtempSync(join(tmpdir(), 'toolprism-'))
const file = join(folder, 'worker.cjs')
writeFileSync(
  file,
  `const { parentPort, threadId } = require('node:worker_threads')
  parentPort.on('message', ({ name }) => {
    while (name === 'spin');
    if (name === 'crash') throw new TypeError('a bug')
    parentPort.postMessage({ result: threadId })
  })`,
)
const pool = new WorkerPool(file, {
  workers: 2,
  workerTime: 20,
  workerMemory: 2 ** 20,
  timeout: 60_000,
  maxWaiting: 9,
})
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
