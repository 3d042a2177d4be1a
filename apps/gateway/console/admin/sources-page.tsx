import type { VNode } from 'preact'
import type { SourceState, SourceSummary } from '../../src/http/console/contract.ts'
import { change } from '../api.ts'
import { KINDS } from '../catalog/source-facts.tsx'
import { count, matches, whole } from '../format.ts'
import { ActionButton } from '../parts/action-button.tsx'
import { DialogButton } from '../parts/dialog.tsx'
import { Filter, Segments } from '../parts/form.tsx'
import { Badge, Card, Page, type Tone } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { onePage, Pager, Table } from '../parts/table.tsx'
import { type Resource, useResource } from '../resource.ts'
import { adjust, link, type Query, type Route } from '../route.ts'
import { ImportSource } from './import-source.tsx'

const STATES: Record<SourceState, [Tone, string]> = {
  has_tools: ['good', 'Has tools'],
  has_none: ['plain', 'Has no tools'],
  needs_credential: ['warn', 'Needs a credential'],
  refused: ['bad', 'Refused the credential'],
  unreachable: ['bad', 'Unreachable'],
  not_understood: ['bad', 'Not understood'],
  not_asked: ['plain', 'Not asked yet'],
}

export function StateMark({ state }: { state: SourceState }): VNode {
  const [tone, text] = STATES[state]
  return <Badge tone={tone}>{text}</Badge>
}

export function useSources(): Resource<{ sources: SourceSummary[] }> {
  return useResource('api/sources')
}

export function SourcesPage({ query }: Route): VNode {
  const add = (
    <DialogButton label="Add a source" title="Add a source" look="primary">
      {(close) => <ImportSource onDone={close} />}
    </DialogButton>
  )
  return (
    <Page title="Sources" lead="The documents and servers that the tools come from." actions={add}>
      <Loaded from={useSources()}>
        {({ sources }) => (sources.length > 0 ? <Sources sources={sources} query={query} /> : <NoSources />)}
      </Loaded>
    </Page>
  )
}

function NoSources(): VNode {
  const starter = (
    <ActionButton title="Add the starter catalog" onPress={() => change('POST', 'api/starter')}>
      Add the starter catalog
    </ActionButton>
  )
  return (
    <Empty title="There are no sources yet" icon="sources" action={starter}>
      Add an OpenAPI document or an MCP server, or begin with a few public APIs.
    </Empty>
  )
}

function Sources({ sources, query }: { sources: SourceSummary[]; query: Query }): VNode {
  const { filter, show = '' } = query
  const found = sources
    .filter(({ name, title }) => matches(filter, name, title))
    .filter(({ state, advice }) => !show || state !== 'has_tools' || advice.length > 0)
  const paging = onePage(found, query, 50)
  const filters = (
    <>
      <Filter
        label="Filter sources"
        value={filter}
        onValue={(filter) => adjust({ filter, page: undefined })}
      />
      <Segments
        label="Show"
        options={[
          ['', 'All'],
          ['attention', 'Need attention'],
        ]}
        value={show}
        onValue={(show) => adjust({ show, page: undefined })}
      />
    </>
  )
  return (
    <Card title={count(found.length, 'source')} actions={filters}>
      {found.length === 0 ? (
        <Empty title={filter ? 'No source has that name' : 'No source needs attention'} icon="sources" />
      ) : (
        <Table
          label="Sources"
          rows={paging.rows}
          keyOf={({ name }) => name}
          columns={[
            { title: 'Source', cell: ({ name }) => <a href={link('sources', name)}>{name}</a> },
            { title: 'Title', cell: ({ title }) => title },
            { title: 'Kind', kind: 'short', cell: ({ kind }) => KINDS[kind] },
            { title: 'Tools', kind: 'number', cell: ({ tools }) => whole(tools) },
            { title: 'State', cell: ({ state }) => <StateMark state={state} /> },
          ]}
        />
      )}
      <Pager {...paging} />
    </Card>
  )
}
