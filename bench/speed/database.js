// A throwaway PostgreSQL for a benchmark.
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createCluster, startCluster, stopCluster } from '../../apps/gateway/test/postgres/cluster.js'
import { cpuMsOf, freePort } from './servers.js'

/** Unlike the tests' database, it waits for the disk at each commit, as a real one does. */
export async function startDatabase() {
  const folder = mkdtempSync(join(tmpdir(), 'toolprism-bench-postgres-'))
  const stop = () => {
    process.off('exit', stop)
    stopCluster(folder, 'immediate')
    rmSync(folder, { recursive: true, force: true })
  }
  process.on('exit', stop)
  const url = createCluster(folder, await freePort())
  appendFileSync(join(folder, 'data/postgresql.conf'), 'fsync = on\n')
  startCluster(folder)
  const pid = Number.parseInt(readFileSync(join(folder, 'data/postmaster.pid'), 'utf8'), 10)
  return { url, stop, cpuMs: () => cpuMsOfFamily(pid) }
}

/** PostgreSQL has a process for each connection. One that has ended is counted in its parent. */
function cpuMsOfFamily(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean)
  try {
    return [pid, ...children].reduce((sum, one) => sum + cpuMsOf(one, { withEndedChildren: true }), 0)
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return cpuMsOfFamily(pid)
    throw error
  }
}
