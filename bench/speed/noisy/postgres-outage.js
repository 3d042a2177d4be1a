// A gateway on a throwaway PostgreSQL, behind a relay that can go silent.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { startDatabase } from '../database.js'
import { keepSending } from './noisy-caller.js'
import { operation } from './site.js'

export const OUTAGE_MS = 2000

/** As after a failover: the connections of the outage stay open and silent, and later ones work. */
export async function postgresSilent(site) {
  const database = await startDatabase()
  site.atEnd(database.stop)
  const url = new URL(database.url)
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
