/** The view and the client through which a page looks at the catalog. */
import type { VNode } from 'preact'
import type { Choices } from '../../src/http/console/console-api.ts'
import type { ViewPage } from '../../src/http/console/tool-pages.ts'
import { CLIENTS } from '../../src/operations/client-configurations.ts'
import { compact, count } from '../format.ts'
import { Field, type Option } from '../parts/form.tsx'
import { useResource } from '../resource.ts'
import { adjust, type Query } from '../route.ts'

/** What the configurations call the gateway, and so the middle of every wire name. */
export const SERVER_NAME = 'toolprism'

export function perspectiveOf({ view, client }: Query): Query {
  return { view, client }
}

export function useChoices(): Choices | undefined {
  return useResource<Choices>('console/api/choices').data
}

export function PerspectiveFields({ query, viewOnly }: { query: Query; viewOnly?: boolean }): VNode {
  const { view = '/mcp', client = '' } = query
  const { views = [], families = [], clients = [] } = useChoices() ?? {}
  const routes = new Set([
    '/mcp',
    '/mcp/agent',
    '/mcp/progressive',
    ...views.map((name) => `/mcp/view/${name}`),
    ...families.map((name) => `/mcp/family/${name}`),
    view,
  ])
  const clientOptions = [...new Set(['', ...clients, client])].map(
    (name): Option => [name, CLIENTS.find(({ id }) => id === name)?.title ?? (name || 'Any client')],
  )
  return (
    <div class="perspective">
      <Field
        label="View"
        value={view}
        options={[...routes].map((route) => [route, route])}
        onValue={(view) => adjust({ view, source: undefined, page: undefined })}
      />
      {!viewOnly && (
        <Field
          label="Client"
          value={client}
          options={clientOptions}
          onValue={(client) => adjust({ client })}
        />
      )}
    </div>
  )
}

/** What a session starts with, in a sentence or two. */
export function forecastOf({ mode, switched, tools, tokens, fixed }: ViewPage): string {
  const cost = `about ${compact(tokens)} tokens`
  if (mode === 'list') return `Lists ${count(tools, 'tool')}, ${cost}.`
  const reach = mode === 'agent' ? 'reaches' : 'adds to its list what it finds among'
  const reason = switched ? ` It gets the agent mode because ${switched}.` : ''
  return `Starts with ${count(fixed.length, 'tool')}, ${cost}, and ${reach} ${count(tools, 'tool')} by search.${reason}`
}
