import { Client } from '@modelcontextprotocol/client'
import { expect, test } from 'vitest'
import { InFlight } from '../workers/in-flight.ts'
import { REQUEST_MAPS, replaceRequestMaps } from './request-maps.ts'

function sourceOfClassAndParents(type) {
  return type === Function.prototype
    ? ''
    : String(type) + sourceOfClassAndParents(Object.getPrototypeOf(type))
}

test.each(REQUEST_MAPS)("the SDK's client has the map %s, and needs only what replaces it", (name) => {
  const client = new Client({ name: 'test', version: '1' })
  expect(client[name]).toBeInstanceOf(Map)
  replaceRequestMaps(client)
  expect(client[name]).toBeInstanceOf(InFlight)
  // When the client closes, it moves one of the maps to the variable `responseHandlers`.
  const source = sourceOfClassAndParents(Client).replaceAll(/\bresponseHandlers\b/g, 'this._responseHandlers')
  const uses = [...source.matchAll(new RegExp(`\\b${name}(.\\w*)`, 'g'))].map(([, after]) => after)
  const members = uses.filter((after) => !' ;`'.includes(after))
  const offered = Object.getOwnPropertyNames(InFlight.prototype).map((member) => `.${member}`)
  expect(members).toContain('.set')
  expect(offered).toEqual(expect.arrayContaining(members))
})
