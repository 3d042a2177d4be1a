import type { VNode } from 'preact'
import type { FamiliesPage as Families, FamilyCard } from '../../src/http/console/contract.ts'
import { compact, count } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { Copyable } from '../parts/copy.tsx'
import { Segments } from '../parts/form.tsx'
import { List, narrow } from '../parts/list.tsx'
import { Card, Page } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { Titled } from '../parts/titled.tsx'
import { useResource } from '../resource.ts'
import { link, type Query, type Route } from '../route.ts'
import { useMe } from '../session.ts'
import { ConnectButton } from './connect.tsx'
import { CostPicture } from './cost-picture.tsx'

export function FamiliesPage({ query }: Route): VNode {
  const resource = useResource<Families>('console/api/families')
  return (
    <Page
      title="Families"
      lead="One catalog, many views. Give a client a single family, or let it search them all."
      actions={
        <ConnectButton
          view="/mcp/agent"
          label="Connect the agent view"
          title="Connect the agent view"
          look="primary"
        />
      }
    >
      <Loaded from={resource}>{(data) => <Overview {...data} query={query} />}</Loaded>
    </Page>
  )
}

export function NoTools(): VNode {
  const { admin } = useMe()
  const add = (
    <a class="button primary" href={link('sources')}>
      Go to the sources
    </a>
  )
  return (
    <Empty
      title={admin ? 'There are no tools yet' : 'Your key has no tools'}
      icon="families"
      action={admin && add}
    >
      {admin
        ? 'Import an OpenAPI document or an MCP server, and its tools appear here as a family.'
        : 'Nothing in the catalog is within its scope. An admin can give you a wider one.'}
    </Empty>
  )
}

function Overview({ costs, families, query }: Families & { query: Query }): VNode {
  const { filter, order = 'size' } = query
  const bySize = families.toSorted((a, b) => b.tokens - a.tokens)
  const median = bySize[Math.floor(bySize.length / 2)]
  const [largest] = bySize
  if (!largest || !median) return <NoTools />
  const compared = { 'Largest family': largest, ...(bySize.length > 2 && { 'Median family': median }) }
  return (
    <>
      <Card title="What each view costs before the first message">
        <CostPicture costs={costs} families={compared} bands={families} />
      </Card>
      <List
        one="family"
        many="families"
        rows={order === 'name' ? families : bySize}
        textsOf={({ name, title }) => [name, title]}
        perPage={24}
        isBare
        actions={
          <Segments
            label="Order"
            options={[
              ['size', 'Largest'],
              ['name', 'A–Z'],
            ]}
            value={order}
            onValue={(order) => narrow({ order })}
          />
        }
        notFound={<a href={link('search', '', { q: filter })}>Search the tools for it</a>}
      >
        {(shown) => (
          <ul class="families">
            {shown.map((family) => (
              <Family key={family.name} {...family} />
            ))}
          </ul>
        )}
      </List>
    </>
  )
}

function Family({ name, title, description, tools, groups, tokens, url }: FamilyCard): VNode {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0)
  const view = `/mcp/family/${name}`
  return (
    <li class="card family">
      <div class="family-name">
        <span class="monogram" style={{ '--hue': String(hue) }} aria-hidden="true">
          {[...name][0]}
        </span>
        <div>
          <h3>
            <a href={link('families', name)}>
              <Titled title={title} name={name} />
            </a>
          </h3>
          <p class="muted small">
            {count(tools, 'tool')} · {count(groups, 'group')} · {compact(tokens)} tokens
          </p>
        </div>
      </div>
      <p class="muted small clamped">{withoutMarks(description)}</p>
      <div class="family-route">
        <Copyable what={`the URL of ${name}`} text={url} isLine>
          <span class="unseen">{url.slice(0, -view.length)}</span>
          {view}
        </Copyable>
        <ConnectButton view={view} title={`Connect to ${name}`} />
      </div>
    </li>
  )
}
