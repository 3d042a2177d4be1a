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

export interface SecretContent {
  how: Scheme
  /** The key, the token, or `user:password`. Empty beside a grant. */
  value: string
  grant?: OAuthGrant | undefined
  /** Set if it was taken out of a header, a variable or an address, and was not given as a secret. */
  isDetected?: boolean | undefined
  /** A hash of the value that a catalog file last gave for it. Empty if that is not known. */
  fileValue?: string | undefined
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

  private seal({ how, value, grant, isDetected, fileValue }: SecretContent): Promise<string> {
    return encrypt({ how, value, grant, isDetected, fileValue }, this.key)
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
