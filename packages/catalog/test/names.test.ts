import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { identityKey, nameTools } from '../src/model/names.ts'
import { SEEDED } from './compiled.ts'

const naming = (more = {}) => ({
  source: 'shop',
  prefix: true,
  incumbents: [],
  retired: [],
  pinned: {},
  takenElsewhere: () => false,
  ...more,
})
const get = (original, path = '/x') => ({ original, method: 'GET', path })
const withNames = (operations, names) =>
  operations.map((operation, at) => ({ ...operation, name: names[at] }))

const word = fc.constantFrom(
  'get',
  'List',
  'user',
  'URLs',
  'by',
  'ID',
  'search',
  'tools',
  'é',
  '名',
  '2',
  'administratively',
)
const id = fc.oneof(
  fc
    .array(word, { maxLength: 12 })
    .chain((words) => fc.constantFrom('', '_', '/', '.').map((gap) => words.join(gap))),
  fc.string({ unit: 'binary' }),
)
const operations = fc.uniqueArray(
  fc.record({ original: id, method: fc.constantFrom('GET', 'POST'), path: id.map((text) => `/${text}`) }),
  { selector: identityKey, maxLength: 25 },
)
const sources = fc.record({
  source: fc.constantFrom('shop', 'search', 'get', 'a'.repeat(64)),
  prefix: fc.boolean(),
})

describe('a tool name', () => {
  test.each([
    [get('listOrders'), 'shop_list_orders'],
    [get('shop.orders.get'), 'shop_orders_get'],
    [get('shopping/list'), 'shop_shopping_list'],
    [get('getHTTPProxyURLs'), 'shop_get_http_proxy_urls'],
    [get('créerCommande'), 'shop_creer_commande'],
    [get('', '/orders/{id}/items'), 'shop_get_orders_by_id_items'],
  ])('of %j is %s', (operation, name) => {
    expect(nameTools([operation], naming())).toEqual([name])
  })

  test('that is too long keeps its verb and its last words', () => {
    const [name] = nameTools(
      [get('listTheSelectedRepositoriesForAnOrganizationLevelDependabotSecret')],
      naming(),
    )
    expect(name).toMatch(/^shop_list_.*dependabot_secret_[a-z0-9]{4}$/)
  })

  test('is legal, unique, not reserved and not taken, whatever the ids', () => {
    const takenElsewhere = (name) => name.length % 5 === 0 && !/_\w{8}$/.test(name)
    fc.assert(
      fc.property(operations, sources, (all, source) => {
        const names = nameTools(all, naming({ ...source, takenElsewhere }))
        expect(new Set(names).size).toBe(all.length)
        for (const name of names) {
          expect(name).toMatch(/^[a-z][a-z0-9_]{0,47}$/)
          expect(['search_tools', 'get_tool', 'call_tool', 'read_result']).not.toContain(name)
          expect(takenElsewhere(name)).toBe(false)
        }
      }),
      SEEDED,
    )
  })

  test('stays when other operations come, go and change places', () => {
    fc.assert(
      fc.property(operations, sources, fc.nat(25), fc.nat(25), (all, source, arrivals, departures) => {
        const earlier = all.slice(arrivals)
        const incumbents = withNames(earlier, nameTools(earlier, naming(source)))
        const later = all.slice(0, Math.max(0, all.length - departures)).reverse()
        const renamed = withNames(later, nameTools(later, naming({ ...source, incumbents })))
        for (const now of renamed) {
          const kept = incumbents.find((given) => identityKey(given) === identityKey(now))
          const heldBy = incumbents.find((given) => given.name === now.name)
          if (kept) expect(now.name).toBe(kept.name)
          else if (heldBy) expect(now.original).toBe(heldBy.original)
        }
      }),
      SEEDED,
    )
  })

  test('follows an operation whose id or path changed', () => {
    const incumbents = withNames([get('a', '/a'), get('b', '/b')], ['shop_a', 'shop_b'])
    expect(nameTools([get('a', '/v2/a'), get('renamed', '/b')], naming({ incumbents }))).toEqual([
      'shop_a',
      'shop_b',
    ])
  })
})
