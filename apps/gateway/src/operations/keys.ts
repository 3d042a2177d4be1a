/** The operations on bearer keys. A key is shown once; only its hash is stored. */

import { randomBytes, randomUUID } from 'node:crypto'
import {
  didYouMean,
  durationSchema,
  getOwn,
  parseDuration,
  rateSchema,
  ToolprismError,
} from '@toolprism/catalog'
import type { KeyRecord } from '@toolprism/catalog/store'
import { Selection, scopeOfNames } from '@toolprism/views'
import { z } from 'zod'
import { KEY_PREFIX, type KeyStatus, keyStatus } from '../auth/api-keys.ts'
import { keyNamed } from '../auth/principal-names.ts'
import { hashToken } from '../auth/token-verifier.ts'
import { parseInput } from '../config/parse-input.ts'
import { type Expectation, NAME_IS_TAKEN, requireAsExpected } from '../sources/changes/expectation.ts'
import { inTransaction, logChange, type Workspace } from '../workspace.ts'

export const newKeySchema = z.strictObject({
  name: z
    .string()
    .regex(
      /^[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Join_Control} \u3000·・་'’._@+-]{0,63}$/u,
      "must be up to 64 letters, digits, spaces and ' . _ @ + -, and start with a letter or a digit",
    ),
  admin: z.boolean().optional().describe('May use the management API and the admin pages'),
  families: z
    .array(z.string().min(1))
    .min(1)
    .max(500)
    .optional()
    .describe('Only these families, or family/group'),
  view: z.string().optional().describe('Only the tools of this saved view'),
  readOnly: z.boolean().optional().describe('Only tools that change nothing'),
  rate: rateSchema.optional().describe('Upstream calls, such as 100/min'),
  expires: durationSchema.optional().describe('How long it lasts, such as 30d'),
})

export interface KeySummary {
  /** A later key of the same name has another. It is no secret. */
  id: string
  name: string
  status: KeyStatus
  admin: boolean
  families: string[]
  view: string | null
  readOnly: boolean
  rate: string | null
  createdAt: string
  expiresAt: string | null
  revokedAt: string | null
}

function keySummary(key: KeyRecord, now: number): KeySummary {
  const time = (at: number | null): string | null => (at === null ? null : new Date(at).toISOString())
  return {
    id: key.id,
    name: key.name,
    status: keyStatus(key, now),
    admin: key.admin,
    families: [...(key.scope.families ?? []), ...(key.scope.groups ?? [])],
    view: key.view ?? null,
    readOnly: key.scope.readOnly === true,
    rate: key.rate ?? null,
    createdAt: new Date(key.createdAt).toISOString(),
    expiresAt: time(key.expiresAt),
    revokedAt: time(key.revokedAt),
  }
}

export async function createKey(
  workspace: Workspace,
  input: z.input<typeof newKeySchema>,
): Promise<KeySummary & { key: string; warnings: string[] }> {
  const {
    name,
    admin = false,
    families = [],
    view,
    readOnly,
    rate,
    expires,
  } = parseInput(newKeySchema, input)
  if (admin && (families.length > 0 || view || readOnly)) {
    throw new ToolprismError('invalid', 'An admin key cannot be limited: it could make itself another key.')
  }
  const catalog = await workspace.reader.latest()
  const { views } = catalog.manifest
  if (view !== undefined && !getOwn(views, view)) {
    throw new ToolprismError(
      'not_found',
      `There is no saved view "${view}".${didYouMean(view, Object.keys(views))}`,
    )
  }

  const key = KEY_PREFIX + randomBytes(32).toString('base64url')
  const createdAt = workspace.clock.now()
  const life = expires === undefined ? undefined : parseDuration(expires)
  const expiresAt = life === undefined ? null : Math.min(createdAt + life, Date.UTC(9999, 0))
  const scope = { ...scopeOfNames(families), readOnly }
  const record: KeyRecord = {
    id: randomUUID(),
    name,
    admin,
    scope,
    view,
    rate,
    createdAt,
    expiresAt,
    revokedAt: null,
  }
  await inTransaction(workspace, async (inside) => {
    if (!(await inside.store.keys.add(record, hashToken(key)))) {
      throw new ToolprismError(
        'conflict',
        `There is already a key named ${name}. Revoke it first, or choose another name.`,
        { fields: [NAME_IS_TAKEN] },
      )
    }
    await logChange(inside, 'key.create', name)
  })
  return { ...keySummary(record, createdAt), key, warnings: Selection.of(catalog, []).unknownNames(families) }
}

export async function listKeys({ store, clock }: Workspace): Promise<KeySummary[]> {
  return (await store.keys.all()).map((key) => keySummary(key, clock.now()))
}

/** What was the key's alone goes with it: its upstream credentials, its stored replies and its queries. */
export async function revokeKey(
  workspace: Workspace,
  name: string,
  expect?: Expectation,
): Promise<{ revoked: string }> {
  const id = await inTransaction(workspace, async (inside) => {
    const inUse = (await listKeys(inside)).find((key) => key.name === name && key.status !== 'revoked')
    requireAsExpected('key', name, inUse, expect)
    const { id } = await keyNamed(inside, name)
    await inside.store.keys.revoke(id)
    await inside.store.secrets.remove({ principalId: id })
    await logChange(inside, 'key.revoke', name)
    return id
  })
  // These may be large. If this is interrupted, a gateway prunes them.
  await workspace.store.results.forget(id)
  await workspace.store.learning.forget({ principalId: id })
  return { revoked: name }
}
