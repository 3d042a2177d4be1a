import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { expect, test } from 'vitest'
import { pace } from './pace.ts'

test('long work ends at the step after its caller has left', async () => {
  const caller = new AbortController()
  const yieldNow = pace(caller.signal)
  await yieldNow()
  caller.abort()
  await expect(yieldNow()).rejects.toThrow('cancelled')
})

test('an exchange of many messages does not wait for a long step after each one', async () => {
  const roundTrips = 30
  const server = createServer((socket) => socket.pipe(socket))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const socket = connect(server.address().port, '127.0.0.1')
  let answers = 0
  socket.on('data', () => ++answers < roundTrips && socket.write('ping')).write('ping')

  const yieldNow = pace()
  let steps = 0
  for (; answers < roundTrips; steps++) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25)
    await yieldNow()
  }
  socket.end()
  await once(server.close(), 'close')
  expect(steps).toBeLessThan(roundTrips / 2)
})
