// Starts a real PostgreSQL and runs on it the store's suite, the tests of hosting, and those of two replicas.
// Arguments go to vitest: npm run test:postgres -- replicas
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createCluster, startCluster, stopCluster } from '../apps/gateway/test/postgres/cluster.js'

await import('./ready.js')

const probe = createServer().listen(0, '127.0.0.1')
await once(probe, 'listening')
const { port } = probe.address()
await once(probe.close(), 'close')

const folder = mkdtempSync(join(tmpdir(), 'toolprism-postgres-'))
try {
  const url = createCluster(folder, port)
  startCluster(folder)
  const vitest = spawn(
    process.execPath,
    ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)],
    {
      env: { ...process.env, TOOLPRISM_TEST_POSTGRES: url, TOOLPRISM_TEST_CLUSTER: folder },
      stdio: 'inherit',
    },
  )
  // The cluster is in a process group of its own, so this process must outlive a Ctrl-C to stop it.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => vitest.kill(signal))
  const [code] = await once(vitest, 'exit')
  process.exitCode = code ?? 1
} finally {
  stopCluster(folder, 'immediate')
  rmSync(folder, { recursive: true, force: true })
}
