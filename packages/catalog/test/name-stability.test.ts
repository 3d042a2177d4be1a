import fc from 'fast-check'
import { expect, test } from 'vitest'
import { draftOpenApi } from '../src/importers/openapi.ts'
import { compileSource } from '../src/revisions/compile-source.ts'
import { SEEDED } from './compiled.ts'

/** Imports each version in turn. A version is written as `{ 'GET /path': id }`, and so are the names it gets. */
function namesOver(versions, pins = []) {
  let previous
  return versions.map((version, index) => {
    const paths = {}
    for (const [key, operationId] of Object.entries(version)) {
      const [method, path] = key.split(' ')
      paths[path] = { ...paths[path], [method.toLowerCase()]: { operationId } }
    }
    const draft = draftOpenApi({ openapi: '3.1.0', paths })
    previous = compileSource(draft, { source: 'shop', settings: { names: pins[index] }, previous }).edition
    return Object.fromEntries(previous.tools.map(({ method, path, name }) => [`${method} ${path}`, name]))
  })
}

const [DRAFTS, CUSTOMERS] = ['DELETE /drafts/{id}', 'DELETE /customers/{id}']

test.each([
  ['delete_1', 'delete_2'],
  ['delete', 'delete_1'],
  ['getUsingGET', 'getUsingGET_2'],
  ['list', 'list2'],
  ['deleteDraft', 'deleteCustomer'],
])('names stay with their endpoints when %s and %s shift or swap', (first, second) => {
  const [one, shifted, swapped] = namesOver([
    { [DRAFTS]: first },
    { [CUSTOMERS]: first, [DRAFTS]: second },
    { [CUSTOMERS]: second, [DRAFTS]: first },
  ])
  expect(shifted[DRAFTS]).toBe(one[DRAFTS])
  expect(swapped).toEqual(shifted)
})

test.each(['delete_1', 'delete', 'deleteUsingDELETE', 'list2', 'deleteById', 'removeForever'])(
  'an endpoint that reuses the id %s does not get the name, now or later',
  (id) => {
    for (const between of [[], [{}]]) {
      const names = namesOver([{ [DRAFTS]: id }, ...between, { [CUSTOMERS]: id }, { [DRAFTS]: id }])
      expect(names.at(-2)[CUSTOMERS]).not.toBe(names[0][DRAFTS])
      expect(names.at(-1)).toEqual(names[0])
    }
  },
)

test.each([
  ['GET /v1/orders', 'listOrders', 'GET /v2/orders', 'listOrders'],
  ['GET /shop/orders', 'listOrders', 'GET /store/purchases', 'listOrders'],
  ['GET /orders/{id}', 'getOrder', 'GET /shops/{shop}/purchases/{id}', 'getOrder'],
  ['PUT /orders/{id}', 'updateOrder', 'PATCH /orders/{id}', 'updateOrder'],
  [DRAFTS, 'delete_1', 'DELETE /drafts/{draftId}', 'delete_2'],
  [DRAFTS, '', 'DELETE /drafts/{draftId}', ''],
  [DRAFTS, 'delete', 'DELETE /api/v2/drafts/{id}', 'delete_1'],
])('%s (%s) keeps its name as %s (%s)', (before, id, after, laterId) => {
  const [one, two] = namesOver([{ [before]: id }, { [after]: laterId }])
  expect(two[after]).toBe(one[before])
})

test.each([
  ['delete1UsingDELETE', '/drafts', '/customers'],
  ['bulkDelete', '/drafts/bulk', '/customers/bulk'],
  ['deleteExpired', '/draft/expired', '/customer/expired'],
  ['forceDelete', '/drafts', '/customers'],
  ['clearStatus', '/order/status', '/user/status'],
  ['deleteComments', '/drafts/comments', '/customers/comments'],
])('%s takes no name from %s to %s', (id, from, to) => {
  const [one, two] = namesOver([{ [`DELETE ${from}`]: id }, { [`DELETE ${to}`]: id }])
  expect(Object.values(two)).not.toEqual(Object.values(one))
})

test('paths that differ only in their one parameter are different endpoints', () => {
  const [one, two] = namesOver([{ 'GET /v1/{topic}': 'getTopic' }, { 'GET /v1/{key}': 'getKey' }])
  expect(Object.values(two)).not.toEqual(Object.values(one))
})

test('a pinned name is kept for its endpoint, also when that is absent or its parameter is renamed', () => {
  const pins = [{ [DRAFTS]: 'shop_delete_1' }]
  expect(namesOver([{ [CUSTOMERS]: 'delete_1' }], pins)[0][CUSTOMERS]).not.toBe('shop_delete_1')
  const [names] = namesOver([{ [CUSTOMERS]: 'delete_1', 'DELETE /drafts/{key}': 'delete_2' }], pins)
  expect(names['DELETE /drafts/{key}']).toBe('shop_delete_1')
})

test('a name that a pin replaced is not given to another endpoint', () => {
  const pin = { [DRAFTS]: 'discard' }
  const versions = [
    { [DRAFTS]: 'delete' },
    { [DRAFTS]: 'delete' },
    { [DRAFTS]: 'delete_1', [CUSTOMERS]: 'delete' },
  ]
  expect(Object.values(namesOver(versions, [{}, pin, pin])[2])).not.toContain('shop_delete')
})

test('over any history of numbered ids, each name has one endpoint and each endpoint one name', () => {
  const version = fc.record({
    subjects: fc.shuffledSubarray(['drafts', 'customers', 'orders', 'notes']),
    parameter: fc.constantFrom('id', 'key'),
    prefix: fc.constantFrom('', '/v1', '/v2'),
  })
  const written = ({ subjects, parameter, prefix }) =>
    Object.fromEntries(
      subjects.map((subject, at) => [
        `DELETE ${prefix}/${subject}/{${parameter}}`,
        at ? `delete_${at}` : 'delete',
      ]),
    )
  fc.assert(
    fc.property(fc.array(version, { maxLength: 6 }), (versions) => {
      const given = namesOver(versions.map(written)).flatMap(Object.entries)
      const pairs = given.map(([key, name]) => [key.split('/').at(-2), name])
      const distinct = (values) => new Set(values).size
      expect(distinct(pairs.map(([, name]) => name))).toBe(distinct(pairs.map(String)))
      expect(distinct(pairs.map(([subject]) => subject))).toBe(distinct(pairs.map(String)))
    }),
    SEEDED,
  )
})
