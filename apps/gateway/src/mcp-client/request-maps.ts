import type { Client } from '@modelcontextprotocol/client'
import { InFlight } from '../workers/in-flight.ts'

/** Private fields of the SDK's client, each a `Map` with an entry for every open request. A test checks how it uses them. */
export const REQUEST_MAPS = ['_responseHandlers', '_progressHandlers', '_timeoutInfo']

/** Keeps finished calls out of the old generation: see `InFlight`. Call it before the client sends a request. */
export function replaceRequestMaps(client: Client): void {
  for (const name of REQUEST_MAPS) Reflect.set(client, name, new InFlight())
}
