import { z } from 'zod'
import { forgetLessons, listLessons } from '../../operations/lessons.ts'
import {
  callExportQuery,
  changeExportQuery,
  exportCalls,
  exportChanges,
} from '../../operations/log-export.ts'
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
import { type DocumentedEndpoint, documented, download } from './endpoint.ts'

export const ACTIVITY_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'sumUsage',
    method: 'GET',
    path: '/usage',
    summary: 'Get call totals by key, family or tool',
    command: 'usage',
    input: usageQuery,
    run: async ({ workspace, input }) => ({ usage: await sumUsage(workspace, input) }),
  }),
  documented({
    id: 'usageOverTime',
    method: 'GET',
    path: '/usage/series',
    summary: 'Get the number of calls and failures over time',
    input: seriesQuery,
    run: ({ workspace, input }) => callSeries(workspace, input),
  }),
  documented({
    id: 'listCalls',
    method: 'GET',
    path: '/calls',
    summary: 'List logged calls, newest first',
    description: 'For pagination, send the same `before` time in each request, and increase `offset`.',
    command: 'log calls',
    input: callsQuery,
    run: async ({ workspace, input }) => ({ calls: await listCalls(workspace, input) }),
  }),
  documented({
    id: 'listChanges',
    method: 'GET',
    path: '/changes',
    summary: 'List changes to sources, keys and credentials, newest first',
    command: 'log changes',
    input: eventsQuery,
    run: async ({ workspace, input }) => ({ changes: await listEvents(workspace, input) }),
  }),
  download({
    id: 'exportCalls',
    method: 'GET',
    path: '/calls/export',
    summary: 'Export the call log as JSON Lines or CSV',
    command: 'log calls --format',
    input: callExportQuery,
    run: ({ workspace, input }) => exportCalls(workspace, input),
  }),
  download({
    id: 'exportChanges',
    method: 'GET',
    path: '/changes/export',
    summary: 'Export the change log as JSON Lines or CSV',
    command: 'log changes --format',
    input: changeExportQuery,
    run: ({ workspace, input }) => exportChanges(workspace, input),
  }),
]

const lessonQuery = z.strictObject({
  tool: z.string().optional().describe('Only for this tool'),
  key: z.string().optional().describe('Only from this key'),
})

export const LESSON_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listLessons',
    method: 'GET',
    path: '/learned',
    summary: 'List what search has learned from use',
    command: 'learned list',
    input: lessonQuery,
    run: async ({ workspace, input }) => ({ lessons: await listLessons(workspace, input) }),
  }),
  documented({
    id: 'forgetLessons',
    method: 'DELETE',
    path: '/learned',
    summary: 'Delete what search has learned',
    command: 'learned reset',
    input: lessonQuery,
    run: ({ workspace, input }) => forgetLessons(workspace, input),
  }),
]
