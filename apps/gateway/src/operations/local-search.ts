/** One search for the command line. It sets up only those parts of a gateway that decide a search's answer. */

import { CatalogReader, CatalogSearch } from '@toolprism/catalog'
import { type FoundTools, findTools, selectionFor, type ToolQuery } from '@toolprism/views'
import { Learner } from '../activity/learner.ts'
import type { Caller } from '../auth/principal.ts'
import { ruleNamesOf } from '../auth/rule-names.ts'
import { checkQueryLength } from '../config/request-limits.ts'
import { CredentialArguments } from '../credentials/credential-arguments.ts'
import { Vault } from '../credentials/vault.ts'
import type { Storage } from '../storage.ts'

/** It answers as `searchTools` does on a gateway. */
export async function searchLocally(storage: Storage, caller: Caller, query: ToolQuery): Promise<FoundTools> {
  const { store, settings, masterKey, clock } = storage
  const principalId = caller.principal.id
  const latest = await new CatalogReader(store).latest()
  const vault = new Vault(store.secrets, masterKey, clock)
  const credentialArguments = new CredentialArguments({ store, vault }, () => {})
  await credentialArguments.follow(latest)
  const catalog = credentialArguments.catalogFor(latest, principalId)
  const selection = await selectionFor(catalog, caller, ruleNamesOf(caller))

  const search = new CatalogSearch(store.segments)
  try {
    if (!settings.noLearning) await new Learner(store.learning, search, clock).load()
    const checkQuery = (text: string): void => checkQueryLength(text, settings)
    return await findTools({ plan: { selection }, host: { search, principalId, checkQuery } }, query)
  } finally {
    await search.close()
  }
}
