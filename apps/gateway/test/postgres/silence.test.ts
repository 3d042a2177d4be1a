/** Connections that stay open and say nothing, as after a failover. */
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import { newPostgresUrl, testStore } from '../../../../packages/catalog/src/store/test-database.ts'

/** A relay to the database. After `cut`, the connections that it has pass nothing on. */
async function relayTo(url, change = (bytes) => bytes) {
  const { port } = new URL(url)
  const links = []
  const relay = createServer((near) => {
    const [far, link] = [connect(Number(port), '127.0.0.1'), { isSilent: false }]
    links.push(link)
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from
        .on('data', (bytes) => link.isSilent || to.write(from === far ? change(bytes) : bytes))
        .on('error', () => {})
        .on('close', () => to.destroy())
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void relay.close())
  const cut = () => {
    for (const link of links) link.isSilent = true
  }
  return { url: Object.assign(new URL(url), { port: relay.address().port }).href, cut }
}

test('one request fails on the silent connections, and the next gets a new one', async () => {
  const relay = await relayTo(await newPostgresUrl())
  const store = await testStore({ url: relay.url })
  await Promise.all(Array.from({ length: 10 }, (_, n) => store.database.set(`${n}`, 'kept')))
  relay.cut()
  await expect(store.database.get('0')).rejects.toThrow('PostgreSQL has stopped answering')
  const values = await Promise.all(Array.from({ length: 10 }, (_, n) => store.database.get(`${n}`)))
  expect(new Set(values)).toEqual(new Set(['kept']))
})

test('a transaction that is cut off fails, and holds up no later one', async () => {
  const relay = await relayTo(await newPostgresUrl())
  const store = await testStore({ url: relay.url })
  const cutOff = store.transaction(async ({ database }) => {
    await database.set('name', 'lost')
    relay.cut()
  })
  await expect(cutOff).rejects.toThrow('PostgreSQL has stopped answering')
  expect(await store.transaction(({ database }) => database.get('name'))).toBeUndefined()
})

/** As a connection pooler does, gives the client a process id that is not the server's. */
function withOtherProcessId(bytes) {
  const at = bytes.indexOf('K\0\0\0\x0c')
  if (at >= 0) bytes.writeInt32BE(2 ** 30, at + 5)
  return bytes
}

test.each([
  ['directly', undefined],
  ['through a pooler', withOtherProcessId],
])('a query that the server is still working on is left to end, %s', async (_, change) => {
  const url = await newPostgresUrl()
  const store = await testStore({ url: (await relayTo(url, change)).url })
  const other = new pg.Client(url)
  await other.connect()
  onTestFinished(() => other.end())
  await other.query('begin; lock table memos')
  await Promise.all([store.database.set('name', 'slow'), other.query('select pg_sleep(5); commit')])
  expect(await store.database.get('name')).toBe('slow')
})
