/** The OAuth clients of a source are one shared secret, which goes with no call. */
import { CLIENT_SCHEME } from '../reserved-schemes.ts'
import { type OAuthClient, type OAuthClients, SHARED, type Vault } from '../vault.ts'

export interface StoredClients extends OAuthClients {
  /** Those of the source that the clients' tokens may go to. */
  origins?: string[] | undefined
}

export async function storedClients(vault: Vault, sourceId: string): Promise<StoredClients> {
  const [stored] = await vault.openIfPossible({ sourceId, scheme: CLIENT_SCHEME, principalId: SHARED })
  return { ...stored?.clients, origins: stored?.origins }
}

/**
 * Call it in a transaction. The secret is stored also with no client in it, as after a consent with the gateway's
 * metadata document: it shows that consent works here.
 */
export async function storeClients(
  vault: Vault,
  sourceId: string,
  origins: string[],
  given: OAuthClients,
): Promise<void> {
  const before = await storedClients(vault, sourceId)
  const clients = { typed: given.typed ?? before.typed, registered: given.registered ?? before.registered }
  const address = { sourceId, scheme: CLIENT_SCHEME, principalId: SHARED }
  await vault.put(address, origins, { how: { kind: 'oauth2' }, value: '', role: 'declared', clients })
  if (given.typed && given.typed.secret !== before.typed?.secret)
    await passOnSecret(vault, sourceId, given.typed)
}

/** When the operator replaces a client's secret, nobody has to consent again. */
async function passOnSecret(vault: Vault, sourceId: string, client: OAuthClient): Promise<void> {
  for (const secret of await vault.openIfPossible({ sourceId })) {
    await vault.update(secret, ({ grant }) => {
      const isOfClient = grant?.clientId === client.id && grant.tokenUrl === client.tokenUrl
      if (!isOfClient || !grant.consent || !client.secret) return undefined
      // Some providers refuse a wrong secret in the words for an ended grant, so such a grant is tried once more.
      return {
        grant: { ...grant, clientSecret: client.secret, consent: { ...grant.consent, hasEnded: false } },
      }
    })
  }
}
