/** A small invented catalog for the tests of search. */
import type { SearchDocument } from '../analysis/search-document.ts'
import { addDocuments } from './add-documents.ts'
import type { SearchRequest } from './search-types.ts'
import { ToolSearch } from './tool-search.ts'

/** `route` is a method and a path, or empty. The family is the name's first word unless `rest` says otherwise. */
export function tool(
  name: string,
  route: string,
  summary: string,
  rest: Partial<SearchDocument> = {},
): SearchDocument {
  const [method = '', path = ''] = route.split(' ')
  const family = name.split('_')[0] ?? ''
  const blank = { original: '', group: '', parameters: '', keywords: [], deprecated: false }
  const source = rest.family ?? family
  return {
    ...blank,
    argumentNames: [],
    hasTextBody: false,
    name,
    source,
    family,
    readOnly: method === 'GET',
    method,
    path,
    summary,
    description: summary,
    ...rest,
  }
}

const VAULT = { family: 'nimbus_vault' }

export const TOOLS: readonly SearchDocument[] = [
  tool('forge_create_issue', 'POST /repos/{repo}/issues', 'Create an issue', { original: 'issues/create' }),
  tool('forge_get_issue', 'GET /repos/{repo}/issues/{id}', 'Get an issue'),
  tool('forge_list_issues', 'GET /repos/{repo}/issues', 'List issues'),
  tool('forge_update_issue', 'PATCH /repos/{repo}/issues/{id}', 'Update an issue'),
  tool('forge_delete_issue', 'DELETE /repos/{repo}/issues/{id}', 'Delete an issue'),
  tool('forge_create_issue_comment', 'POST /repos/{repo}/issues/{id}/comments', 'Create an issue comment'),
  tool('forge_list_issue_comments', 'GET /repos/{repo}/issues/{id}/comments', 'List issue comments'),
  tool('forge_list_pulls', 'GET /repos/{repo}/pulls', 'List pull requests'),
  tool('forge_get_repository', 'GET /repos/{repo}', 'Get a repository'),
  tool('forge_list_variables', 'GET /variables', 'List environment variables'),
  tool('forge_list_webhooks', 'GET /webhooks', 'List webhooks'),
  tool('forge_list_files', 'GET /repos/{repo}/files', 'List files'),
  tool('nimbus_vault_list_files', 'GET /files', 'List files', VAULT),
  tool('nimbus_vault_share_file', 'POST /files/{id}/share', 'Share a file', VAULT),
  tool('till_post_invoices', 'POST /invoices', 'An invoice for a customer'),
  tool('till_get_invoices', 'GET /invoices', 'The invoices of a customer'),
  tool('till_post_invoices_id', 'POST /invoices/{id}', 'An invoice for a customer'),
  tool('till_list_files', 'GET /files', 'List files'),
  tool('web_search', '', 'Search the web'),
  tool('web_fetch', '', 'Fetch a web page'),
]

export function searchOver(documents: readonly SearchDocument[] = TOOLS): ToolSearch {
  const search = new ToolSearch()
  addDocuments(search, documents)
  return search
}

export function request(query: string, rest: Partial<SearchRequest> = {}): SearchRequest {
  return { query, limit: 5, allows: () => true, principalId: 'one', ...rest }
}

export function found(search: ToolSearch, query: string, rest: Partial<SearchRequest> = {}): string[] {
  return search.search(request(query, rest)).hits.map((hit) => hit.name)
}
