import { expect, test } from 'vitest'
import { eventually } from './harness/hosting.ts'
import { FIRST_TOOLS, READS, releasedServer, tool, twoReplicas } from './harness/releases.ts'

const [HELLO, READ_FILE, DELETE_FILE] = FIRST_TOOLS
const READ_TEXT = tool('read_text', READS)
const deny = (...who) => ['rules', 'add', 'deny', ...who, '--tools', 'files_read_file']

/** A gateway whose server announces each list of tools that it is given. */
async function announcing({ flags = [], serving = [] } = {}) {
  const server = await releasedServer()
  await server.box.ok(server.importing(...flags))
  const gateway = await server.box.serve(serving)
  const announce = (tools) => {
    server.release({ tools })
    return gateway.mcp().call('files_hello', { reload: true })
  }
  const published = async (tools) => {
    const before = await server.history()
    await announce(tools)
    await eventually(server.history).not.toEqual(before)
    expect(await server.waiting()).toBeNull()
  }
  return { ...server, gateway, announce, published }
}

test.for([
  ['a view', ['view', 'set', 'narrow', '--exclude', 'files_read_file'], { views: ['narrow'] }],
  ['a rule', deny(), { local: true }],
])(
  'a successor waits also if the tool that %s excludes went in an earlier release',
  async ([, narrowing, who]) => {
    const g = await announcing()
    await g.box.ok(narrowing)
    await g.published([HELLO, DELETE_FILE])
    await g.published([HELLO])
    await g.announce([HELLO, READ_TEXT])
    await eventually(g.waiting).toMatchObject({
      gains: expect.arrayContaining([expect.objectContaining(who)]),
    })
  },
)

test('a write that goes and returns as a read waits, and a read that returns does not', async () => {
  const g = await announcing()
  await g.published([HELLO])
  await g.published([HELLO, READ_FILE])
  await g.announce([HELLO, READ_FILE, tool('delete_file', READS)])
  await eventually(g.waiting).toMatchObject({ newReads: ['files_delete_file'] })
})

test('a destructive tool that calls itself harmless waits if that would end its approvals', async () => {
  const harmless = [HELLO, READ_FILE, tool('delete_file', { annotations: { destructiveHint: false } })]
  await (await announcing()).published(harmless)

  const g = await announcing({ serving: ['--ask', 'destructive'] })
  await g.announce(harmless)
  await eventually(g.waiting).toMatchObject({ newHarmless: ['files_delete_file'] })
  expect(await g.box.ok(['refresh'])).toContain('files_delete_file would no longer be marked destructive')
})

test("a tool waits if its source excludes another, but not if its source's include asks for it", async () => {
  const including = await announcing({ flags: ['--include', 'files_hello', '--include', 'files_read_*'] })
  await including.published([...FIRST_TOOLS, READ_TEXT])

  const g = await announcing({ flags: ['--exclude', 'files_read_file'] })
  await g.announce([...FIRST_TOOLS, READ_TEXT])
  await eventually(g.waiting).toMatchObject({ added: ['files_read_text'] })
  expect(await g.box.ok(['review', 'files'])).toMatch(
    /The keys \w+, \w+ and the local callers would get access to files_read_text\. Check this/,
  )
})

test('a tool waits if a rule keeps another from a group or a person', async () => {
  const g = await announcing()
  await g.box.ok(deny('--who', 'group:interns', '--who', 'person:ada'))
  await g.announce([...FIRST_TOOLS, READ_TEXT])
  await eventually(g.waiting).toMatchObject({ added: ['files_read_text'] })
  expect(await g.box.ok(['review', 'files'])).toContain(
    'The group interns and the person ada would get access',
  )
})

test("every command knows the groups and scopes of the gateway's flags", async () => {
  const issuer = ['--oidc-issuer', 'http://127.0.0.1:1', '--oidc-audience', 'tools']
  const mappings = ['--oidc-groups', 'dev=files sales=crm', '--oidc-scopes', 'all=*']
  const g = await announcing({ serving: [...issuer, ...mappings] })
  g.release({ tools: [...FIRST_TOOLS, READ_TEXT] })
  const { gains } = await g.box.json(['refresh', '--dry-run'])
  expect(gains).toMatchObject([{ tools: ['files_read_text'], groups: ['dev'], scopes: ['all'] }])
})

test('the schedule of a replica with an older process does not drop a change that waits', async () => {
  const g = await twoReplicas()
  g.release({ tools: [HELLO, READ_FILE, tool('delete_file', READS)] })
  await g.clients[0].call('files_hello', { crash: true })
  await eventually(g.waiting).toMatchObject({ newReads: ['files_delete_file'] })
  await g.a.stop()
  await g.box.ok(['configure', 'files', '--refresh', '1s'])
  for (let second = 0; second < 10; second++) {
    await g.box.clock.advance(1000)
    expect(await g.waiting()).not.toBeNull()
    await g.clients[1].call('files_hello')
  }
})

test('an announcement drops a change that waits only on the replica that read it', async () => {
  const g = await twoReplicas()
  g.release({ tools: [HELLO, READ_FILE, tool('delete_file', READS)] })
  await g.clients[0].call('files_hello', { crash: true })
  await eventually(g.waiting).toMatchObject({ newReads: ['files_delete_file'] })
  const [waiting, history] = [await g.waiting(), await g.history()]
  for (const tools of [FIRST_TOOLS, [...FIRST_TOOLS, READ_TEXT]]) {
    g.release({ tools })
    await g.clients[1].call('files_hello', { reload: true })
    for (let second = 0; second < 5; second++) {
      await g.box.clock.advance(1000)
      expect([await g.waiting(), await g.history()]).toEqual([waiting, history])
    }
  }
  await g.clients[0].call('files_hello', { reload: true })
  await eventually(g.waiting).toBeNull()
})

test('a catalog file that widens a view at start is published, and the log says so', async () => {
  const { box, entry, release, importing, tools } = await releasedServer()
  await box.ok(importing())
  await box.ok(['view', 'set', 'narrow', '--exclude', 'files_read_file'])
  release({ tools: [...FIRST_TOOLS, READ_TEXT] })
  const files = { ...entry, args: [...entry.args, 'release 2'] }
  const gateway = await box.serve(['--config', box.write('toolprism.yaml', { sources: { files } })])
  expect(await tools()).toContain('files_read_text')
  await eventually(() => gateway.output.stderr).toContain(
    'The view narrow gets access to files_read_text. Check this',
  )
})
