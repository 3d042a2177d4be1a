/** Finds principals by the names that the call log shows, and their names by the ids that are stored. */

import { didYouMean, ToolprismError } from '@toolprism/catalog'
import type { KeyRecord } from '@toolprism/catalog/store'
import type { Storage } from '../storage.ts'
import { KEY_PREFIX } from './api-keys.ts'
import { keyPrincipal, PERSON_PREFIX, type Principal, personPrincipal } from './principal.ts'

export async function keyNamed({ store }: Storage, name: string): Promise<KeyRecord> {
  const keys = (await store.keys.all()).filter((key) => key.revokedAt === null)
  const key = keys.find((candidate) => candidate.name === name)
  if (key) return key
  const hint = didYouMean(
    name,
    keys.map((candidate) => candidate.name),
  )
  const shown = name.startsWith(KEY_PREFIX) ? "like that: give the key's name, not the key" : `"${name}"`
  throw new ToolprismError('not_found', `No key in use is named ${shown}.${hint}`)
}

/** Whose a credential or a connection is. Without a name it is nobody's own, but the whole gateway's. */
export async function ownerNamed(storage: Storage, name: string | undefined): Promise<Principal | undefined> {
  return name === undefined ? undefined : principalNamed(storage, name)
}

/** A key by its name, or a person as `oidc:SUBJECT`. */
export async function principalNamed(storage: Storage, name: string): Promise<Principal> {
  if (!name.startsWith(PERSON_PREFIX)) return keyPrincipal(await keyNamed(storage, name))
  const { oidcIssuer } = storage.settings
  if (!oidcIssuer)
    throw new ToolprismError(
      'invalid',
      `${name} is a person, so the issuer must be known. Give --oidc-issuer.`,
    )
  return personPrincipal(oidcIssuer, name.slice(PERSON_PREFIX.length))
}

/** A key's name is stored with the key. A person's id is a hash, so their name has to be saved for lists. */
export async function savePrincipalName({ store }: Storage, { kind, id, name }: Principal): Promise<void> {
  if (kind === 'person') await store.database.set(`name of ${id}`, name)
}

/** The name for each id. One whose name is not known stands for itself. */
export async function principalNames({ store }: Storage, ids: string[]): Promise<Map<string, string>> {
  const names = new Map((await store.keys.all()).map(({ id, name }) => [id, name]))
  for (const id of ids) {
    if (!names.has(id)) names.set(id, (await store.database.get(`name of ${id}`)) ?? id)
  }
  return names
}
