import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Choices, Diagnosis, Finding, FindingKind } from '../../src/http/console/contract.ts'
import { count, whole } from '../format.ts'
import { Field, type Option } from '../parts/form.tsx'
import { Badge, Page } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { useResource } from '../resource.ts'
import { adjust, link, type Route, withQuery } from '../route.ts'

const KINDS: Record<FindingKind, { title: string; href?(subject: string): string }> = {
  master_key: { title: 'A missing or wrong master key' },
  source: { title: 'Sources that need attention', href: (name) => link('sources', name) },
  first_page_only: { title: 'Clients that read only the first page' },
  search_without_call: { title: 'Searches that led to no call', href: (q) => link('search', '', { q }) },
  weak_description: { title: 'Weak descriptions', href: (name) => link('tools', name) },
  not_found_by_summary: {
    title: 'Tools that their own summary does not find',
    href: (name) => link('tools', name),
  },
  near_duplicate: { title: 'Near duplicates', href: (name) => link('tools', name) },
}

/** Above this, a check of the whole catalog keeps the gateway busy for long, so it waits to be asked for. */
const MAX_UNASKED = 10_000

export function DoctorPage({ query: { family = '' } }: Route): VNode {
  const choices = useResource<Choices>('console/api/choices')
  const [isAsked, setAsked] = useState(false)
  const families = [...new Set(['', ...(choices.data?.families ?? []), family])]
  const options = families.map((name): Option => [name, name || 'Every family'])
  const ask = (
    <button type="button" class="button" onClick={() => setAsked(true)}>
      Check every family
    </button>
  )
  return (
    <Page
      title="Doctor"
      lead="What keeps tools from being found or called."
      actions={
        <Field label="Family" options={options} value={family} onValue={(family) => adjust({ family })} />
      }
    >
      <Loaded from={choices}>
        {({ tools }) =>
          family || isAsked || tools <= MAX_UNASKED ? (
            <Report family={family} />
          ) : (
            <Empty title={`Checking ${count(tools, 'tool')} takes a while`} icon="doctor" action={ask}>
              Choose a family above for a quicker answer.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  )
}

function Report({ family }: { family: string }): VNode {
  const resource = useResource<Diagnosis>(withQuery('api/doctor', { family }))
  return (
    <>
      {resource.isLoading && <p class="muted">Searching for each tool by its own summary…</p>}
      <Loaded from={resource}>
        {({ findings, counts, tools, searched }) => (
          <>
            {findings.length === 0 && <Empty title="Nothing to mend" icon="check" />}
            {(Object.keys(KINDS) as FindingKind[])
              .filter((kind) => counts[kind] > 0)
              .map((kind, _, kinds) => (
                <Findings
                  key={kind}
                  kind={kind}
                  total={counts[kind]}
                  isOpen={kinds.length === 1}
                  findings={findings.filter((finding) => finding.kind === kind)}
                />
              ))}
            <p class="muted small">
              Checked {count(tools, 'tool')}, and searched for {whole(searched)} of them.
            </p>
          </>
        )}
      </Loaded>
    </>
  )
}

interface FindingsProps {
  kind: FindingKind
  total: number
  findings: Finding[]
  isOpen: boolean
}

function Findings({ kind, total, findings, isOpen }: FindingsProps): VNode {
  const { title, href } = KINDS[kind]
  return (
    <details class="card findings" open={isOpen}>
      <summary>
        {title} <Badge tone="warn">{whole(total)}</Badge>
      </summary>
      <ul>
        {findings.map(({ subject, problem, advice }) => (
          <li key={subject + problem}>
            <p>
              <a class="mono small" href={href?.(subject)}>
                {subject}
              </a>{' '}
              {problem}
            </p>
            <p class="muted small">{advice}</p>
          </li>
        ))}
        {total > findings.length && (
          <li class="muted small">
            And {whole(total - findings.length)} more. <code>toolprism doctor --limit {total}</code> lists
            them all.
          </li>
        )}
      </ul>
    </details>
  )
}
