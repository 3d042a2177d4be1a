/** Which of the stored secrets go with one request. */

import { getOwn, type Scheme, type Source } from '@toolprism/catalog'
import { isCredential } from './detect-secrets.ts'
import { type OpenSecret, SHARED } from './vault.ts'

export function isPersonal(secret: OpenSecret): boolean {
  return secret.principalId !== SHARED
}

/** A header or a variable that is encrypted only to be safe, such as a tenant's name. It proves nothing. */
export function isSetting({ how, value, isDetected }: OpenSecret): boolean {
  return isDetected === true && 'name' in how && !isCredential(how.name, value)
}

/**
 * `stored` holds the shared secrets and the caller's own. `security` is what the operation accepts: alternatives,
 * each a set of schemes. The caller's own secrets come last, so that they overwrite a shared one in the same place.
 */
export function chooseSecrets(
  stored: OpenSecret[],
  source: Source,
  security: string[][] | undefined,
): OpenSecret[] {
  const { schemes } = source.edition
  const own = stored.filter(isPersonal)
  const shared = stored.filter(
    (secret) => !isPersonal(secret) && !own.some((mine) => mine.scheme === secret.scheme),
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
  const required = bestAlternative(security ?? [], isOwn, isStored)
  const isAskedFor = ({ scheme }: OpenSecret): boolean =>
    !security || !getOwn(schemes, scheme) || required.includes(scheme)

  // With a shared credential beside its own, a caller could act as the shared account.
  const goesWithOwn = (secret: OpenSecret): boolean =>
    secret.how.kind === 'env' ||
    isSetting(secret) ||
    (required.includes(secret.scheme) && !isOwn(secret.scheme) && required.some(isOwn))
  return [...shared.filter((secret) => own.length === 0 || goesWithOwn(secret)), ...own].filter(isAskedFor)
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

function placeOf(how: Scheme): string {
  return 'name' in how ? `${how.kind} ${how.name.toLowerCase()}` : 'header authorization'
}
