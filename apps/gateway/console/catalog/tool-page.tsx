import type { VNode } from 'preact'
import type { ToolPage as Tool } from '../../src/http/console/contract.ts'
import { DEFAULT_SERVER_NAME } from '../../src/http/console/contract.ts'
import { count } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { Copyable } from '../parts/copy.tsx'
import { JsonText } from '../parts/json-text.tsx'
import { Badge, Card, Facts, Page } from '../parts/page.tsx'
import { Loaded } from '../parts/states.tsx'
import { useResource } from '../resource.ts'
import { link, path, type Query, type Route, withQuery } from '../route.ts'
import { useMe } from '../session.ts'
import { Keywords } from './keywords.tsx'
import { DescribeTool, FixArguments, MarkTool } from './overrides.tsx'
import { Parameters } from './parameters.tsx'
import { PerspectiveFields, perspectiveOf } from './perspective.tsx'
import { parametersOf } from './schema.ts'
import { EFFECTS, LoadingMark, MethodMark, markIn } from './tool-marks.tsx'
import { TryTool } from './try-tool.tsx'

export function ToolPage({ name, query }: Route): VNode {
  const perspective = perspectiveOf(query)
  const resource = useResource<Tool>(withQuery(path`console/api/tools/${name}`, perspective))
  const entry = resource.data?.entry
  const source = entry?.source
  return (
    <Page
      title={name}
      isCode
      lead={
        entry && (
          <>
            <MethodMark {...entry} /> <code>{entry.path}</code>
          </>
        )
      }
      back={{
        href: link('tools', '', { ...perspective, source }),
        title: 'Catalog',
      }}
      actions={<PerspectiveFields query={query} />}
    >
      <Loaded from={resource}>{(tool) => <Definition {...tool} query={query} />}</Loaded>
    </Page>
  )
}

function Definition({ listing, schema, tokens, entry, override, query }: Tool & { query: Query }): VNode {
  const { admin } = useMe()
  const parameters = parametersOf(schema)
  return (
    <div class="columns">
      <div class="stack">
        <Card
          title="Description"
          lead={`The whole tool costs about ${count(tokens, 'token')}.`}
          actions={admin && entry && <DescribeTool name={entry.name} />}
        >
          <Copyable what="the description" text={listing.description}>
            <span class="words">{withoutMarks(listing.description)}</span>
          </Copyable>
          <Facts
            of={{
              'Name for the model': (
                <Copyable
                  what="the name for the model"
                  text={`mcp__${DEFAULT_SERVER_NAME}__${listing.name}`}
                  isLine
                />
              ),
              Loading: <LoadingMark loading={entry?.loading ?? 'always'} />,

              Effect: entry && (
                <>
                  {EFFECTS[markIn(listing)]} {admin && <MarkTool name={entry.name} override={override} />}{' '}
                  {entry.deprecated && <Badge tone="warn">Deprecated</Badge>}
                </>
              ),
              Source: entry && (
                <a href={link('tools', '', { ...perspectiveOf(query), source: entry.source })}>
                  {entry.source}
                </a>
              ),
              Family: entry && (
                <>
                  <a href={link('families', entry.family)}>{entry.family}</a> / {entry.group}
                </>
              ),
              'Search keywords':
                entry && (admin || entry.keywords.length > 0 ? <Keywords entry={entry} /> : 'None'),
            }}
          />
        </Card>
        <Card
          title="Parameters"
          actions={admin && entry && <FixArguments name={entry.name} override={override} />}
        >
          {parameters.length > 0 ? (
            <Parameters of={parameters} />
          ) : (
            <p class="muted">This tool takes no arguments.</p>
          )}
          <details>
            <summary>The definition as the model reads it</summary>
            <JsonText what="the definition" text={JSON.stringify(listing)} />
          </details>
        </Card>
      </div>
      {entry ? (
        <TryTool entry={entry} parameters={parameters} view={query.view} />
      ) : (
        <Card title="One of the gateway's own tools">
          <p class="muted">
            With it, the model reaches the tools that are not listed. The{' '}
            <a href={link('search', '', perspectiveOf(query))}>search page</a> shows what it would find, and
            each tool there can be tried.
          </p>
        </Card>
      )}
    </div>
  )
}
