import {
  chmodSync,
  chownSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { openSqlite } from '../../../packages/catalog/src/store/sqlite.ts'
import { copyCheckedBackup } from '../../../packages/catalog/src/store/sqlite-restore.ts'
import { restored, twoSources } from './harness/hosting.ts'
import { ROOT, sandbox } from './harness/sandbox.ts'

const env = { TOOLPRISM_MASTER_KEY: 'the master key of the tests' }
let files

/** A backup with the keys `kept` and `leaver`, and the state after it, in which `leaver` has given way to `late`. */
beforeAll(async () => {
  const { box } = await twoSources(env)
  const file = (name) => join(box.folder, name)
  files = { backup: file('backup.db'), plainCopy: file('plain.db'), later: join(box.data, 'toolprism.db') }
  await box.ok(['secret', 'set', 'orchard'], { input: 'kept-token' })
  for (const name of ['kept', 'leaver']) await box.ok(['key', 'create', name])
  await box.ok(['backup', files.backup])
  copyFileSync(files.later, files.plainCopy)
  await box.ok(['key', 'revoke', 'leaver'])
  await box.ok(['key', 'create', 'late'])
  await box.ok(['remove', 'harbour'])
})

const later = () => restored({ 'toolprism.db': files.later }, env)
const databaseOf = (box) => join(box.data, 'toolprism.db')
const keysOf = async (box, ...flags) =>
  (await box.json(['key', 'list', ...flags]))
    .flatMap(({ name, status }) => (status === 'active' ? name : []))
    .sort()

test('it says what came back, and keeps what it replaced', async () => {
  const box = later()
  const text = await box.ok(['restore', files.backup])
  expect(text).toMatch(/revision 1: 2 sources.*\n.*work again.*: leaver\n.*no longer work: late\n/)
  expect(await keysOf(box)).toEqual(['kept', 'leaver'])
  expect(await keysOf(box, '--data', /was saved in (.*)\.$/.exec(text)[1])).toEqual(['kept', 'late'])
  expect(statSync(databaseOf(box)).mode & 0o077).toBe(0)
  await box.ok(['call', 'orchard_list_trees'])
})

test('it names the keys that were narrowed after the backup', async () => {
  const box = sandbox()
  for (const name of ['narrowed', 'shortened', 'widened'])
    await box.ok(['key', 'create', name, '--rate', '5/min'])
  const backup = join(box.folder, 'keys.db')
  await box.ok(['backup', backup])
  await box.ok(['key', 'set', 'narrowed', '--read-only'])
  await box.ok(['key', 'set', 'shortened', '--expires', '1d'])
  await box.ok(['key', 'set', 'widened', '--unset', 'rate'])
  const [, names] = /that you removed after the backup: (.*)/.exec(await box.ok(['restore', backup]))
  expect(names.split(', ').sort()).toEqual(['narrowed', 'shortened'])
})

test.each([
  ['is missing', (file) => rmSync(file)],
  ['is garbage', (file) => writeFileSync(file, 'garbage '.repeat(999))],
  ['has lost its end', (file) => writeFileSync(file, readFileSync(file).subarray(0, 9000))],
])('it works when the present database %s', async (_, harm) => {
  const box = later()
  harm(databaseOf(box))
  const before = existsSync(databaseOf(box)) && readFileSync(databaseOf(box))
  const { keys, revivedKeys, keptIn } = await box.json(['restore', files.backup])
  expect([keys.sort(), revivedKeys]).toEqual([await keysOf(box), null])
  expect(before ? readFileSync(join(keptIn, 'toolprism.db')).equals(before) : keptIn === null).toBe(true)
})

test('a backup of format 1 is upgraded, and is itself left as it is', async () => {
  const box = sandbox({ TOOLPRISM_MASTER_KEY: 'the master key of the fixtures' })
  const bytes = readFileSync(join(ROOT, 'apps/gateway/test/formats/1.db'))
  const { tools } = await box.json(['restore', box.write('old.db', bytes)])
  expect([tools > 0, readFileSync(join(box.folder, 'old.db')).equals(bytes)]).toEqual([true, true])
  expect(await box.json(['tools'])).toHaveLength(tools)
})

const withSql = (statement) => (file) => openSqlite(file).exec(statement).close()

test.each([
  ['does not exist', (file) => rmSync(file)],
  ['is no database', (file) => writeFileSync(file, 'garbage '.repeat(999))],
  ['is not a Toolprism database', (file) => writeFileSync(file, '')],
  ['is not a Toolprism database', withSql('drop table keys')],
  ['is damaged', (file) => writeFileSync(file, readFileSync(file).fill(7, 20_000, 40_000))],
  ['a newer version', withSql('insert into migrations values (98), (99)')],
  ['no such column', withSql('alter table secrets rename column sealed to other')],
  ['cannot be read', withSql('delete from editions')],
  ['master key', () => {}, { TOOLPRISM_MASTER_KEY: 'another master key' }],
  ['master key', () => {}, { TOOLPRISM_MASTER_KEY: '' }],
])('a backup is refused with "%s", and nothing changes', async (message, harm, otherEnv = {}) => {
  const box = later()
  harm(box.write('bad.db', readFileSync(files.backup)))
  const { code, stderr } = await box.run(['restore', 'bad.db'], { env: otherEnv })
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)])
  expect(readdirSync(box.data)).toEqual(['toolprism.db'])
  expect(readFileSync(databaseOf(box)).equals(readFileSync(files.later))).toBe(true)
})

test('without its master key, a backup can be restored without its credentials', async () => {
  const box = sandbox()
  const report = await box.json(['restore', files.backup, '--without-unreadable'])
  expect(report).toMatchObject({ sources: 2, credentials: 0, lostCredentials: ['orchard'] })
  await box.ok(['secret', 'set', 'orchard'], { input: 'new-token' })
})

describe('after a crash', () => {
  let crashed
  const refusals = []
  beforeAll(async () => {
    crashed = later()
    const { child, exited } = await crashed.built.serve()
    await crashed.ok(['key', 'create', 'last'])
    child.kill('SIGSTOP')
    const file = databaseOf(crashed)
    const bytes = readFileSync(file)
    for (const content of [readFileSync(files.backup), 'garbage '.repeat(999), bytes]) {
      writeFileSync(file, content)
      refusals.push((await crashed.run(['restore', files.backup])).stderr)
    }
    child.kill('SIGKILL')
    await exited
  })

  test('until then, restore refuses, whatever has become of the file', () => {
    expect(refusals).toEqual(Array(3).fill(expect.stringContaining('The database is in use')))
  })

  function copyOfCrashed() {
    const names = readdirSync(crashed.data)
    return restored(Object.fromEntries(names.map((name) => [name, join(crashed.data, name)])), env)
  }

  test("a database's own -wal file is used", async () => {
    expect(await keysOf(copyOfCrashed())).toEqual(['kept', 'last', 'late'])
  })

  test.each([
    ['a backup', 'backup'],
    ['an earlier copy of the file', 'plainCopy'],
    ['the file as it was before the start', 'later'],
    ['nothing', undefined],
  ])('%s beside the -wal file is refused and unharmed, and restore mends it', async (_, name) => {
    const box = copyOfCrashed()
    if (name) copyFileSync(files[name], databaseOf(box))
    else rmSync(databaseOf(box))
    expect((await box.run(['sources'])).stderr).toContain('toolprism.db-wal belongs to another database')
    expect(
      name ? readFileSync(databaseOf(box)).equals(readFileSync(files[name])) : !existsSync(databaseOf(box)),
    ).toBe(true)
    const { keptIn } = await box.json(['restore', files.backup])
    expect(readdirSync(keptIn)).toContain('toolprism.db-wal')
    expect(await keysOf(box)).toEqual(['kept', 'leaver'])
  })
})

const NOBODY = 65_534
const isRoot = process.geteuid() === 0

test("what root makes in a user's folder belongs to that user", async ({ skip }) => {
  if (!isRoot) {
    console.warn('Not tested, since it needs root: the owner of new files.')
    skip()
  }
  const box = sandbox()
  mkdirSync(box.data)
  chownSync(box.data, NOBODY, NOBODY)
  await box.ok(['key', 'create', 'first'])
  await box.ok(['restore', files.backup, '--without-unreadable'])
  await box.ok(['secret', 'set', 'orchard'], { input: 'new-token' })
  const names = readdirSync(box.data, { recursive: true })
  expect(names).toEqual(expect.arrayContaining(['master.key', 'toolprism.db']))
  expect(names.filter((name) => statSync(join(box.data, name)).uid !== NOBODY)).toEqual([])
})

test.each([
  ['in a read-only folder is copied', 0o444, 0o555, undefined],
  ['that may not be read is not called damaged', 0o000, 0o555, /^cannot be read: EACCES/],
  ['in a closed folder is not called missing', 0o444, 0o000, /^cannot be read: EACCES/],
])('a backup %s', (_, fileMode, folderMode, refusal) => {
  const box = sandbox()
  const [backup, copy] = [
    box.write('shelf/cold.db', readFileSync(files.plainCopy)),
    join(box.folder, 'copy.db'),
  ]
  chmodSync(box.folder, 0o777)
  chmodSync(backup, fileMode)
  chmodSync(join(box.folder, 'shelf'), folderMode)
  // Root may read and write anything.
  if (isRoot) process.seteuid(NOBODY)
  try {
    if (refusal) expect(() => copyCheckedBackup(backup, copy)).toThrow(refusal)
    else copyCheckedBackup(backup, copy)
  } finally {
    if (isRoot) process.seteuid(0)
    chmodSync(join(box.folder, 'shelf'), 0o700)
  }
  expect(existsSync(copy) && statSync(copy).size > 0).toBe(!refusal)
})
