import { z } from 'zod'
import { decideChange, showChange } from '../../operations/review/review.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

const decisionSchema = z.strictObject({
  id: z
    .string()
    .describe('The `id` of the change that you reviewed. If another change is waiting, the request fails'),
})

export const REVIEW_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'showChange',
    method: 'GET',
    path: '/sources/{name}/review',
    summary: "Get a source's waiting change, with the old and new text side by side",
    command: 'review',
    run: async ({ workspace, name }) => ({ waiting: (await showChange(workspace, name)) ?? null }),
  }),
  documented({
    id: 'acceptChange',
    method: 'POST',
    path: '/sources/{name}/review/accept',
    summary: "Accept and publish a source's waiting change",
    command: 'review --accept',
    input: decisionSchema,
    run: ({ workspace, name, input }) => decideChange(workspace, name, 'accept', input.id),
  }),
  documented({
    id: 'rejectChange',
    method: 'POST',
    path: '/sources/{name}/review/reject',
    summary: "Reject a source's waiting change, and keep the current tools",
    command: 'review --reject',
    input: decisionSchema,
    run: ({ workspace, name, input }) => decideChange(workspace, name, 'reject', input.id),
  }),
]
