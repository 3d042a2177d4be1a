/** A provider takes each refresh token once, so the next one must be saved whatever happens meanwhile. */
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { openSqlite } from '../../../packages/catalog/src/store/sqlite.ts'
import { whenUnlocked } from '../../../packages/catalog/src/store/sqlite-statements.ts'
import { readSettings } from '../src/config/settings.ts'
import { closeWorkspace, openWorkspace } from '../src/open-workspace.ts'
import { api } from './harness/documents.ts'
import { eventually, sql } from './harness/hosting.ts'
import { rotatingOAuth } from './harness/rotating-oauth.ts'
import { sandbox } from './harness/sandbox.ts'

const TWO_ROTATIONS = ['refresh-0', 'refresh-1']
const CALL = ['call', 'shop_list']

let warning
beforeEach(() => {
  warning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  return () => warning.mockRestore()
})

async function shop(expiresIn = 0) {
  const box = sandbox()
  return { box, ...(await rotatingOAuth(box, expiresIn)) }
}

/** Without blocking, since a gateway in this process may be in a transaction. */
async function execute({ data }, statement) {
  const sqlite = openSqlite(join(data, 'toolprism.db'), { timeout: 0 })
  onTestFinished(() => void sqlite.close())
  return whenUnlocked(() => sqlite.exec(statement))
}

const leases = (box) => sql(box, "select value from memos where name like 'renewing %'")

test('a token that cannot be saved is used, kept from other replicas, and saved before the gateway ends', async () => {
  const { box, spent, holdNext } = await shop(3600)
  const server = await box.serve()
  sql(box, "create trigger fault before update on secrets begin select raise(fail, 'a fault'); end")
  const held = holdNext()
  const call = server.mcp().call('shop_list')
  ;(await held)()
  expect((await box.clock.advanceUntil(call)).isError).toBeFalsy()
  expect((await server.mcp().call('shop_list')).isError).toBeFalsy()
  expect(warning).toHaveBeenCalledWith(expect.stringContaining('token of shop is not saved yet'))

  const [stopped, other] = [server.stop(), box.run(CALL)]
  await box.clock.advance(3_000_000)
  expect(await Promise.race([stopped, other, sleep(200, 'both wait')])).toBe('both wait')
  await execute(box, 'drop trigger fault')
  expect([await box.clock.advanceUntil(stopped), (await other).code]).toEqual([0, 0])
  await box.clock.advance(3_600_000)
  await box.ok(CALL)
  expect(spent).toEqual(TWO_ROTATIONS)
})

test('a lease outlasts any time in which the database is locked', async () => {
  const { box, spent, holdNext } = await shop()
  const [first, second] = [await box.serve(), await box.serve()]
  const held = holdNext()
  const calls = [first.mcp().call('shop_list')]
  const answer = await held
  calls.push(second.mcp('/mcp', { key: first.key }).call('shop_list'))
  await sleep(50)
  const locker = await execute(box, 'begin immediate')
  answer()
  for (let step = 0; step < 30; step++) await box.clock.advance(10_000)
  locker.close()
  expect((await Promise.all(calls)).filter(({ isError }) => isError)).toEqual([])
  expect(spent).toEqual(TWO_ROTATIONS)
})

test('a slow request outlasts its caller, and keeps the lease for as long as it runs', async () => {
  const { box, spent, holdNext } = await shop()
  const held = holdNext()
  const impatient = box.run([...CALL, '--timeout', '50ms'])
  const answer = await held
  const other = box.run(CALL)
  for (let step = 0; step < 250; step++) await box.clock.advance(200)
  answer()
  expect([(await impatient).code, (await other).code, spent]).toEqual([1, 0, TWO_ROTATIONS])
  expect(leases(box)).toEqual([])
  expect(warning).toHaveBeenCalledWith(expect.stringContaining('has not answered'))
})

test.each([
  ['call', 'shop_list'],
  ['refresh', 'shop'],
])('SIGTERM ends "%s" only once the token is saved', async (...args) => {
  const { box, spent, holdNext } = await shop()
  const held = holdNext()
  const running = box.built.start(args)
  const answer = await held
  running.stop()
  await sleep(100)
  answer()
  await running.exited
  await box.ok(CALL)
  expect(spent).toEqual(TWO_ROTATIONS)
})

test('stdio ends only once the token is saved', async () => {
  const { box, spent, holdNext } = await shop()
  const held = holdNext()
  const stdio = box.start(['stdio', '--timeout', '50ms'])
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } }
  for (const [method, params] of Object.entries({ initialize: hello, 'tools/call': { name: 'shop_list' } }))
    stdio.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`)
  const answer = await held
  await eventually(() => stdio.output.stdout).toContain('tools/call')
  stdio.stdin.end()
  await sleep(100)
  answer()
  await stdio.exited
  await box.ok(CALL)
  expect(spent).toEqual(TWO_ROTATIONS)
})

test('a token that was fetched while the clock was ahead is renewed', async () => {
  const { box, spent } = await shop(3600)
  box.clock.jump(1e11)
  await box.ok(CALL)
  box.clock.jump(-1e11)
  await box.ok(CALL)
  await box.ok(CALL)
  expect(spent).toEqual(TWO_ROTATIONS)
})

test.each([
  ['the same refresh token for another scope', { scope: 'more' }, 'refresh-1'],
  ['another refresh token', { refresh_token: 'typed' }, 'typed'],
])('setting %s during a renewal loses nothing', async (_, changes, next) => {
  const { box, spent, holdNext, setGrant } = await shop()
  const held = holdNext()
  const call = box.run(CALL)
  const answer = await held
  await setGrant(changes)
  answer()
  await call
  await box.run(CALL)
  expect(spent).toEqual(['refresh-0', next])
})

test("a change of the secret's record and a renewal both stay, in either order", async () => {
  const { box, spent, holdNext } = await shop()
  const settings = readSettings({ data: box.data }, { env: {}, cwd: box.folder, home: box.folder })
  const workspace = await openWorkspace(settings, 'test', { clock: box.clock })
  onTestFinished(() => closeWorkspace(workspace))
  const [before] = await workspace.vault.open({})
  const held = holdNext()
  const call = box.ok(CALL)
  const answer = await held
  await workspace.vault.update(before, () => ({ role: 'detected' }))
  answer()
  await call
  await workspace.vault.update(before, () => ({ isFromFile: true }))
  await box.ok(CALL)
  expect(spent).toEqual(TWO_ROTATIONS)
  expect(await workspace.vault.open({})).toMatchObject([{ role: 'detected', isFromFile: true }])
})

test.each([
  ['another client secret', { client_secret: 'second' }, 'a.json', 'refresh-1'],
  ['another scope, from another folder', { scope: 'read' }, 'moved/a.json', 'refresh-1'],
  ['another refresh token', { client_secret: 'second', refresh_token: 'typed' }, 'a.json', 'typed'],
  ['another client', { client_id: 'other' }, 'a.json', 'refresh-0'],
])('after a rotation, a catalog file gives %s', async (_, changes, name, sentNext) => {
  const { box, spent, grant, url } = await shop()
  const document = box.write('shop.json', api({ 'GET /items': { operationId: 'list' } }))
  const apply = (file, given) => {
    const oauth2 = JSON.stringify({ ...grant, client_secret: 'first', ...given })
    return box.ok([
      'apply',
      box.write(file, { sources: { shop: { file: document, baseUrl: url, secrets: { oauth2 } } } }),
    ])
  }
  await apply('a.json', {})
  await box.ok(CALL)
  expect(await apply(name, changes)).toContain('was replaced')
  await box.run(CALL)
  expect(spent).toEqual(['refresh-0', sentNext])
})
