/** What a key may do, as people write it: in flags, in `/api`, and under `keys` in a catalog file. */

import { parseRate, rateSchema, withoutUndefined } from '@toolprism/catalog'
import type { Grants, Store } from '@toolprism/catalog/store'
import { scopeOfNames } from '@toolprism/views'
import { z } from 'zod'

const MEMO = 'declared keys'

export const ADMIN_IS_UNLIMITED = 'An admin key cannot be limited: it could make itself another key'

export const keyNameSchema = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Join_Control} \u3000·・་'’._@+-]{0,63}$/u,
    "must be up to 64 letters, digits, spaces and ' . _ @ + -, and start with a letter or a digit",
  )

export const keyScopeSchema = z.strictObject({
  admin: z.boolean().optional().describe("Allows the management API and the console's admin pages"),
  families: z
    .array(z.string().min(1))
    .min(1)
    .max(500)
    .optional()
    .describe('Only these families or groups (family/group)'),
  view: z.string().optional().describe('Only the tools of this saved view'),
  readOnly: z.boolean().optional().describe('Only read-only tools'),
  rate: rateSchema.optional().describe('The rate limit for tool calls, such as 100/min'),
})
export type KeyScope = z.infer<typeof keyScopeSchema>

export function isLimitedAdmin({ admin, families, view, readOnly }: KeyScope): boolean {
  return Boolean(admin && (families || view || readOnly))
}

export function grantsOf({ admin = false, families = [], view, readOnly, rate }: KeyScope): Grants {
  return { admin, scope: { ...scopeOfNames([...new Set(families)]), readOnly }, view, rate }
}

/** With only the fields that are set, so that two scopes which give the same are equal. */
export function keyScopeOf({ admin, scope, view, rate }: Grants): KeyScope {
  const families = [...(scope.families ?? []), ...(scope.groups ?? [])]
  return withoutUndefined({
    admin: admin || undefined,
    families: families.length > 0 ? families : undefined,
    view,
    readOnly: scope.readOnly || undefined,
    rate,
  })
}

export function keyScopeText({ admin, families, view, readOnly, rate }: KeyScope): string {
  const tools = [admin && 'admin', families?.join(','), view && `view ${view}`].filter(Boolean).join(', ')
  return [tools || 'all tools', readOnly && 'read-only', rate].filter(Boolean).join(', ')
}

/** Whether `after` may allow something that `before` does not. Another view may, since views change. */
export function isWider(after: KeyScope, before: KeyScope): boolean {
  const hadFamily = (name: string): boolean =>
    before.families?.some((had) => name === had || name.startsWith(`${had}/`)) ?? true
  const [oldRate, newRate] = [parseRate(before.rate ?? ''), parseRate(after.rate ?? '')]
  return Boolean(
    (after.admin && !before.admin) ||
      (before.families && !after.families?.every(hadFamily)) ||
      (before.view && after.view !== before.view) ||
      (before.readOnly && !after.readOnly) ||
      (oldRate && (!newRate || newRate.count / newRate.windowMs > oldRate.count / oldRate.windowMs)),
  )
}

/** The scopes that catalog files gave last, by the key's name. Like keys, they are no part of a revision. */
export async function declaredKeys({ database }: Store): Promise<Map<string, KeyScope>> {
  return new Map(JSON.parse((await database.get(MEMO)) ?? '[]'))
}

export function storeDeclaredKeys({ database }: Store, declared: Map<string, KeyScope>): Promise<void> {
  return database.set(MEMO, JSON.stringify([...declared]))
}
