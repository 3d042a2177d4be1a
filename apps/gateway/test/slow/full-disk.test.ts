/** The kernel refuses these writes, by a limit on the size of files, as it does on a disk that is full. */
import { readdirSync } from 'node:fs'
import { beforeAll, expect, test } from 'vitest'
import { manyOperations } from '../harness/documents.ts'
import { eventually, newKey, sql, twoSources } from '../harness/hosting.ts'
import { asChildProcess, sandbox } from '../harness/sandbox.ts'

const FULL = 'The disk that holds the database is full'
let box
let upstream

/** The same data folder, for processes that can write no file past a size. POSIX counts it in 512 bytes. */
const cramped = (kilobytes) =>
  sandbox(
    { TOOLPRISM_DATA: box.data },
    asChildProcess(['sh', '-c', `ulimit -f ${kilobytes * 2} && exec "$@"`, 'sh']),
  )
const expectSound = () => expect(sql(box, 'pragma integrity_check')).toEqual([{ integrity_check: 'ok' }])

beforeAll(async () => {
  ;({ box, upstream } = await twoSources())
})

test('a gateway goes on listing and calling, and says why it changes nothing', async () => {
  const server = await cramped(300).serve()
  const made = []
  const refusal = await (async () => {
    for (;;) made.push(await newKey(server, `key ${made.length}`, { rate: '9/day' }))
  })().catch((error) => error.message)
  expect(refusal).toContain(FULL)

  expect(await server.mcp().names()).toHaveLength(6)
  expect((await server.mcp().call('orchard_list_trees')).text).toBe('{"ok":true}')
  // A call that cannot be counted against its quota is not sent.
  await eventually(
    async () => (await server.mcp('/mcp', { key: made[0] }).call('orchard_list_trees')).text,
  ).toContain(FULL)
  await eventually(
    async () => (await server.mcp().call('orchard_list_trees')) && server.output.stderr,
  ).toContain('the call log cannot be written')
  expect(await server.stop()).toBe(0)

  expectSound()
  const roomy = await box.serve()
  for (const key of made) expect((await roomy.get('/mcp/family', key)).status).toBe(200)
  await roomy.stop()
})

test('an import that does not fit changes nothing, and works once there is room', async () => {
  const importing = ['import', box.write('depot.json', manyOperations(2000)), '--base-url', upstream.url]
  const { code, stderr } = await cramped(600).run(importing)
  expect([code, stderr]).toEqual([1, expect.stringContaining(FULL)])
  expectSound()
  expect(await box.json(['tools'])).toHaveLength(6)
  await box.ok(importing)
  expect(await box.ok(['call', 'depot_get_item_1999'])).toBe('{"ok":true}')
})

test('a backup that does not fit leaves no file', async () => {
  const small = cramped(64)
  const { code, stderr } = await small.run(['backup', 'copy.db'])
  expect([code, stderr]).toEqual([1, 'error: No backup was written: the disk is full.\n'])
  expect(readdirSync(small.folder)).toEqual([])
})
