/** The reference of `/api`. Its schemas come from the OpenAPI document that the gateway publishes. */

import { asArray, asObject, asString, type JsonObject } from '@toolprism/catalog'
import type { DocumentedEndpoint } from '../src/http/api/endpoint.ts'
import { describeApi, ENDPOINT_TOPICS } from '../src/http/api/management-api.ts'
import { code, link, page, paragraph, prose, table } from './markdown.ts'
import { componentHeading, componentOf, fieldTable, typeText } from './schema-text.ts'

const headingOf = ({ method, path }: DocumentedEndpoint): string => `${method} /api${path}`

/** The schema of a body's first media type. */
function schemaOf(body: unknown): JsonObject {
  const [first] = Object.values(asObject(asObject(body).content))
  return asObject(asObject(first).schema)
}

function introduction({ summary, description, command }: DocumentedEndpoint): string {
  const commandLink =
    command && link(code(`toolprism ${command}`), command.replace(/ --.*/, ''), 'commands.md')
  const sentences = [
    `${prose(summary)}.`,
    prose(description ?? ''),
    commandLink ? `Command: ${commandLink}.` : '',
  ]
  return paragraph(sentences.join(' '))
}

function requestBlocks(operation: JsonObject): string[] {
  const parameters = asArray(operation.parameters).map(asObject)
  const inPath = parameters.filter((parameter) => parameter.in === 'path')
  const inQuery = parameters.filter((parameter) => parameter.in === 'query')
  const query = {
    properties: Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema])),
    required: inQuery.filter(({ required }) => required).map(({ name }) => name),
  }
  return [
    ...inPath.map(({ name, description }) => `**Path** ${code(`{${name}}`)}: ${description}.`),
    ...(inQuery.length > 0 ? ['**Query**', ...fieldTable(query, 'request')] : []),
    ...(operation.requestBody ? ['**Body**', ...fieldTable(schemaOf(operation.requestBody), 'request')] : []),
  ]
}

function responseBlocks({ isDownload }: DocumentedEndpoint, operation: JsonObject): string[] {
  const schema = schemaOf(asObject(operation.responses)[200])
  if (isDownload) return [`**Response:** a file with one ${typeText(asObject(schema.items))} on each line.`]
  if (componentOf(schema)) return [`**Response:** ${typeText(schema)}.`]
  const fields = Object.entries(asObject(schema.properties))
  const [name = '', list] = fields[0] ?? []
  if (fields.length === 1 && componentOf(asObject(asObject(list).items)))
    return [`**Response:** ${code(`{"${name}": […]}`)}, with an ${typeText(asObject(list))}.`]
  return ['**Response**', ...fieldTable(schema, 'response')]
}

function topicSection(topic: string, endpoints: DocumentedEndpoint[], paths: JsonObject): string[] {
  const contents = endpoints.map((endpoint) => [
    link(code(headingOf(endpoint)), headingOf(endpoint)),
    prose(endpoint.summary),
  ])
  const sections = endpoints.flatMap((endpoint) => {
    const operation = asObject(asObject(paths[`/api${endpoint.path}`])[endpoint.method.toLowerCase()])
    return [
      `### ${headingOf(endpoint)}`,
      introduction(endpoint),
      ...requestBlocks(operation),
      ...responseBlocks(endpoint, operation),
    ]
  })
  return [`## ${topic}`, table(['Endpoint', 'Purpose'], contents), ...sections]
}

function componentSections(components: JsonObject): string[] {
  return Object.keys(components)
    .sort()
    .flatMap((name) => {
      const schema = asObject(components[name])
      return [
        `### ${componentHeading(name)}`,
        `${prose(asString(schema.description))}.`,
        ...fieldTable(schema, 'response'),
      ]
    })
}

export async function apiPage(): Promise<string> {
  const { paths, components } = await describeApi('')
  const topics = Object.entries(ENDPOINT_TOPICS)
  return page('Management API reference', [
    paragraph(
      'This page lists every endpoint of `/api`, with its input and its response. [The management API](../api.md) explains ' +
        'keys, conditional changes and errors. A running gateway serves the same information at `/api/openapi.json`.',
    ),
    paragraph(
      'Input fields are optional unless they say "required". Response fields are always present unless they say ' +
        '"optional". A time is an ISO 8601 string in UTC, and a map is a JSON object with names that you or a source choose. ' +
        `A request that fails returns an ${link('Error', componentHeading('Error'))}.`,
    ),
    [...topics.map(([topic]) => topic), 'Objects'].map((topic) => `- ${link(topic, topic)}`).join('\n'),
    ...topics.flatMap(([topic, endpoints]) => topicSection(topic, endpoints, asObject(paths))),
    '## Objects',
    ...componentSections(asObject(asObject(components).schemas)),
  ])
}
