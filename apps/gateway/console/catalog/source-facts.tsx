import type { VNode } from 'preact'
import type { EditionKind, SourcePage } from '../../src/http/console/contract.ts'
import { withoutCommands } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { Card, Facts } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { Titled } from '../parts/titled.tsx'
import { useResource } from '../resource.ts'
import { link, linkHere, path, type Query, withQuery } from '../route.ts'
import { useMe } from '../session.ts'
import { perspectiveOf } from './perspective.tsx'

export const KINDS: Record<EditionKind, string> = {
  openapi: 'OpenAPI',
  'tool-list': 'Saved tool list',
  mcp: 'MCP server',
}
const MAX_CHIPS = 12

export function SourceFacts({ name, query }: { name: string; query: Query }): VNode {
  const { admin, needsKey } = useMe()
  const resource = useResource<SourcePage>(withQuery(path`console/api/sources/${name}`, perspectiveOf(query)))
  const manage = (
    <a class="button" href={link('sources', name)}>
      Manage
    </a>
  )
  const showAll = (
    <a class="button" href={linkHere({ view: undefined })}>
      Show all its tools
    </a>
  )
  return (
    <Loaded from={resource}>
      {({ title, kind, description, endpoints, content, views, keys, whyEmpty }) => (
        <>
          <Card
            title={<Titled title={title} name={name} />}
            lead={withoutMarks(description)}
            actions={admin && manage}
          >
            <Facts
              of={{
                'Source name': title !== name && <code>{name}</code>,
                Kind: KINDS[kind],
                Endpoint:
                  endpoints.length > 0 ? (
                    <Chips names={endpoints} />
                  ) : (
                    <>
                      None, so its tools cannot be called.{' '}
                      {admin && <a href={link('sources', name)}>Set a base URL</a>}
                    </>
                  ),
                Prompts: content && String(content.prompts),
                Resources:
                  content &&
                  `${content.resources ?? 0} listed, and ${content.resourceTemplates} as templates`,
                Note: content?.notServed,
                'In the views': (
                  <Chips
                    names={views}
                    href={(view) => link('tools', '', { ...perspectiveOf(query), view, source: name })}
                  />
                ),
                'Seen by the keys': needsKey && <Chips names={keys} />,
              }}
            />
          </Card>
          {whyEmpty && (
            <Empty
              title="This source has no tools here"
              icon="sources"
              action={views.length > 0 ? showAll : admin && manage}
            >
              {withoutCommands(whyEmpty)}
            </Empty>
          )}
        </>
      )}
    </Loaded>
  )
}

export function Chips({ names, href }: { names: readonly string[]; href?(name: string): string }): VNode {
  if (names.length === 0) return <span class="muted">None</span>
  const chips = names.map((name) => (
    <a key={name} class="chip" href={href?.(name)}>
      {name}
    </a>
  ))
  return (
    <div class="chips">
      {chips.slice(0, MAX_CHIPS)}
      {chips.length > MAX_CHIPS && (
        <details>
          <summary>{chips.length - MAX_CHIPS} more</summary>
          <div class="chips">{chips.slice(MAX_CHIPS)}</div>
        </details>
      )}
    </div>
  )
}
