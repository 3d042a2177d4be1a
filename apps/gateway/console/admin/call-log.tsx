import type { VNode } from 'preact'
import type { CallEntry, Outcome } from '../../src/http/console/contract.ts'
import { moment, whole } from '../format.ts'
import { DialogButton } from '../parts/dialog.tsx'
import { Field } from '../parts/form.tsx'
import { JsonText } from '../parts/json-text.tsx'
import { Badge, Card, Facts } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { Table } from '../parts/table.tsx'
import { useResource } from '../resource.ts'
import { adjust, link, linkHere, type Query, withQuery } from '../route.ts'

const PER_PAGE = 25
const OUTCOMES: Record<Outcome, string> = {
  ok: 'OK',
  upstream_error: 'Upstream error',
  failed: 'Failed',
  invalid: 'Invalid arguments',
  rate_limited: 'Rate limited',
  cancelled: 'Cancelled',
  unknown_tool: 'Unknown tool',
  unknown: 'No outcome yet',
}

export function CallLog({
  filters,
  query: { outcome = '', before },
}: {
  filters: Query
  query: Query
}): VNode {
  const resource = useResource<{ calls: CallEntry[] }>(
    withQuery('api/calls', { ...filters, outcome, before, limit: String(PER_PAGE + 1) }),
  )
  const outcomes = (
    <Field
      label="Outcome"
      options={[['', 'Any'], ...Object.entries(OUTCOMES)]}
      value={outcome}
      onValue={(outcome) => adjust({ outcome, before: undefined })}
    />
  )
  return (
    <Card title="Call log" lead="Newest first." actions={outcomes}>
      <Loaded from={resource}>
        {({ calls }) => {
          const { shown, next } = pageOf(calls)
          return (
            <>
              {shown.length > 0 ? <Calls calls={shown} /> : <Empty title="No call matches" icon="activity" />}
              <div class="row buttons">
                {before && (
                  <a class="button" href={linkHere({ before: undefined })}>
                    Newest
                  </a>
                )}
                {next && (
                  <a class="button" href={linkHere({ before: next })}>
                    Older
                  </a>
                )}
              </div>
            </>
          )
        }}
      </Loaded>
    </Card>
  )
}

/** The next page starts before a time, so a page ends between two milliseconds where it can. */
function pageOf(calls: CallEntry[]): { shown: CallEntry[]; next?: string | undefined } {
  const beyond = calls[PER_PAGE]?.at
  if (!beyond) return { shown: calls }
  const newer = calls.filter(({ at }) => at !== beyond)
  const shown = newer.length > 0 ? newer : calls
  return { shown, next: shown.at(-1)?.at }
}

function Calls({ calls }: { calls: CallEntry[] }): VNode {
  return (
    <Table
      label="Call log"
      rows={calls}
      keyOf={(call) => calls.indexOf(call)}
      columns={[
        {
          title: 'Tool',
          cell: ({ tool, outcome }) =>
            outcome === 'unknown_tool' ? tool : <a href={link('tools', tool)}>{tool}</a>,
        },
        {
          title: 'Outcome',
          cell: ({ outcome, status }) => (
            <Badge tone={outcome === 'ok' ? 'good' : 'bad'}>
              {OUTCOMES[outcome]} {status}
            </Badge>
          ),
        },
        { title: 'Key', cell: ({ key }) => key },
        { title: 'When', kind: 'short', cell: ({ at }) => moment(at) },
        { title: 'Took', kind: 'number', cell: ({ durationMs }) => `${whole(durationMs)} ms` },
        {
          title: 'Actions',
          kind: 'actions',
          cell: (call) => (
            <DialogButton label="Details" title={`Details of a call of ${call.tool}`} look="quiet slim">
              {() => <Call {...call} />}
            </DialogButton>
          ),
        },
      ]}
    />
  )
}

function Call({ at, key, client, view, bytes, requestId, arguments: given }: CallEntry): VNode {
  return (
    <Facts
      of={{
        When: moment(at),
        Key: key,
        Client: client,
        View: <code>{view}</code>,
        'Result bytes': whole(bytes),
        'Request id': <code>{requestId}</code>,
        Arguments: given === null ? 'Not logged' : <JsonText what="the arguments" text={given} />,
      }}
    />
  )
}
