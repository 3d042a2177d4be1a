// A gateway on a throwaway PostgreSQL, behind a relay that can go silent.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCluster, startCluster, stopCluster } from '../../../apps/gateway/test/postgres/cluster.js'
import { freePort } from '../servers.js'
import { keepSending } from './noisy-caller.js'
import { operation } from './site.js'

export const OUTAGE_MS = 2000

/** As after a failover: the connections of the outage stay open and silent, and later ones work. */
export async function postgresSilent(site) {
  const url = await startDatabase(site)
  const relay = await startRelay(site, Number(url.port))
  url.port = relay.port
  site.env = { TOOLPRISM_DATABASE_URL: url.href, TOOLPRISM_MASTER_KEY: randomBytes(24).toString('hex') }
  await site.addShop({ '/items': { get: operation('list') } }, {})
  const caller = await site.caller()
  return async (signal) => {
    void keepSending(signal, 4, () => Promise.all([caller.call('shop_list'), sleep(200)]))
    await relay.cutFor(OUTAGE_MS)
  }
}

async function startDatabase(site) {
  const folder = mkdtempSync(join(tmpdir(), 'toolprism-bench-postgres-'))
  const remove = () => {
    process.off('exit', remove)
    stopCluster(folder, 'immediate')
    rmSync(folder, { recursive: true, force: true })
  }
  process.on('exit', remove)
  site.atEnd(remove)
  const url = createCluster(folder, await freePort())
  startCluster(folder)
  return new URL(url)
}

async function startRelay(site, databasePort) {
  const links = []
  let isCut = false
  const server = createServer((near) => {
    const far = connect(databasePort, '127.0.0.1')
    const link = { isSilent: isCut }
    links.push(link)
    const forward = (from, to) =>
      from
        .setNoDelay()
        .on('data', (bytes) => link.isSilent || to.write(bytes))
        .on('error', () => {})
        .on('close', () => to.destroy())
    forward(near, far)
    forward(far, near)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  site.atEnd(() => server.close())
  return {
    port: server.address().port,
    async cutFor(ms) {
      isCut = true
      for (const link of links) link.isSilent = true
      await sleep(ms)
      isCut = false
    },
  }
}
