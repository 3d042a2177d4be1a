/** The operations on bearer keys. A key is shown once; only its hash is stored. */

import { randomBytes, randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import {
  type Catalog,
  didYouMean,
  durationSchema,
  getOwn,
  parseDuration,
  ToolprismError,
  withChanges,
} from '@toolprism/catalog'
import type { KeyRecord } from '@toolprism/catalog/store'
import { Selection } from '@toolprism/views'
import { z } from 'zod'
import { KEY_PREFIX } from '../auth/api-keys.ts'
import {
  ADMIN_IS_UNLIMITED,
  declaredKeys,
  grantsOf,
  isLimitedAdmin,
  isWider,
  type KeyScope,
  keyNameSchema,
  keyScopeOf,
  keyScopeSchema,
  keyScopeText,
} from '../auth/key-scopes.ts'
import { keyStatus } from '../auth/key-status.ts'
import { keyNamed } from '../auth/principal-names.ts'
import { hashToken } from '../auth/token-verifier.ts'
import { parseInput } from '../config/parse-input.ts'
import { type Expectation, NAME_IS_TAKEN, requireAsExpected } from '../sources/changes/expectation.ts'
import { inTransaction, logChange, type Workspace } from '../workspace.ts'
import { revokeGrants, storedGrants } from './connections.ts'
import { filesInheritedBy, filesLeftBy } from './key-files.ts'
import { type KeySummary, keySummary, listKeys } from './list-keys.ts'

const expires = durationSchema.optional().describe('Expires the key after this time from now, such as 30d')

export const newKeySchema = z.strictObject({
  name: keyNameSchema.describe("The key's name"),
  ...keyScopeSchema.shape,
  expires,
})

const { families, view, readOnly, rate } = keyScopeSchema.shape
export const keyChangesSchema = z.strictObject({
  families: families.nullable(),
  view: view.nullable(),
  readOnly: readOnly.nullable(),
  rate: rate.nullable(),
  expires: expires.nullable(),
})

/** A key that a catalog file declares gets that scope. What is given beside it can only narrow it. */
export async function createKey(
  workspace: Workspace,
  input: z.input<typeof newKeySchema>,
): Promise<KeySummary & { key: string; warnings: string[] }> {
  const { name, expires, ...given } = parseInput(newKeySchema, input)
  const catalog = await workspace.reader.latest()
  requireValidScope(given, catalog)
  const inherited = await filesInheritedBy(workspace, name)

  const key = KEY_PREFIX + randomBytes(32).toString('base64url')
  const createdAt = workspace.clock.now()
  return inTransaction(workspace, async (inside) => {
    const declared = (await declaredKeys(inside.store)).get(name)
    const scope = declared ? withinDeclared(name, given, declared) : given
    const expiresAt = expiryOf(expires, createdAt)
    const record: KeyRecord = {
      id: randomUUID(),
      name,
      ...grantsOf(scope),
      createdAt,
      expiresAt,
      revokedAt: null,
    }
    if (!(await inside.store.keys.add(record, hashToken(key)))) {
      throw new ToolprismError(
        'conflict',
        `There is already a key named ${name}. Revoke it first, or choose another name.`,
        { fields: [NAME_IS_TAKEN] },
      )
    }
    await logChange(inside, 'key.create', name)
    const warnings = [...warningsOf(record, declared, catalog), ...inherited]
    return { ...keySummary(record, createdAt), key, warnings }
  })
}

/** Changes only what is given, and `null` removes a limit. The token stays the same. */
export async function updateKey(
  workspace: Workspace,
  name: string,
  input: z.input<typeof keyChangesSchema>,
  expect?: Expectation,
): Promise<KeySummary & { warnings: string[] }> {
  const { expires, ...changes } = parseInput(keyChangesSchema, input)
  const catalog = await workspace.reader.latest()
  const now = workspace.clock.now()
  return inTransaction(workspace, async (inside) => {
    const before = await expectedKey(inside, name, expect)
    const scope: KeyScope = withChanges(keyScopeOf(before), changes)
    requireValidScope(scope, catalog, before.view)
    const expiresAt = expires === undefined ? before.expiresAt : expiryOf(expires, now)
    const after = { ...before, ...grantsOf(scope), expiresAt }
    const [was, is] = [rightsText(before), rightsText(after)]
    if (was !== is) {
      await inside.store.keys.setGrants(after)
      await logChange(inside, 'key.update', `${name}: from ${was} to ${is}`)
    }
    const warnings = warningsOf(after, (await declaredKeys(inside.store)).get(name), catalog)
    if (keyStatus(before, now) !== keyStatus(after, now)) {
      // Its signed-in clients ended with it. Nobody could see or revoke them since, so they must not come back.
      await inside.store.clientGrants.removeAllOf(after.id)
      warnings.push(`${name} had expired, and now works again.`)
    }
    return { ...keySummary(after, now), warnings }
  })
}

function rightsText(key: KeyRecord): string {
  const until = key.expiresAt === null ? '' : `, until ${new Date(key.expiresAt).toISOString()}`
  return `(${keyScopeText(keyScopeOf(key))}${until})`
}

function expiryOf(expires: string | null | undefined, now: number): number | null {
  const life = parseDuration(expires ?? '')
  return life === undefined ? null : Math.min(now + life, Date.UTC(9999, 0))
}

/** A key may stay tied to a view that has been removed. */
function requireValidScope(scope: KeyScope, { manifest: { views } }: Catalog, tiedView?: string): void {
  const { view } = scope
  if (isLimitedAdmin(scope)) throw new ToolprismError('invalid', `${ADMIN_IS_UNLIMITED}.`)
  if (view === undefined || view === tiedView || getOwn(views, view)) return
  throw new ToolprismError(
    'not_found',
    `There is no saved view "${view}".${didYouMean(view, Object.keys(views))}`,
  )
}

function withinDeclared(name: string, given: KeyScope, declared: KeyScope): KeyScope {
  const scope = { ...declared, ...keyScopeOf(grantsOf(given)) }
  const start = `The catalog file declares ${name} as (${keyScopeText(declared)})`
  if (declared.admin && !given.admin)
    throw new ToolprismError('invalid', `${start}. An admin key must also be asked for, with --admin.`)
  if (isWider(scope, declared))
    throw new ToolprismError(
      'invalid',
      `${start}, so it cannot be given more. Change the file, or choose another name.`,
    )
  return scope
}

function warningsOf(key: KeyRecord, declared: KeyScope | undefined, catalog: Catalog): string[] {
  const scope = keyScopeOf(key)
  const warnings = Selection.of(catalog, []).unknownNames(scope.families ?? [])
  if (declared && !isDeepStrictEqual(scope, declared))
    warnings.push(
      `The catalog file declares ${key.name} as (${keyScopeText(declared)}). The next apply sets it to that, unless you change the file.`,
    )
  return warnings
}

async function expectedKey(workspace: Workspace, name: string, expect: Expectation): Promise<KeyRecord> {
  const inUse = (await listKeys(workspace)).find((key) => key.name === name && key.status !== 'revoked')
  requireAsExpected('key', name, inUse, expect)
  return keyNamed(workspace, name)
}

/** What was the key's alone goes with it: its upstream credentials, its stored replies and its queries. */
export async function revokeKey(
  workspace: Workspace,
  name: string,
  expect?: Expectation,
): Promise<{ revoked: string; warnings?: string[] }> {
  const { id, grants } = await inTransaction(workspace, async (inside) => {
    const { id } = await expectedKey(inside, name, expect)
    await inside.store.keys.revoke(id)
    await inside.store.clientGrants.removeAllOf(id)
    const grants = await storedGrants(inside, { principalId: id })
    await inside.store.secrets.remove({ principalId: id })
    await logChange(inside, 'key.revoke', name)
    return { id, grants }
  })
  // These may be large. If this is interrupted, a gateway prunes them.
  await workspace.store.results.forget(id)
  await workspace.store.questions.forget(id)
  await workspace.store.learning.forget({ principalId: id })
  await revokeGrants(workspace, grants)
  const warnings = [...(await rulesNaming(workspace, name)), ...(await filesLeftBy(workspace, name))]
  return { revoked: name, ...(warnings.length > 0 && { warnings }) }
}

/** A key can be revoked also while the newest revision cannot be read. */
async function rulesNaming({ reader }: Workspace, name: string): Promise<string[]> {
  const catalog = await reader.latest().catch(() => undefined)
  return (catalog?.manifest.rules ?? []).flatMap(({ who }, index) =>
    who?.includes(name)
      ? `Rule ${index + 1} names "${name}", which is no key in use now. It will hold for a new key of that name.`
      : [],
  )
}
