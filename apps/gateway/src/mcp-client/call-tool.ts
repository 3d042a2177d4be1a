/** Sends a `tools/call`, as a task if its server wants one. */

import {
  CLIENT_CAPABILITIES_META_KEY,
  type Client,
  ProtocolErrorCode,
  type RequestOptions,
  type Result,
  type StandardSchemaV1,
  specTypeSchemas,
} from '@modelcontextprotocol/client'
import { asObject } from '@toolprism/catalog'
import { isServersAnswer } from './explain-failure.ts'
import { type CallParams, TaskCall, type TaskOptions } from './task-call.ts'

const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks'

/** A result with one of these and no content is not a tool's, and must not pass for an empty one. */
const OF_OTHER_RESULTS = ['task', 'inputRequests', 'requestState']

/** If it is given no schema, the SDK looks for one with each request, by a costly validation that fails. */
const CALL_RESULT: StandardSchemaV1<unknown, Result> = {
  '~standard': {
    version: 1,
    vendor: 'toolprism',
    validate(value) {
      const result = asObject(value)
      const other = result.content === undefined && OF_OTHER_RESULTS.find((name) => name in result)
      if (other) return { issues: [{ message: `it has ${other} and no content` }] }
      return specTypeSchemas.CallToolResult['~standard'].validate(value)
    },
  },
}

interface ToolCallOptions extends TaskOptions {
  /** Whether the server's list says so. A 2026 server says it only when it is called. */
  needsTask: boolean | undefined
}

/** In 2026 a tool's schema may ask for headers, which only the SDK's `callTool` sends. */
export async function callTool(
  client: Client,
  params: CallParams,
  request: RequestOptions,
  options: ToolCallOptions,
): Promise<Result> {
  const isModern = client.getProtocolEra() === 'modern'
  if (!isModern && options.needsTask)
    return new TaskCall(client, {}, request, options).run({ ...params, task: {} })
  if (!isModern) return client.request({ method: 'tools/call', params }, CALL_RESULT, request)
  try {
    return await client.callTool(params, request)
  } catch (error) {
    // The extension is offered only now, so that a tool which may do without a task does.
    if (!asksForTasks(error)) throw error
    const declared = asObject(params._meta?.[CLIENT_CAPABILITIES_META_KEY])
    const _meta = { [CLIENT_CAPABILITIES_META_KEY]: { ...declared, extensions: { [TASKS_EXTENSION]: {} } } }
    return new TaskCall(client, { _meta }, request, options).run({
      ...params,
      _meta: { ...params._meta, ..._meta },
    })
  }
}

/** For a client that is connected in 2025. The extension is declared there too, but cannot be used. */
export function hasTasksOnlyIn2026(client: Client): boolean {
  const { tasks, extensions } = client.getServerCapabilities() ?? {}
  return !tasks && TASKS_EXTENSION in asObject(extensions)
}

function asksForTasks(error: unknown): boolean {
  if (!isServersAnswer(error) || error.code !== ProtocolErrorCode.MissingRequiredClientCapability)
    return false
  return TASKS_EXTENSION in asObject(asObject(asObject(error.data).requiredCapabilities).extensions)
}
