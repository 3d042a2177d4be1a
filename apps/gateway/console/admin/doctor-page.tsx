import type { VNode } from 'preact'
import type {
  Choices,
  Diagnosis,
  FindingKind,
  ListedFinding,
  SourceSummary,
} from '../../src/http/console/contract.ts'
import { familyChoices } from '../catalog/perspective.tsx'
import { count, whole } from '../format.ts'
import { Field, type Option, Segments } from '../parts/form.tsx'
import { List, narrow } from '../parts/list.tsx'
import { Page } from '../parts/page.tsx'
import { SearchSelect } from '../parts/search-select.tsx'
import { Empty, Failure, Loaded, Notice } from '../parts/states.tsx'
import { useResource } from '../resource.ts'
import { adjust, type Query, type Route, withQuery } from '../route.ts'
import { FindingRow, KINDS } from './finding-row.tsx'
import { useSources } from './sources-page.tsx'

/** Above this, a check of the whole catalog keeps the gateway busy for long, so it waits to be asked for. */
const MAX_UNASKED = 10_000
const MAX_OF_A_KIND = 2000
/** It runs a search for each tool. The other findings are shown without waiting for it. */
const SLOW_KIND: FindingKind = 'not_found_by_summary'
const ALL_KINDS = Object.keys(KINDS) as FindingKind[]

export function DoctorPage({ query }: Route): VNode {
  const { family = '', all } = query
  const choices = useResource<Choices>('console/api/choices')
  const families = (
    <SearchSelect
      label="Family"
      choices={[{ value: '', label: 'Every family' }, ...familyChoices(choices.data)]}
      value={family}
      onValue={(family) => narrow({ family })}
    />
  )
  const ask = (
    <button type="button" class="button" onClick={() => adjust({ all: 'yes' })}>
      Check every family
    </button>
  )
  return (
    <Page title="Doctor" lead="What keeps tools from being found or called." actions={families}>
      <Loaded from={choices}>
        {({ tools }) =>
          family || all || tools <= MAX_UNASKED ? (
            <Report key={family} query={query} />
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

function Report({ query }: { query: Query }): VNode {
  const address = (kinds: FindingKind[]): string =>
    withQuery('api/doctor', {
      family: query.family,
      kind: kinds.join(),
      show: 'all',
      limit: String(MAX_OF_A_KIND),
    })
  const quick = useResource<Diagnosis>(address(ALL_KINDS.filter((kind) => kind !== SLOW_KIND)))
  const slow = useResource<Diagnosis>(address([SLOW_KIND]))
  const sources = useSources()
  return (
    <Loaded from={quick}>
      {({ findings, counts, tools }) => {
        const all = [...findings, ...(slow.data?.findings ?? [])]
        const isCut = Object.values({ ...counts, [SLOW_KIND]: slow.data?.counts[SLOW_KIND] ?? 0 }).some(
          (found) => found > MAX_OF_A_KIND,
        )
        const searched = slow.data && `, and searched for ${whole(slow.data.searched)} of them`
        const lead = (
          <span aria-busy={slow.isLoading && query.kind === SLOW_KIND}>
            Checked {count(tools, 'tool')}
            {slow.isLoading ? '. Searching for each by its own summary…' : `${searched ?? ''}.`}
          </span>
        )
        return (
          <>
            {slow.error && <Failure error={slow.error} retry={slow.reload} />}
            {isCut && (
              <Notice tone="warn">
                This lists the first {whole(MAX_OF_A_KIND)} findings of a kind. Choose a family for the
                others.
              </Notice>
            )}
            <Loaded from={sources}>
              {({ sources }) => (
                <Findings
                  all={all}
                  sources={sources}
                  query={query}
                  lead={lead}
                  isSearching={slow.isLoading}
                />
              )}
            </Loaded>
          </>
        )
      }}
    </Loaded>
  )
}

interface FindingsProps {
  all: ListedFinding[]
  sources: SourceSummary[]
  query: Query
  lead: VNode
  /** The slow check has not answered yet, or its findings may be from before the last change. */
  isSearching: boolean
}

function Findings({
  all,
  sources,
  query: { kind = '', show = '' },
  lead,
  isSearching,
}: FindingsProps): VNode {
  const listed = all.filter(({ dismissed }) => dismissed === (show === 'dismissed'))
  const ofKind = (wanted: string): ListedFinding[] =>
    listed.filter((finding) => !wanted || finding.kind === wanted)
  const kinds = ALL_KINDS.filter((name) => name === kind || ofKind(name).length > 0).map(
    (name): Option => [name, `${KINDS[name].title} (${whole(ofKind(name).length)})`],
  )
  const actions = (
    <>
      <div class="unlabelled">
        <Field
          label="Kind"
          options={[['', 'Every kind'], ...kinds]}
          value={kind}
          onValue={(kind) => narrow({ kind })}
        />
      </div>
      <Segments
        label="Show"
        options={[
          ['', 'Open'],
          ['dismissed', 'Dismissed'],
        ]}
        value={show}
        onValue={(show) => narrow({ show })}
      />
    </>
  )
  const nothing = show ? 'No finding is dismissed' : isSearching ? 'Nothing found so far' : 'Nothing to mend'
  return (
    <List
      one="finding"
      rows={ofKind(kind)}
      textsOf={({ kind, subject, problem }) => [KINDS[kind].title, subject, problem]}
      perPage={25}
      lead={lead}
      actions={actions}
      empty={<Empty title={nothing} icon="check" />}
    >
      {(shown) => (
        <ul class="findings" aria-label="Findings">
          {shown.map((finding) => (
            <FindingRow
              key={finding.id}
              finding={finding}
              sources={sources}
              isInDoubt={isSearching && finding.kind === SLOW_KIND}
            />
          ))}
        </ul>
      )}
    </List>
  )
}
