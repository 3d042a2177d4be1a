import type { VNode } from 'preact'
import type { RevisionEntry } from '../../src/http/console/contract.ts'
import { moment, whole } from '../format.ts'
import { DialogButton } from '../parts/dialog.tsx'
import { List } from '../parts/list.tsx'
import { Badge, Page } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { Table } from '../parts/table.tsx'
import { useResource } from '../resource.ts'
import { RollBack } from './roll-back.tsx'

export function HistoryPage(): VNode {
  const resource = useResource<{ revisions: RevisionEntry[] }>('api/history')
  return (
    <Page
      title="History"
      lead="Each change to the catalog is a revision. Rolling back publishes an earlier one again."
    >
      <Loaded from={resource}>
        {({ revisions }) => {
          if (revisions.length === 0) return <Empty title="Nothing has been imported yet" icon="history" />
          return (
            <List
              one="revision"
              rows={revisions}
              textsOf={({ revision, summary, actor }) => [`#${revision}`, summary, actor]}
            >
              {(rows) => (
                <Table
                  label="Revisions"
                  rows={rows}
                  keyOf={({ revision }) => revision}
                  columns={[
                    { title: 'Revision', cell: ({ revision }) => <strong>#{revision}</strong> },
                    { title: 'Change', cell: ({ summary }) => <span class="clamped">{summary}</span> },
                    { title: 'By', kind: 'short', cell: ({ actor }) => actor },
                    { title: 'When', kind: 'short', cell: ({ at }) => moment(at) },
                    { title: 'Tools', kind: 'number', cell: ({ tools }) => whole(tools) },
                    {
                      title: 'Actions',
                      kind: 'actions',
                      cell: ({ revision }) =>
                        revision === revisions[0]?.revision ? (
                          <Badge tone="accent">Current</Badge>
                        ) : (
                          <DialogButton label="Roll back" title={`Roll back to revision ${revision}`}>
                            {(close) => <RollBack revision={revision} onDone={close} />}
                          </DialogButton>
                        ),
                    },
                  ]}
                />
              )}
            </List>
          )
        }}
      </Loaded>
    </Page>
  )
}
