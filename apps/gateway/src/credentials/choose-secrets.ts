/** Which of the stored secrets go with one request. */

import { getOwn, type Scheme, type Source } from '@toolprism/catalog'
import { CLIENT_SCHEME, isSentWithCalls } from './reserved-schemes.ts'
import { type OpenSecret, SHARED } from './vault.ts'

export function isPersonal(secret: OpenSecret): boolean {
  return secret.principalId !== SHARED
}

/** Whether it signs a call in. A tenant's name does not. */
export function isCredential({ scheme, role }: OpenSecret): boolean {
  return isSentWithCalls(scheme) && role !== 'setting'
}

/** Callers connect their own accounts if the source says so, or if consent is set up and no credential is shared. */
export function callersConnect({ settings }: Source, stored: OpenSecret[]): boolean {
  const shared = stored.filter((secret) => !isPersonal(secret))
  const isSetUp = shared.some(({ scheme }) => scheme === CLIENT_SCHEME)
  return settings.ownAccount === true || (isSetUp && !shared.some(isCredential))
}

/**
 * `stored` holds the shared secrets and the caller's own. `security` is what the operation accepts: alternatives,
 * each a set of schemes.
 */
export function chooseSecrets(
  stored: OpenSecret[],
  source: Source,
  security: string[][] | undefined,
): OpenSecret[] {
  const { schemes } = source.edition
  const own = stored.filter(isPersonal)
  const shared = stored.filter(
    (secret) =>
      !isPersonal(secret) &&
      isSentWithCalls(secret.scheme) &&
      !own.some((mine) => mine.scheme === secret.scheme),
  )

  // A general scheme such as `bearer` counts for a declared one that is sent in the same place.
  const isOwn = (name: string): boolean => {
    const declared = getOwn(schemes, name)
    return own.some(
      ({ scheme, how }) =>
        scheme === name || (!getOwn(schemes, scheme) && declared && placeOf(how) === placeOf(declared)),
    )
  }
  const isStored = (name: string): boolean => isOwn(name) || shared.some(({ scheme }) => scheme === name)
  const required = bestAlternative(withoutReplacedQuery(security ?? [], [...own, ...shared]), isOwn, isStored)
  const isAskedFor = ({ scheme }: OpenSecret): boolean =>
    !security || !getOwn(schemes, scheme) || required.includes(scheme)

  // With a shared credential beside its own, a caller could act as the shared account.
  const goesWithOwn = (secret: OpenSecret): boolean =>
    secret.how.kind === 'env' ||
    secret.role === 'setting' ||
    (required.includes(secret.scheme) && !isOwn(secret.scheme) && required.some(isOwn))
  return [...shared.filter((secret) => own.length === 0 || goesWithOwn(secret)), ...own].filter(isAskedFor)
}

/** A key in the query gives way to a newer secret that the operation takes in its place. */
function withoutReplacedQuery(alternatives: string[][], stored: OpenSecret[]): string[][] {
  if (stored.length < 2) return alternatives
  const loneSecret = (schemes: string[]): OpenSecret | undefined =>
    schemes.length === 1 ? stored.find(({ scheme }) => scheme === schemes[0]) : undefined
  const lone = alternatives.flatMap((schemes) => loneSecret(schemes) ?? [])
  const isReplaced = (secret: OpenSecret | undefined): boolean =>
    secret?.how.kind === 'query' &&
    lone.some(
      ({ how, principalId, updatedAt }) =>
        how.kind !== 'query' && principalId === secret.principalId && updatedAt > secret.updatedAt,
    )
  return alternatives.filter((schemes) => !isReplaced(loneSecret(schemes)))
}

/** Prefers an alternative with a secret of the caller's own, then one whose secrets are all stored, then the first. */
function bestAlternative(
  alternatives: string[][],
  isOwn: (scheme: string) => boolean,
  isStored: (scheme: string) => boolean,
): string[] {
  const usable = alternatives.filter((schemes) => schemes.some(isStored))
  const withOwn = usable.filter((schemes) => schemes.some(isOwn))
  const candidates = withOwn.length > 0 ? withOwn : usable
  const complete = candidates.filter((schemes) => schemes.every(isStored))
  const onlyOwn = complete.find((schemes) => schemes.every(isOwn))
  return onlyOwn ?? complete[0] ?? candidates[0] ?? []
}

/** Of the secrets that would be sent in the same place, the caller's own wins, and then the one that was set last. */
export function oneForEachPlace(secrets: OpenSecret[]): OpenSecret[] {
  const winnersLast = secrets.toSorted(
    (a, b) => Number(isPersonal(a)) - Number(isPersonal(b)) || a.updatedAt - b.updatedAt,
  )
  const winners = new Map(winnersLast.map((secret) => [placeOf(secret.how), secret]))
  return secrets.filter((secret) => winners.get(placeOf(secret.how)) === secret)
}

function placeOf(how: Scheme): string {
  if (!('name' in how)) return 'header authorization'
  return `${how.kind} ${how.kind === 'header' ? how.name.toLowerCase() : how.name}`
}
