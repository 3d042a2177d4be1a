/** The view and the client through which a page looks at the catalog. */
import type { VNode } from 'preact'
import type { Choices, Forecast } from '../../src/http/console/contract.ts'
import { CLIENTS } from '../../src/http/console/contract.ts'
import { compact, count } from '../format.ts'
import { Field, type Option } from '../parts/form.tsx'
import { useResource } from '../resource.ts'
import { adjust, type Query } from '../route.ts'

export function perspectiveOf({ view, client }: Query): Query {
  return { view, client }
}

export function useChoices(): Choices | undefined {
  return useResource<Choices>('console/api/choices').data
}

export function PerspectiveFields({ query, viewOnly }: { query: Query; viewOnly?: boolean }): VNode {
  const { view = '/mcp', client = '' } = query
  const { modes = [], views = [], families = [], clients = [] } = useChoices() ?? {}
  const routes = new Set([
    '/mcp',
    ...modes.map((mode) => `/mcp/${mode}`),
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
export function describeForecast({ mode, reason, tools, tokens, listed }: Forecast): string {
  const cost = `about ${compact(tokens)} tokens`
  if (mode === 'list') return `Lists ${count(tools, 'tool')}, ${cost}.`
  const reach = mode === 'agent' ? 'reaches' : 'adds to its list what it finds among'
  const why = reason ? ` It gets the agent mode because ${reason}.` : ''
  return `Starts with ${count(listed, 'tool')}, ${cost}, and ${reach} ${count(tools, 'tool')} by search.${why}`
}
