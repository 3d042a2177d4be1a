import { type Clock, type Scheme, ToolprismError } from '@toolprism/catalog'
import type { SealedSecret, SecretAddress, Store } from '@toolprism/catalog/store'
import { compactDecrypt } from 'jose/jwe/compact/decrypt'
import { CompactEncrypt } from 'jose/jwe/compact/encrypt'
import { type MasterKey, wrongMasterKey } from './master-key.ts'

/** In the place of a principal's id: the secret is for every caller. */
export const SHARED = ''

export interface OAuthGrant {
  clientId: string
  clientSecret?: string | undefined
  refreshToken?: string | undefined
  /** Fixed when the secret is set: a changed document cannot send it elsewhere. */
  tokenUrl: string
  /** Whether the operator typed the token URL, which lets it be private. */
  isTyped: boolean
  scope?: string | undefined
  audience?: string | undefined
  token?: { value: string; expiresAt: number } | undefined
}

export interface SecretContent {
  how: Scheme
  /** The key, the token, or `user:password`. Empty beside a grant. */
  value: string
  grant?: OAuthGrant | undefined
}

export type OpenSecret = SealedSecret & SecretContent

/** Secrets at rest are JWEs under the master key. */
export class Vault {
  constructor(
    private readonly secrets: Store['secrets'],
    private readonly key: MasterKey,
    private readonly clock: Clock,
    /** Whether replicas share the secrets. */
    private readonly isShared = false,
  ) {}

  /** Throws unless this process has the key that other replicas have stored their secrets under. */
  async agreeOnKey(): Promise<void> {
    const [stored] = this.isShared ? await this.secrets.find() : []
    if (stored) await this.unseal(stored.sealed).catch(disagree)
  }

  async put(address: SecretAddress, origins: string[], content: SecretContent): Promise<void> {
    const { source, scheme, principalId } = address
    await this.agreeOnKey()
    await this.secrets.put({
      source,
      scheme,
      principalId,
      origins,
      sealed: await this.seal(content),
      updatedAt: this.clock.now(),
    })
  }

  /** Saves a new grant, unless the secret was set again meanwhile. */
  async update(secret: OpenSecret, grant: OAuthGrant): Promise<void> {
    await this.secrets.reseal(secret, secret.sealed, await this.seal({ ...secret, grant }))
  }

  async open(filter: Partial<SecretAddress>): Promise<OpenSecret[]> {
    const found = await this.secrets.find(filter)
    return Promise.all(found.map(async (secret) => ({ ...secret, ...(await this.unseal(secret.sealed)) })))
  }

  private seal({ how, value, grant }: SecretContent): Promise<string> {
    return new CompactEncrypt(Buffer.from(JSON.stringify({ how, value, grant })))
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .encrypt(this.key('seal'))
  }

  private async unseal(sealed: string): Promise<SecretContent> {
    const allowed = { keyManagementAlgorithms: ['dir'], contentEncryptionAlgorithms: ['A256GCM'] }
    const { plaintext } = await compactDecrypt(sealed, this.key('open'), allowed).catch(() => {
      throw wrongMasterKey()
    })
    return JSON.parse(Buffer.from(plaintext).toString())
  }
}

function disagree(): never {
  const advice =
    'Give every replica and command the same TOOLPRISM_MASTER_KEY. If it is lost, "toolprism secret remove" each credential.'
  throw new ToolprismError('unavailable', `This database has another master key. ${advice}`)
}
