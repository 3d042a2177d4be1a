/** Two replicas take random admin operations at once, and are killed in the middle of some. */
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { api } from '../harness/documents.ts'
import { databaseEnv } from '../harness/hosting.ts'
import { sandbox } from '../harness/sandbox.ts'
import { standIn } from '../harness/stand-in.ts'

const STEPS = 80
const HISTORY = 4
const operation = fc.record({
  kind: fc.constantFrom(
    'import',
    'import',
    'remove',
    'secret',
    'configure',
    'rollback',
    'rollback',
    'view',
    'key',
  ),
  source: fc.constantFrom('a', 'b'),
  back: fc.integer({ min: 1, max: HISTORY - 1 }),
})
const step = fc.record({
  operations: fc.tuple(operation, operation),
  kill: fc.oneof(
    { arbitrary: fc.constant(undefined), weight: 3 },
    {
      arbitrary: fc.record({ replica: fc.nat(1), afterMs: fc.constantFrom(2, 5, 10, 20, 40, 200, 400) }),
      weight: 1,
    },
  ),
})

/** The request for an operation. `mark` is in all that it stores, and differs for each. */
function requestOf({ kind, source, back }, { mark, revision, baseUrl }) {
  const document = api({ 'GET /same': { operationId: 'same' }, [`GET /${mark}`]: { operationId: mark } })
  const headers = { 'X-Api-Key': `made-up-key-${mark}` }
  return {
    import: ['POST', '/sources', { name: source, document, settings: { baseUrl, headers } }],
    remove: ['DELETE', `/sources/${source}`],
    secret: ['PUT', `/sources/${source}/secret`, { secret: `made-up-token-${mark}` }],
    configure: ['PATCH', `/sources/${source}`, { headers, timeout: `${10 + back}s` }],
    rollback: ['POST', '/rollback', { revision: Math.max(1, revision - back) }],
    view: ['PUT', '/views/v', { instructions: mark }],
    key: ['POST', '/keys', { name: mark }],
  }[kind]
}

test('the catalog always reads, no secret lacks its source, and what was confirmed stays', async () => {
  const [box, upstream] = [
    sandbox({ ...(await databaseEnv()), TOOLPRISM_HISTORY: `${HISTORY}` }),
    await standIn(),
  ]
  const admin = await box.ok(['key', 'create', 'admin', '--admin'])
  const replicas = [await box.built.serve(), await box.built.serve()]
  onTestFinished(() => Promise.all(replicas.map(({ child, exited }) => child.kill('SIGKILL') && exited)))
  const confirmedKeys = []
  const outcomes = { confirmed: 0, lost: 0 }

  for (const [index, { operations, kill }] of fc
    .sample(step, { seed: 20_261_229, numRuns: STEPS })
    .entries()) {
    const [{ revision = 0 } = {}] = await box.json(['history'])
    const answers = operations.map(async (one, replica) => {
      const mark = `m${index}x${replica}`
      const [method, path, body] = requestOf(one, { mark, revision, baseUrl: upstream.url })
      const answer = await replicas[replica].api(method, path, body, admin).catch(() => undefined)
      if (!answer) outcomes.lost++
      else if (!answer.error) outcomes.confirmed++
      else expect(['not_found', 'conflict'], `${mark}: ${answer.error.message}`).toContain(answer.error.code)
      if (one.kind === 'key' && answer?.key) confirmedKeys.push(mark)
      return answer?.published ? answer.revision : 0
    })
    if (kill) {
      await sleep(kill.afterMs)
      replicas[kill.replica].child.kill('SIGKILL')
      await replicas[kill.replica].exited
      replicas[kill.replica] = await box.built.serve()
    }
    const confirmedRevision = Math.max(...(await Promise.all(answers)))
    // A change from tomorrow, whose clean-up spares no edition for being new.
    box.clock.jump(86_400_000)
    if (index % 4 === 0) await box.ok(['view', 'set', 'later', '--instructions', `${index}`])

    const history = await box.json(['history'])
    expect(history[0]?.revision ?? 0).toBeGreaterThanOrEqual(confirmedRevision)
    for (const { revision } of history) await box.ok(['rollback', `${revision}`, '--dry-run'])
    const sources = (await box.json(['sources'])).map(({ name }) => name)
    const withSecret = (await box.json(['secret', 'list'])).map(({ source }) => source)
    expect(sources, `step ${index}`).toEqual(expect.arrayContaining(withSecret))
    for (const source of sources) await box.ok(['call', `${source}_same`])
    // An import and its key are published together.
    const [, imported] = /^import (\w+)$/.exec(history[0]?.summary) ?? []
    if (imported) expect(withSecret, `step ${index}`).toContain(imported)
  }
  expect((await box.json(['key', 'list'])).map(({ name }) => name)).toEqual(
    expect.arrayContaining(confirmedKeys),
  )
  expect([outcomes.confirmed > STEPS / 2, outcomes.lost > 0]).toEqual([true, true])
}, 900_000)
