import { type Clock, type Scheme, ToolprismError } from '@toolprism/catalog'
import type { SealedSecret, SecretAddress, Store } from '@toolprism/catalog/store'
import { decrypt, encrypt } from './encryption.ts'
import type { MasterKey } from './master-key.ts'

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

/**
 * How a secret is treated. It is decided once, when the secret is stored.
 * - `declared`: given as a secret. It is always redacted.
 * - `detected`: a credential that was found in a header, a variable or an address. It is redacted unless it is ordinary data.
 * - `setting`: encrypted only to be safe, as a tenant's name is. It proves nothing, and is not redacted.
 */
export type SecretRole = 'declared' | 'detected' | 'setting'

/** What is known of a secret, beside its value. */
export interface SecretRecord {
  /** Without one, it is treated as declared. */
  role?: SecretRole | undefined
  /** By each file's path, a hash of the value that the file last gave. */
  fileDigests?: Record<string, string> | undefined
  /** Whether a file gave the value that is stored now. */
  isFromFile?: boolean | undefined
  /** Stored in format 1, which did not record whether a file's other value is older or newer. */
  isOfUnknownAge?: boolean | undefined
}

export interface SecretContent extends SecretRecord {
  how: Scheme
  /** The key, the token, or `user:password`. Empty beside a grant. */
  value: string
  grant?: OAuthGrant | undefined
}

export type OpenSecret = SealedSecret & SecretContent

/** Stores the credentials of sources, encrypted. */
export class Vault {
  constructor(
    private readonly secrets: Store['secrets'],
    private readonly key: MasterKey,
    private readonly clock: Clock,
    /** Whether replicas share the secrets. */
    private readonly isShared = false,
  ) {}

  /** The same vault, on the secrets of a transaction. */
  on(secrets: Store['secrets']): Vault {
    return new Vault(secrets, this.key, this.clock, this.isShared)
  }

  /** Throws unless this process has the key that other replicas have stored their secrets under. */
  async agreeOnKey(): Promise<void> {
    const [stored] = this.isShared ? await this.secrets.find() : []
    if (stored) await this.unseal(stored.sealed).catch(disagree)
  }

  async put(
    address: SecretAddress,
    origins: string[],
    content: SecretContent,
    updatedAt = this.clock.now(),
  ): Promise<void> {
    const { sourceId, scheme, principalId } = address
    await this.agreeOnKey()
    await this.secrets.put({
      sourceId,
      scheme,
      principalId,
      origins,
      sealed: await this.seal(content),
      updatedAt,
    })
  }

  /** Changes a secret's content, unless it was set again meanwhile. */
  async update(secret: OpenSecret, change: Partial<SecretContent>): Promise<void> {
    await this.secrets.reseal(secret, secret.sealed, await this.seal({ ...secret, ...change }))
  }

  async open(filter: Partial<SecretAddress>): Promise<OpenSecret[]> {
    const found = await this.secrets.find(filter)
    return Promise.all(found.map(async (secret) => ({ ...secret, ...(await this.unseal(secret.sealed)) })))
  }

  /** Like `open`, for secrets that are about to be replaced. Those under a lost master key are left out. */
  async openIfPossible(filter: Partial<SecretAddress>): Promise<OpenSecret[]> {
    const opened: OpenSecret[] = []
    for (const secret of await this.secrets.find(filter)) {
      try {
        opened.push({ ...secret, ...(await this.unseal(secret.sealed)) })
      } catch (error) {
        if (!(error instanceof ToolprismError)) throw error
      }
    }
    return opened
  }

  private seal(content: SecretContent): Promise<string> {
    const { how, value, grant, role, fileDigests, isFromFile, isOfUnknownAge } = content
    return encrypt({ how, value, grant, role, fileDigests, isFromFile, isOfUnknownAge }, this.key)
  }

  private unseal(sealed: string): Promise<SecretContent> {
    return decrypt(sealed, this.key)
  }
}

function disagree(): never {
  const advice =
    'Give every replica and command the same TOOLPRISM_MASTER_KEY. If it is lost, "toolprism secret remove" each credential.'
  throw new ToolprismError('unavailable', `This database has another master key. ${advice}`)
}
