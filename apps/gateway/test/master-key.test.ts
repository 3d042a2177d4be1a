import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { sql, twoSources } from './harness/hosting.ts'

const TOKEN = 'x7Gq2LmZp9RtY4vKb8NwC3dHs6JfA1eU'
const input = { input: 'made-up-token' }
const secretAddress = (box, url, source) =>
  box.run(['configure', source, '--base-url', `${url}/hooks/${TOKEN}`])

const STORED = {
  'a credential': (box) => box.ok(['secret', 'set', 'orchard'], input),
  'a token in an address': (box, url) => secretAddress(box, url, 'orchard'),
  'a token that only an earlier revision has': async (box, url) => {
    await secretAddress(box, url, 'orchard')
    await box.ok(['rollback'])
  },
}
const LOSSES = {
  missing: (file) => rmSync(file),
  wrong: (file) => writeFileSync(file, 'some other master key'),
}

describe.each(Object.entries(STORED))('beside %s', (_, store) => {
  test.each(Object.entries(LOSSES))(
    'a %s key is reported and encrypts nothing, until the loss is accepted',
    async (loss, lose) => {
      const { box, upstream } = await twoSources()
      const file = join(box.data, 'master.key')
      await store(box, upstream.url)
      lose(file)
      const refusals = [
        await box.run(['serve', '--port', '0']),
        await box.run(['stdio']),
        await box.run(['secret', 'set', 'harbour'], input),
        await secretAddress(box, upstream.url, 'harbour'),
      ]
      for (const { code, stderr } of refusals)
        expect([code, stderr]).toEqual([1, expect.stringContaining('master key')])
      expect((await box.json(['doctor'])).counts.master_key).toBe(1)
      expect(existsSync(file)).toBe(loss === 'wrong')

      expect(await box.ok(['secret', 'remove-unreadable'])).toMatch(/of orchard.*add --yes/)
      expect((await box.run(['secret', 'set', 'harbour'], input)).code).toBe(1)
      await box.ok(['secret', 'remove-unreadable', '--yes'])
      await secretAddress(box, upstream.url, 'orchard')
      await box.ok(['secret', 'set', 'orchard'], input)
      await box.ok(['call', 'orchard_list_trees'])
      expect((await box.json(['doctor'])).counts.master_key).toBe(0)
    },
  )
})

test('a database with credentials under two keys still serves, and loses only those of the other', async () => {
  const [{ box }, { box: other }] = [await twoSources(), await twoSources()]
  for (const each of [box, other]) await each.ok(['secret', 'set', 'harbour'], input)
  await box.ok(['secret', 'set', 'orchard'], input)
  const [{ sealed }] = sql(other, 'select sealed from secrets')
  sql(box, `update secrets set sealed = '${sealed}' where source like 'harbour%'`)

  expect((await box.serve()).output.stderr).toMatch(/\["harbour"\].*another master key/)
  expect(await box.ok(['doctor'])).toContain('does not open the credentials of harbour.')
  await box.ok(['secret', 'remove-unreadable', '--yes'])
  expect(await box.json(['secret', 'list'])).toMatchObject([{ source: 'orchard' }])
})

test.each([
  ['is a folder', (file) => mkdirSync(file), 'cannot be read'],
  ['is a link that leads nowhere', (file) => symlinkSync(`${file}.unmounted`, file), 'cannot be read'],
  ['is too short', (file) => writeFileSync(file, 'short'), 'at least 16 characters'],
])('nothing is removed while master.key %s', async (_, harm, message) => {
  const { box } = await twoSources()
  const file = join(box.data, 'master.key')
  await box.ok(['secret', 'set', 'orchard'], input)
  await box.ok(['backup', 'copy.db'])
  renameSync(file, `${file}.kept`)
  harm(file)
  for (const words of [
    'secret remove-unreadable --yes',
    'restore copy.db --without-unreadable',
    'restore copy.db',
  ]) {
    const { code, stderr } = await box.run(words.split(' '))
    expect([words, code, stderr]).toEqual([words, 1, expect.stringContaining(message)])
  }
  expect(sql(box, 'select 1 from secrets')).toHaveLength(1)
})

describe('while no secret is stored', () => {
  const withKey = (name) => ({ env: { TOOLPRISM_MASTER_KEY: name && `the ${name} master key of the tests` } })
  const set = (box, name) => box.run(['secret', 'set', 'orchard'], { ...input, ...withKey(name) })

  test("a command without the gateway's key stores none, and makes no key", async () => {
    const { box } = await twoSources()
    await box.serve([], withKey('first'))
    for (const name of ['', 'second'])
      expect(await set(box, name)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('was started with a master key'),
      })
    expect(existsSync(join(box.data, 'master.key'))).toBe(false)
    expect((await set(box, 'first')).code).toBe(0)
  })

  test.each(['second', ''])('the gateway can start with the key "%s" instead', async (name) => {
    const { box } = await twoSources()
    for (const each of ['first', name]) await (await box.serve([], withKey(each))).stop()
    expect((await set(box, name)).code).toBe(0)
  })

  test('a lost key leaves no check value behind', async () => {
    const { box } = await twoSources()
    await (await box.serve([], withKey('first'))).stop()
    await set(box, 'first')
    await box.ok(['secret', 'remove-unreadable', '--yes'])
    expect((await set(box, '')).code).toBe(0)
  })
})
