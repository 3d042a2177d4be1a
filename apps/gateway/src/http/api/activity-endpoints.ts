import { z } from 'zod'
import { forgetLessons, listLessons } from '../../operations/lessons.ts'
import {
  callExportQuery,
  changeExportQuery,
  exportCalls,
  exportChanges,
  LOG_MEDIA_TYPES,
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
import { type DocumentedEndpoint, documented } from './endpoint.ts'

export const ACTIVITY_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'sumUsage',
    method: 'GET',
    path: '/usage',
    summary: 'Get call totals by key, family or tool',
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
    input: callsQuery,
    run: async ({ workspace, input }) => ({ calls: await listCalls(workspace, input) }),
  }),
  documented({
    id: 'listChanges',
    method: 'GET',
    path: '/changes',
    summary: 'List changes to sources, keys and credentials, newest first',
    input: eventsQuery,
    run: async ({ workspace, input }) => ({ changes: await listEvents(workspace, input) }),
  }),
  documented({
    id: 'exportCalls',
    method: 'GET',
    path: '/calls/export',
    summary: 'Export the call log as JSON Lines or CSV',
    input: callExportQuery,
    produces: Object.values(LOG_MEDIA_TYPES),
    run: ({ workspace, input }) => exportCalls(workspace, input),
  }),
  documented({
    id: 'exportChanges',
    method: 'GET',
    path: '/changes/export',
    summary: 'Export the change log as JSON Lines or CSV',
    input: changeExportQuery,
    produces: Object.values(LOG_MEDIA_TYPES),
    run: ({ workspace, input }) => exportChanges(workspace, input),
  }),
]

const lessonQuery = z.strictObject({ tool: z.string().optional(), key: z.string().optional() })

export const LESSON_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listLessons',
    method: 'GET',
    path: '/learned',
    summary: 'List what search has learned from use',
    input: lessonQuery,
    run: async ({ workspace, input }) => ({ lessons: await listLessons(workspace, input) }),
  }),
  documented({
    id: 'forgetLessons',
    method: 'DELETE',
    path: '/learned',
    summary: 'Delete what search has learned',
    input: lessonQuery,
    run: ({ workspace, input }) => forgetLessons(workspace, input),
  }),
]
