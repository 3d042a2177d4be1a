/** Decides whether a given secret or the stored one counts, and what is remembered of that. */

import { digest, getOwn } from '@toolprism/catalog'
import type { OAuthGrant, SecretContent, SecretRecord, SecretRole } from '../../credentials/vault.ts'
import type { GivingFile } from '../kinds/source-kind.ts'

/** A pipeline may apply its file from a new folder each time. */
const MAX_FILES_REMEMBERED = 20

/**
 * - `store` the given value.
 * - `confirm` the stored value: a person gave it again, and so means it for the source as it is now.
 * - `keep` the stored value, bound to the origins that it has.
 */
export type SecretAction = 'store' | 'confirm' | 'keep'

export interface SecretOffer {
  value: string
  /** What the value says, if it is an OAuth grant. */
  grant?: OAuthGrant | undefined
  role: SecretRole
  /** Undefined if a person typed the value. */
  file: GivingFile | undefined
  stored: (SecretRecord & Pick<SecretContent, 'grant'>) | undefined
  /** An OAuth grant is the same also after its refresh token was rotated. */
  isSameValue: boolean
  /** Whether the same change gives the source another address or command. */
  changesAddress: boolean
}

/**
 * The first row that fits counts.
 *
 * | Case                                                                       | Action  |
 * | -------------------------------------------------------------------------- | ------- |
 * | Nothing is stored                                                          | store   |
 * | A person, or a client's file that a person imports, gives the stored value | confirm |
 * | A person gives another value                                               | store   |
 * | The file's own value has changed                                           | store   |
 * | The file changes the address, and the stored value is for another file's   | store   |
 * | The file gives what it gave before, or what is stored                      | keep    |
 * | The file is new, but gives what a person has replaced: it was only moved   | keep    |
 * | The file is new                                                            | store   |
 */
export function chooseAction({
  value,
  file,
  stored,
  isSameValue,
  changesAddress,
}: SecretOffer): SecretAction {
  if (!stored) return 'store'
  if (isSameValue && file?.kind !== 'catalog') return 'confirm'
  if (!file) return 'store'

  const given = digestOf(value)
  const givenBefore = getOwn(stored.fileDigests, file.path)
  if (givenBefore !== undefined && givenBefore !== given) return 'store'

  const givenByFiles = Object.values(stored.fileDigests ?? {})
  const isFromOtherFile = stored.isFromFile === true && !isSameValue
  // What a person sets is meant for the address of the file that was applied last.
  const followsOtherFile = (givenByFiles.at(-1) ?? given) !== given
  if (changesAddress && (isFromOtherFile || followsOtherFile)) return 'store'

  if (givenBefore !== undefined || isSameValue) return 'keep'
  return !stored.isFromFile && givenByFiles.includes(given) ? 'keep' : 'store'
}

/** The file's value is always remembered. The secret takes the role of whoever gave the value that now counts. */
export function recordAfter(offer: SecretOffer, action: SecretAction): SecretRecord {
  const { role, file, stored, isSameValue } = offer
  const digests: SecretRecord = { fileDigests: digestsAfter(stored?.fileDigests, file, offer.value) }
  const refreshToken = offer.grant?.refreshToken
  if (refreshToken)
    digests.refreshTokenDigests = digestsAfter(stored?.refreshTokenDigests, file, refreshToken)
  // What "secret set" gave stays declared, also when a header or a variable has the same value.
  const wasSetByHand = stored?.role === 'declared' && !stored.isFromFile && !stored.isFromFormat1
  const takesOver = action === 'store' || (isSameValue && !wasSetByHand)
  if (!takesOver) return { role: stored?.role, ...digests }
  return { role, ...digests, isFromFile: file !== undefined, isFromFormat1: false }
}

/** A file that changes another part of a grant still has its first refresh token, which may be spent by now. */
export function keepsRefreshToken({ grant, file, stored, changesAddress }: SecretOffer): boolean {
  if (!file || !grant?.refreshToken || !stored?.grant?.refreshToken) return false
  if (!isSameClient(grant, stored.grant)) return false
  const givenLast = Object.values(stored.refreshTokenDigests ?? {}).at(-1)
  // Format 1 did not record what a file gave. The stored token may be the only one that works.
  if (givenLast === undefined) return stored.isFromFormat1 === true && !changesAddress
  // With another address, the stored token counts only if it does not come from another file's.
  const givenBefore = changesAddress
    ? givenLast
    : (getOwn(stored.refreshTokenDigests, file.path) ?? givenLast)
  return givenBefore === digestOf(grant.refreshToken)
}

/** A refresh token is of use only to its own client, and must go only to its own provider. */
function isSameClient(a: OAuthGrant, b: OAuthGrant): boolean {
  return a.clientId === b.clientId && new URL(a.tokenUrl).origin === new URL(b.tokenUrl).origin
}

/** Whether the stored value is the one that this file gave last. */
export function isGivenBy(file: GivingFile, secret: SecretRecord & { value: string }): boolean {
  return secret.isFromFile === true && getOwn(secret.fileDigests, file.path) === digestOf(secret.value)
}

/** The file that was applied last comes last. */
function digestsAfter(
  before: Record<string, string> | undefined,
  file: GivingFile | undefined,
  value: string,
): Record<string, string> {
  const others = Object.entries(before ?? {}).filter(([path]) => path !== file?.path)
  const digests = file ? [...others, [file.path, digestOf(value)]] : others
  return Object.fromEntries(digests.slice(-MAX_FILES_REMEMBERED))
}

function digestOf(value: string): string {
  return digest(value.trim(), 32)
}
