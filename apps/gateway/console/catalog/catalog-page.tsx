import type { VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import type { ToolsPage, ViewPage } from '../../src/http/console/contract.ts'
import { count, matches, whole } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { Copyable } from '../parts/copy.tsx'
import { Filter } from '../parts/form.tsx'
import { ListFilter, NoMatch, Pager, pageNumber, TYPING_MS } from '../parts/list.tsx'
import { Badge, Page } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { Titled } from '../parts/titled.tsx'
import { useResource } from '../resource.ts'
import { adjust, link, linkHere, type Query, type Route, withQuery } from '../route.ts'
import { ConnectButton } from './connect.tsx'
import { NoTools } from './families-page.tsx'
import { HiddenTools } from './overrides.tsx'
import { describeForecast, PerspectiveFields, perspectiveOf } from './perspective.tsx'
import { SourceFacts } from './source-facts.tsx'
import { LoadingMark, MethodMark } from './tool-marks.tsx'

const MAX_SOURCES = 150

export function CatalogPage({ query }: Route): VNode {
  const resource = useResource<ViewPage>(withQuery('console/api/view', perspectiveOf(query)))
  return (
    <Page
      title="Catalog"
      lead="What the gateway serves now, for a view and a client."
      actions={<PerspectiveFields query={query} />}
    >
      <Loaded from={resource}>{(view) => <Catalog view={view} query={query} />}</Loaded>
    </Page>
  )
}

function Catalog({ view, query }: { view: ViewPage; query: Query }): VNode {
  const { sources } = view
  if (sources.length === 0 && !query.source)
    return (query.view ?? '/mcp') === '/mcp' ? (
      <NoTools />
    ) : (
      <Empty
        title="No tool is in this view"
        icon="views"
        action={
          <a class="button" href={linkHere({ view: undefined })}>
            Show every tool
          </a>
        }
      />
    )
  const source = query.source ?? (sources.length === 1 ? sources[0]?.name : undefined)
  const hasTools = !source || sources.some(({ name, tools }) => name === source && tools > 0)
  return (
    <>
      <Opening view={view} query={query} />
      <div class={sources.length > 1 ? 'catalog' : undefined}>
        {sources.length > 1 && <SourceList view={view} chosen={source} query={query} />}
        <div class="stack">
          {source && <SourceFacts key={source} name={source} query={query} />}
          {hasTools && <Tools source={source} query={query} />}
        </div>
      </div>
    </>
  )
}

function Opening({ view, query }: { view: ViewPage; query: Query }): VNode {
  const route = query.view ?? '/mcp'
  return (
    <section class="card stack" aria-label="What a session starts with">
      <div class="heading">
        <p>
          <Badge tone="accent">{view.mode} mode</Badge> {describeForecast(view)}
        </p>
        <ConnectButton view={route} title={`Connect to ${route}`} />
      </div>
      {view.fixed.length > 0 && (
        <p class="row small">
          <span class="muted">Always loaded</span>
          {view.fixed.map((name) => (
            <a key={name} class="chip" href={link('tools', name, perspectiveOf(query))}>
              {name}
            </a>
          ))}
        </p>
      )}
      {view.instructions && (
        <details>
          <summary>The instructions that the model reads</summary>
          <Copyable what="the instructions" text={view.instructions} />
        </details>
      )}
      <HiddenTools names={view.disabled} />
    </section>
  )
}

function SourceList({ view, chosen, query }: { view: ViewPage; chosen?: string; query: Query }): VNode {
  const { sources: filter } = query
  const list = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const current = list.current?.querySelector<HTMLElement>('[aria-current]')
    list.current?.scrollTo(0, (current?.offsetTop ?? 0) - 72)
  }, [])
  const found = view.sources
    .filter(({ name, title }) => matches(filter, name, title))
    .sort((a, b) => a.title.localeCompare(b.title))
  const shown = found.filter(({ name }, at) => at < MAX_SOURCES || name === chosen)
  const entry = (source: string | undefined, title: string, tools: number): VNode => (
    <a
      key={source}
      href={link('tools', '', { ...perspectiveOf(query), source, sources: filter })}
      aria-current={source === chosen || undefined}
    >
      <Titled title={title} name={source ?? title} />
      <span class="muted small">{whole(tools)}</span>
    </a>
  )
  return (
    <nav class="card source-list" aria-label="Sources">
      <Filter label="Filter sources" value={filter} onValue={(sources) => adjust({ sources })} />
      <div ref={list}>
        {!filter && entry(undefined, 'All sources', view.tools)}
        {shown.map(({ name, title, tools }) => entry(name, title, tools))}
        {found.length > shown.length && (
          <p class="muted small">Filter to find the other {whole(found.length - shown.length)}.</p>
        )}
        {found.length === 0 && <p class="muted small">No source has that name.</p>}
      </div>
    </nav>
  )
}

function Tools({ source, query }: { source: string | undefined; query: Query }): VNode {
  const perspective = perspectiveOf(query)
  const resource = useResource<ToolsPage>(
    withQuery('console/api/tools', {
      ...perspective,
      source,
      filter: query.filter,
      page: String(pageNumber(query)),
    }),
    query.filter ? TYPING_MS : 0,
  )
  return (
    <section class="list stack" tabIndex={-1}>
      <div class="heading">
        <h2 aria-live="polite">{resource.data ? count(resource.data.total, 'tool') : 'Tools'}</h2>
        <ListFilter many="tools" />
      </div>
      <Loaded from={resource}>
        {({ tools, ...paging }) =>
          tools.length === 0 ? (
            <NoMatch one="tool">
              <a href={link('search', '', { ...perspective, q: query.filter })}>
                Search for it as an agent would
              </a>
            </NoMatch>
          ) : (
            <>
              <ul class="card tools" aria-label="Tools">
                {tools.map((tool) => (
                  <li key={tool.name}>
                    <MethodMark {...tool} />
                    <div>
                      <a class="mono stretched" href={link('tools', tool.name, perspective)}>
                        {tool.name}
                      </a>
                      <p class="muted small">{withoutMarks(tool.summary)}</p>
                    </div>
                    <span class="row">
                      {tool.deprecated && <Badge tone="warn">Deprecated</Badge>}
                      <LoadingMark loading={tool.loading} />
                    </span>
                  </li>
                ))}
              </ul>
              <Pager {...paging} />
            </>
          )
        }
      </Loaded>
    </section>
  )
}
