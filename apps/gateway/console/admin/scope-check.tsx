/** Shows the tools that a scope gives while it is edited, and keeps a scope that looks mistaken from being saved. */
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { SavedView, ScopePreview } from '../../src/http/console/contract.ts'
import { request } from '../api.ts'
import { compact, count, whole } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { Check, Filter } from '../parts/form.tsx'
import { Badge } from '../parts/page.tsx'
import { Loaded, Notice } from '../parts/states.tsx'
import { useResource } from '../resource.ts'
import { Lines } from './change-summary.tsx'

const TYPING_MS = 250

export type ScopeQuery = Omit<SavedView, 'mode' | 'instructions'> & { view?: string | undefined }

export interface ScopeCheck {
  scope: ScopeQuery
  /** The warnings that the user has chosen to save with. */
  accepted: string[]
  accept(warnings: string[]): void
  /** Call it before saving. It throws while there is a warning that was not accepted. */
  requireAccepted(signal: AbortSignal): Promise<void>
}

function warningsOf({ warnings, tools }: ScopePreview): string[] {
  return tools === 0 ? [...warnings, 'This gives no tools at all.'] : warnings
}

export function useScopeCheck(scope: ScopeQuery): ScopeCheck {
  const [accepted, accept] = useState<string[]>([])
  async function requireAccepted(signal: AbortSignal): Promise<void> {
    const preview = await request<ScopePreview>('POST', 'api/scope', { body: { ...scope, limit: 0 }, signal })
    const open = warningsOf(preview).filter((warning) => !accepted.includes(warning))
    if (open.length > 0) throw new Error(`Nothing was saved. ${open[0]} Correct that, or tick "I mean this".`)
  }
  return { scope, accepted, accept, requireAccepted }
}

export function ResultingTools({ check: { scope, accepted, accept } }: { check: ScopeCheck }): VNode {
  const [filter, setFilter] = useState('')
  const resource = useResource<ScopePreview>('api/scope', TYPING_MS, { ...scope, filter })
  return (
    <section class="resulting stack" aria-label="Resulting tools">
      <Loaded from={resource}>
        {(preview) => {
          const warnings = warningsOf(preview)
          return (
            <>
              <div class="row spread">
                <p role="status">
                  <Size {...preview} />
                </p>
                <Filter label="Find among them" value={filter} onValue={setFilter} />
              </div>
              {warnings.map((warning) => (
                <Notice key={warning} tone="warn">
                  {warning}
                </Notice>
              ))}
              {warnings.length > 0 && (
                <Check
                  label="I mean this"
                  value={warnings.every((warning) => accepted.includes(warning))}
                  onValue={(isMeant) => accept(isMeant ? warnings : [])}
                />
              )}
              {filter && preview.matching === 0 && <p class="muted small">None of them has that name.</p>}
              <Lines label="Tools" total={preview.matching}>
                {preview.listed.map(({ name, summary, readOnly }) => (
                  <li key={name}>
                    <code>{name}</code> {!readOnly && <Badge tone="warn">writes</Badge>}{' '}
                    <span class="muted">{withoutMarks(summary)}</span>
                  </li>
                ))}
              </Lines>
            </>
          )
        }}
      </Loaded>
    </section>
  )
}

function Size({ tools, writes, tokens, toolsInCatalog }: ScopePreview): VNode {
  const all = count(toolsInCatalog, 'tool')
  return (
    <>
      <strong>{tools === toolsInCatalog && tools > 0 ? `All ${all}` : `${whole(tools)} of ${all}`}</strong>{' '}
      <span class="muted small">
        {whole(writes)} that may change something, {compact(tokens)} tokens
      </span>
    </>
  )
}

/** Families and groups as a view stores them, from the one list that people choose them in. */
export function splitFamilies(names: readonly string[]): { families: string[]; groups: string[] } {
  return {
    families: names.filter((name) => !name.includes('/')),
    groups: names.filter((name) => name.includes('/')),
  }
}
