/** The client that the user works with. An address may name one; any other page shows the one chosen last. */
import { CLIENTS } from '../../src/http/console/contract.ts'
import type { Query } from '../route.ts'

const LAST_CLIENT = 'toolprism.client'

/** A profile of the operator's own is not kept, since it may be gone by the next visit. */
export function chosenClient({ client }: Query): string | undefined {
  return client ?? CLIENTS.find(({ id }) => id === localStorage.getItem(LAST_CLIENT))?.id
}

export function rememberClient(client: string): void {
  localStorage.setItem(LAST_CLIENT, client)
}

export function titleOfClient(client: string): string {
  return CLIENTS.find(({ id }) => id === client)?.title ?? client
}
