import type { VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import type { SourceSummary } from '../../src/http/console/contract.ts'
import { change, expecting } from '../api.ts'
import { Chips, KINDS } from '../catalog/source-facts.tsx'
import { SourceConnections } from '../connections/source-connections.tsx'
import { count, moment } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { ConfirmButton } from '../parts/dialog.tsx'
import { Card, Facts, Page } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { reloadPage } from '../reload.ts'
import { go, link, path, type Route } from '../route.ts'
import { Credentials } from './credentials.tsx'
import { ReviewPage } from './review-page.tsx'
import { SourceLog } from './source-log.tsx'
import { Filters, Refresh, Remedies, Update } from './source-remedies.tsx'
import { Settings } from './source-settings.tsx'
import { StateMark, useSources } from './sources-page.tsx'

const WATCH_MS = 3000

export function SourcePage({ name, query }: Route): VNode {
  return query.show === 'review' ? <ReviewPage name={name} /> : <Overview name={name} />
}

function Overview({ name }: { name: string }): VNode {
  const resource = useSources()
  const source = resource.data?.sources.find((candidate) => candidate.name === name)
  // The gateway reads such a source by itself, so its state and its tools may change at any time.
  const isWatched = source?.refreshable && (source.tools === 0 || source.settings.refresh !== undefined)
  useEffect(() => {
    const timer = isWatched ? setTimeout(reloadPage, WATCH_MS) : undefined
    return () => clearTimeout(timer)
  }, [isWatched, resource.data])
  return (
    <Page
      title={source?.title || name}
      name={name}
      lead={source && withoutMarks(source.description)}
      back={{ href: link('sources'), title: 'Sources' }}
      actions={source && <Actions source={source} />}
    >
      <Loaded from={resource}>
        {() =>
          source ? (
            <>
              <Standing source={source} />
              <SourceConnections source={source} />
              <div class="columns">
                <Credentials source={source} />
                <Settings key={source.id} source={source} />
              </div>
              {source.kind === 'mcp' && <SourceLog name={name} />}
            </>
          ) : (
            <Empty title="There is no such source" icon="sources" />
          )
        }
      </Loaded>
    </Page>
  )
}

function Actions({ source }: { source: SourceSummary }): VNode {
  const { id, name, tools } = source
  return (
    <>
      <Refresh source={source} />
      <Update source={source} />
      <Filters source={source} />
      <ConfirmButton
        verb="Remove"
        subject={name}
        onConfirm={() => change('DELETE', expecting(path`api/sources/${name}`, { id }))}
        onDone={() => go(link('sources'))}
      >
        This takes {count(tools, 'tool')} out of every view and deletes the source's credentials. A rollback
        brings back the tools, but not the credentials.
      </ConfirmButton>
    </>
  )
}

function Standing({ source }: { source: SourceSummary }): VNode {
  const { name, kind, tools, skipped, location, origins, settings, at } = source
  return (
    <Card title="State" actions={<StateMark source={source} />}>
      <Remedies source={source} />
      <Facts
        of={{
          'Source name': <code>{name}</code>,
          Kind: KINDS[kind],
          Tools: (
            <>
              <a href={link('tools', '', { source: name })}>{count(tools, 'tool')}</a>
              {skipped > 0 && `, and ${count(skipped, 'operation')} skipped`}
            </>
          ),
          'Only these': settings.include && <Chips names={settings.include} />,
          'Leaves out': settings.exclude && <Chips names={settings.exclude} />,
          'Read from': location && <code>{location}</code>,
          Overlay: settings.overlay && 'It corrects the document. To change it, press Update.',
          'Calls go to': <Chips names={origins} />,
          'Last checked': at && moment(at),
        }}
      />
    </Card>
  )
}
