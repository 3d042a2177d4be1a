import { createKey, listKeys, newKeySchema, revokeKey } from '../../operations/keys.ts'
import {
  callSeries,
  callsQuery,
  eventsQuery,
  listCalls,
  listEvents,
  seriesQuery,
  sumUsage,
  usageQuery,
} from '../../operations/usage.ts'
import { type Endpoint, endpoint } from './endpoint.ts'

export const TEAM_ENDPOINTS: Endpoint[] = [
  endpoint({
    id: 'listKeys',
    method: 'GET',
    path: '/keys',
    summary: 'List the keys',
    run: async ({ workspace }) => ({ keys: await listKeys(workspace) }),
  }),
  endpoint({
    id: 'createKey',
    method: 'POST',
    path: '/keys',
    summary: 'Create a key; the answer is the only place where it is shown',
    input: newKeySchema,
    run: ({ workspace, input }) => createKey(workspace, input),
  }),
  endpoint({
    id: 'revokeKey',
    method: 'DELETE',
    path: '/keys/{name}',
    summary: 'Revoke a key',
    run: ({ workspace, name }) => revokeKey(workspace, name),
  }),
  endpoint({
    id: 'sumUsage',
    method: 'GET',
    path: '/usage',
    summary: 'Sum calls by key, family or tool',
    input: usageQuery,
    run: async ({ workspace, input }) => ({ usage: await sumUsage(workspace, input) }),
  }),
  endpoint({
    id: 'usageOverTime',
    method: 'GET',
    path: '/usage/series',
    summary: 'Count calls and failures over time',
    input: seriesQuery,
    run: ({ workspace, input }) => callSeries(workspace, input),
  }),
  endpoint({
    id: 'listCalls',
    method: 'GET',
    path: '/calls',
    summary: 'Read the call log, newest first',
    input: callsQuery,
    run: async ({ workspace, input }) => ({ calls: await listCalls(workspace, input) }),
  }),
  endpoint({
    id: 'listChanges',
    method: 'GET',
    path: '/changes',
    summary: 'Read the log of changes to sources, keys and secrets',
    input: eventsQuery,
    run: async ({ workspace, input }) => ({ changes: await listEvents(workspace, input) }),
  }),
]
