/** Links to kept replies. A link needs no key, and works only while whoever made the call may still use the tool. */

import { CallerRules, type Catalog, type Clock, digest, ToolprismError } from '@toolprism/catalog'
import type { Store, StoredResult } from '@toolprism/catalog/store'
import { scopeOfNames, selectionFor } from '@toolprism/views'
import type { JWTPayload } from 'jose'
import { keyStatus } from '../../auth/key-status.ts'
import type { People } from '../../auth/people.ts'
import { type Caller, PERSON_PREFIX } from '../../auth/principal.ts'
import { ruleNamesOf } from '../../auth/rule-names.ts'
import type { Signer } from '../../auth/signer.ts'
import { EndedTokenError } from '../../auth/token-verifier.ts'
import type { Settings } from '../../config/settings.ts'
import type { CallContext, RequestContext } from '../../request-context.ts'

/** Of each name in a link, such as a group's. */
const NAME_DIGITS = 8

type LinkHolder = Pick<Caller, 'scope' | 'view' | 'addedViews'> & { names: string[] }

export class ResultLinks {
  constructor(
    private readonly store: Pick<Store, 'results' | 'keys' | 'clientGrants'>,
    private readonly signer: Signer,
    private readonly people: People,
    private readonly settings: Pick<Settings, 'noResultLinks' | 'noAuth'>,
    private readonly clock: Clock,
  ) {}

  /** Not if links are off, or if the caller did not come over HTTP. */
  areGivenTo({ baseUrl }: RequestContext): boolean {
    return !this.settings.noResultLinks && baseUrl !== undefined
  }

  async linkTo(result: StoredResult, context: CallContext): Promise<string | undefined> {
    if (!this.areGivenTo(context)) return undefined
    const { caller, baseUrl } = context
    const exp = Math.ceil(Math.min(result.expiresAt, caller.tokenExpiresAt ?? Infinity) / 1000)
    const ofPerson = caller.principal.kind === 'person' && this.claimsOfPerson(result, context)
    const claims = { jti: result.id, exp, grant: caller.grant?.id, ...ofPerson }
    return `${baseUrl}/results/${await this.signer.sign('result', claims)}`
  }

  async follow(token: string, catalog: Catalog): Promise<StoredResult> {
    const claims = this.settings.noResultLinks ? undefined : await this.signer.verify('result', token)
    const stored = claims?.jti ? await this.store.results.get(claims.jti) : undefined
    const grants = claims && stored && (await this.currentGrants(stored.principalId, claims, catalog))
    if (stored && grants && (await selectionFor(catalog, grants, grants.names)).tool(stored.tool))
      return stored
    const rule = 'A link works for ten minutes, and only while its caller may use the tool.'
    throw new ToolprismError('not_found', `This link has expired. ${rule}`)
  }

  private claimsOfPerson(result: StoredResult, { caller, plan }: CallContext): JWTPayload {
    const at = this.clock.now()
    if (caller.grant) return { at }
    if (caller.isConsoleSession) return { at, console: true }
    // With the issuer's own token, the rights are known only from that token. So the link carries the part of its
    // scope that held the tool, and its groups as hashes.
    const tool = plan.selection.tool(result.tool)
    const who = ruleNamesOf(caller).map(shortName).join(' ')
    return { at, scope: tool && `${tool.family}/${tool.group}`, who }
  }

  /** Undefined for a caller who could not make any request now. */
  private async currentGrants(
    principalId: string,
    claims: JWTPayload,
    catalog: Catalog,
  ): Promise<LinkHolder | undefined> {
    const { grant } = claims
    if (typeof grant === 'string' && !(await this.store.clientGrants.find('id', grant))) return undefined
    if (principalId.startsWith(PERSON_PREFIX)) {
      const isSignedInHere = grant !== undefined || claims.console === true
      return isSignedInHere
        ? this.signedInPerson(principalId, claims)
        : this.tokenHolder(principalId, claims, catalog)
    }
    const key = await this.store.keys.byId(principalId)
    if (key) return keyStatus(key, this.clock.now()) === 'active' ? { ...key, names: [key.name] } : undefined
    return this.settings.noAuth ? { scope: {}, names: [] } : undefined
  }

  private async signedInPerson(id: string, claims: JWTPayload): Promise<LinkHolder | undefined> {
    const { mapping } = this.people
    try {
      const profile = await this.people.profileOf(id, Number(claims.at))
      const caller = claims.console ? mapping.callerInPerson(profile) : mapping.callerOf(profile)
      return { ...caller, names: ruleNamesOf(caller) }
    } catch (error) {
      if (error instanceof EndedTokenError) return undefined
      throw error
    }
  }

  private async tokenHolder(
    id: string,
    { scope, who, at = 0 }: JWTPayload,
    catalog: Catalog,
  ): Promise<LinkHolder | undefined> {
    if (typeof scope !== 'string' || typeof who !== 'string') return undefined
    if (await this.people.hasEndedSince(id, Number(at))) return undefined
    const carried = new Set(who.split(' '))
    const inRules = [...CallerRules.of(catalog, []).book.byCaller.keys()]
    return { scope: scopeOfNames([scope]), names: inRules.filter((name) => carried.has(shortName(name))) }
  }
}

function shortName(name: string): string {
  return digest(name, NAME_DIGITS)
}
