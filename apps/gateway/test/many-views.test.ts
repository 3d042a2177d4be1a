/** What streams, scopes and saved views cost, counted in looks at tools and queries. */

import { IncomingMessage, ServerResponse } from 'node:http'
import { Socket } from 'node:net'
import { CallerRules, Catalog } from '@toolprism/catalog'
import { matchRoute, planView, Selection, savedViewsWith, selectionFor } from '@toolprism/views'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { OpenRequests } from '../src/http/open-requests.ts'
import { Streams } from '../src/mcp-server/streams.ts'
import { ProgressiveSessions } from '../src/progressive-session.ts'
import { testClock } from './harness/clock.ts'
import { sandbox } from './harness/sandbox.ts'

const numbered = (count, make) => Array.from({ length: count }, (_, n) => make(n))
const SETTINGS = { profiles: [], autoMode: true, resultLimit: 20_000, hasResultLinks: true }
const CLIENT = { name: '', version: '', userAgent: '' }

/** 100 families of 40 tools. Only matching a pattern reads a tool's id, so `matched` counts that work. */
function catalogOf(manifest = {}) {
  const counts = { matched: 0 }
  const countingIds = {
    get original() {
      counts.matched++
      return 'get'
    },
  }
  const toolOf = (family, n) =>
    Object.assign(Object.create(countingIds), {
      ...{ name: `${family}_get_${n}`, source: family, family, group: 'all', readOnly: true, bytes: 1 },
      hash: `${family.slice(1)}a${n}`.padEnd(12, 'f'),
    })
  const sources = numbered(100, (f) => ({
    name: `f${f}`,
    settings: {},
    location: { type: 'upload' },
    edition: { tools: numbered(40, (n) => toolOf(`f${f}`, n)), families: {} },
  }))
  const whole = { sources: {}, tools: {}, families: {}, views: {}, ...manifest }
  return { catalog: new Catalog(1, whole, sources, undefined), counts }
}

const planOf = (catalog, address, scope = {}) =>
  planView(Selection.of(catalog, [scope]), address, CLIENT, {
    ...SETTINGS,
    rules: CallerRules.of(catalog, []),
  })

describe('with 250 saved views', () => {
  const views = Object.fromEntries(numbered(250, (n) => [`v${n}`, { exclude: [`f${n % 100}_*_${n % 7}`] }]))

  test('a route matches the patterns of its own view only, and a misspelt one those of three', () => {
    const { catalog, counts } = catalogOf({ views })
    expect(planOf(catalog, { path: '/mcp/view/v1' }, { readOnly: true }).selection.tools).toHaveLength(3999)
    expect(counts.matched).toBeLessThanOrEqual(4000)
    expect(() => planOf(catalog, { path: '/mcp/view/v1x' })).toThrow('Did you mean v1')
    expect(counts.matched).toBeLessThanOrEqual(4 * 4000)
  })

  test('no view is matched twice, even after its selection has left the cache', async () => {
    const { catalog, counts } = catalogOf({ views })
    const visit = (n) => planOf(catalog, { path: `/mcp/view/v${n}` }).selection
    const [first] = numbered(250, visit)
    counts.matched = 0
    expect(visit(0)).not.toBe(first)
    expect(await savedViewsWith(Selection.of(catalog, [{ families: ['f3'] }]))).toHaveLength(250)
    expect(counts.matched).toBe(0)
  })
})

describe('a long match', () => {
  /** Each look at the time finds a millisecond gone. */
  function slowMachine() {
    let now = performance.now()
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => ++now)
    onTestFinished(() => clock.mockRestore())
  }
  const views = { few: { include: ['*_get_1'] } }

  test.each([
    ["a key's view", (catalog, turn) => selectionFor(catalog, { scope: {}, view: 'few' }, [], turn)],
    ["a route's view", (catalog, turn) => matchRoute(Selection.of(catalog, []), '/mcp/view/few', turn)],
    [
      'the view that a misspelt route suggests',
      (catalog, turn) => matchRoute(Selection.of(catalog, []), '/mcp/view/feww', turn),
    ],
  ])('of %s is done in turns, and once for all who ask', async (_, match) => {
    const { catalog, counts } = catalogOf({ views })
    slowMachine()
    const seen = []
    const turn = async () => seen.push(counts.matched)
    await Promise.all([match(catalog, turn), match(catalog, turn)])
    const slices = [...seen, counts.matched].map((count, at) => count - (seen[at - 1] ?? 0))
    expect(Math.max(...slices)).toBeLessThan(10)
    expect(planOf(catalog, { path: '/mcp/view/few' }).selection.size).toBe(100)
    expect(counts.matched).toBe(3900)
  })

  test('that is half done gives the whole selection to whoever cannot wait', async () => {
    const { catalog } = catalogOf({ views })
    slowMachine()
    const waiting = selectionFor(catalog, { scope: {}, view: 'few' }, [], async () => {})
    expect(planOf(catalog, { path: '/mcp/view/few' }).selection.size).toBe(100)
    expect((await waiting).size).toBe(100)
  })
})

test("a family's counts are right whether a scope takes all of it or a part", () => {
  const { catalog } = catalogOf()
  const { families } = Selection.of(catalog, [{ families: ['f1', 'f2'] }, { exclude: ['f2_get_1*'] }])
  expect([...families.values()].map(({ name, groups }) => [name, groups()])).toEqual([
    ['f1', [{ name: 'all', tools: 40, bytes: 80 }]],
    ['f2', [{ name: 'all', tools: 29, bytes: 58 }]],
  ])
})

describe('200 open streams', () => {
  function openStreams() {
    const state = { catalog: catalogOf().catalog, looks: [], announced: [], ended: [] }
    const endedAmong = vi.fn(async (sessions) => sessions.filter(({ id }) => id === 's7'))
    const streams = new Streams({ endedAmong }, 500)
    for (let n = 0; n < 200; n++) {
      const view = () => ({ plan: planOf(state.catalog, { path: '/mcp', family: `f${n % 100}` }) })
      streams.add(
        {
          principalId: n < 199 ? 'many' : 'one',
          session: { id: `s${n}` },
          async reopen() {
            state.looks.push(n)
            return view()
          },
          announce: () => state.announced.push(n),
          end: () => state.ended.push(n),
        },
        view(),
      )
    }
    return { streams, state, endedAmong }
  }

  test('are looked at once for a revision, with other work in between, and only those that changed are told', async () => {
    const { streams, state } = openStreams()
    state.catalog = catalogOf({ tools: { f5_get_1: { description: 'New' } } }).catalog
    state.looks = []
    const following = streams.follow(state.catalog)
    await new Promise((resolve) => setImmediate(resolve))
    expect(state.looks.length).toBeLessThan(3)
    await following
    await streams.follow(state.catalog)
    expect([state.looks.length, state.looks.slice(0, 2), state.announced]).toEqual([200, [0, 199], [5, 105]])
  })

  test('have their sessions checked together', async () => {
    const { streams, state, endedAmong } = openStreams()
    await streams.endWithTheirSessions()
    expect([endedAmong.mock.calls.length, state.ended]).toEqual([1, [7]])
  })

  test('have each key checked once', () => {
    const authenticate = vi.fn(async () => {})
    const requests = new OpenRequests({ authenticate }, testClock(), () => {})
    const response = () => new ServerResponse(new IncomingMessage(new Socket()))
    for (let n = 0; n < 200; n++) requests.add(response(), `Bearer ${n % 2}`)
    requests.checkAll()
    expect(authenticate).toHaveBeenCalledTimes(2)
  })
})

test("a key's 100 held searches ask the store about as often as a few would", async () => {
  const clock = testClock()
  clock.pause()
  const found = vi.fn(async () => ({ listed: 0 }))
  const sessions = new ProgressiveSessions({ clock, store: { sessions: { found, add: async () => 1 } } })
  const context = { caller: { principal: { id: 'one' } }, plan: {} }
  const options = { announceChange: async () => {}, signal: new AbortController().signal }
  await clock.advanceUntil(
    Promise.all(numbered(100, (n) => sessions.session(`s${n}`, context).add(['a'], options))),
  )
  expect(found.mock.calls.length).toBeLessThan(300)
})

test('a stream past --max-streams is refused by name, until another closes', async () => {
  const gateway = await sandbox().serve(['--max-streams', '1'])
  const listen = (signal) =>
    gateway.mcp().post('subscriptions/listen', { notifications: { toolsListChanged: true } }, signal)
  const leaving = new AbortController()
  const first = await listen(leaving.signal)
  const second = await listen()
  expect([first.status, second.status]).toEqual([200, 429])
  expect(await second.text()).toContain('at most 1 open streams (--max-streams)')
  leaving.abort()
  await expect.poll(async () => (await listen()).status).toBe(200)
})
