import { expect, test } from 'vitest'
import { testStore } from '../../../packages/catalog/src/store/test-database.ts'
import { Signer } from '../src/auth/signer.ts'
import { testClock } from './harness/clock.ts'

test('replicas agree on a key again after the database has gone back to before it had one', async () => {
  const [{ database }, clock] = [await testStore(), testClock()]
  const [running, started] = [new Signer(database, clock), new Signer(database, clock)]
  await running.sign('session', {})
  await database.delete('signing key')
  const token = await started.sign('session', { sub: 'someone' })
  await clock.advance(1001)
  expect(await running.verify('session', token)).toMatchObject({ sub: 'someone' })
})
