import { existsSync, rmSync, writeFileSync } from 'node:fs'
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
