/** Responses in MCP's own format. A server may add fields, so these objects are open. */

import { z } from 'zod'
import { anyObject, flag, text } from './fields.ts'

function mcpObject<Shape extends z.ZodRawShape>(
  id: string,
  description: string,
  shape: Shape,
): z.ZodObject<Shape, z.core.$loose> {
  return z.looseObject(shape).meta({ id, description })
}

const _meta = anyObject('MCP metadata').optional()
const labels = { name: text(), title: text().optional(), description: text().optional() }
const mimeType = text().optional()
const icons = z.array(anyObject()).optional().describe("Icons for a client's menus")
const annotations = anyObject('MCP annotations, such as audience and priority').optional()
const size = z.number().optional().describe('The size in bytes')

const resourceContents = mcpObject('ResourceContents', 'The content of a resource, as MCP defines it', {
  uri: text(),
  mimeType,
  text: text().optional(),
  blob: text('Binary content, in base64').optional(),
  _meta,
})

const contentBlock = mcpObject('ContentBlock', 'A part of a result or a message, as MCP defines it', {
  type: z.enum(['text', 'image', 'audio', 'resource', 'resource_link']),
  text: text('For `text`').optional(),
  data: text('For `image` and `audio`: the content, in base64').optional(),
  mimeType,
  resource: resourceContents.optional().describe('For `resource`'),
  uri: text('For `resource_link`').optional(),
  name: text('For `resource_link`').optional(),
  annotations,
  _meta,
})

const toolResult = mcpObject('ToolResult', 'The result of a call or a script, as MCP defines it', {
  content: z.array(contentBlock),
  structuredContent: z.unknown().optional().describe('The result as JSON, if the MCP server gave it'),
  isError: flag('True if the call or script failed').optional(),
  _meta,
})

const prompt = mcpObject('Prompt', 'A prompt of an MCP source', {
  ...labels,
  arguments: z.array(z.looseObject({ ...labels, required: flag().optional() })).optional(),
  icons,
  _meta,
})

const resource = mcpObject('Resource', 'A resource of an MCP source', {
  uri: text(),
  ...labels,
  mimeType,
  size,
  icons,
  annotations,
  _meta,
})

const resourceTemplate = mcpObject('ResourceTemplate', 'A URI template for resources of an MCP source', {
  uriTemplate: text(),
  ...labels,
  mimeType,
  icons,
  annotations,
  _meta,
})

export const MCP_RESPONSES = {
  runTool: toolResult,
  runScript: toolResult,
  listPrompts: z.object({ prompts: z.array(prompt) }),
  fillPrompt: z.object({
    description: text().optional(),
    messages: z.array(z.object({ role: z.enum(['user', 'assistant']), content: contentBlock })),
    _meta,
  }),
  listResources: z.object({ resources: z.array(resource), resourceTemplates: z.array(resourceTemplate) }),
  readResource: z.object({ contents: z.array(resourceContents), _meta }),
}
