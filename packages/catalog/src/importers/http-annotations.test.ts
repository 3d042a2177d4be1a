import { expect, test } from 'vitest'
import { httpAnnotations } from './http-annotations.ts'

const marks = (original, path, summary, method = 'GET') =>
  httpAnnotations({ original, method, path, summary: summary || `${method} ${path}` })

test.each([
  ['auth_revoke', '/auth.revoke', 'Revokes a token.'],
  ['GET_TerminateHives', '/#Action=TerminateHives', 'Shuts down the hives.'],
  ['GET_ReleaseAddress', '/#Action=ReleaseAddress', ''],
  ['', '/rest?method=photos.delete', ''],
  ['deleteHive', '/a', ''],
  ['deleteHistory', '/a', ''],
  ['removeUsingGET_2', '/a', ''],
  ['createToken', '/a', 'Returns a token'],
  ['Hives_Delete', '/a', ''],
  ['hives.setQueen', '/a', ''],
  ['setStatus', '/a', ''],
  ['updateStatus', '/a', ''],
  ['stopServer', '/a', ''],
  ['', '/hives/{id}/delete', ''],
  ['', '/hives/delete/{id}', ''],
  ['', '/delete_hive.php', ''],
  ['get_hives_id_delete', '/hives/{id}/delete', ''],
  ['', '/servers/{id}/start', ''],
  ['', '/log-out', ''],
  ['', '/apps/{token}/de-authenticate', ''],
  ['getHive', '/a', 'Deletes the hive'],
  ['', '/a', 'Permanently removes hives'],
  ['', '/a', 'This endpoint allows you to cancel an order'],
  ['', '/a', 'Open a dialog'],
  ['GET_RebalanceSlots', '/#Action=RebalanceSlots', ''],
  ['list_delete', '/a', 'Delete a list'],
  ['delete_hive_hives_get', '/a', ''],
  ['', '/a', 'Sets values in a sheet'],
])('a GET with the id "%s", the path %s and the summary "%s" is a write', (id, path, summary) => {
  expect(marks(id, path, summary)).toMatchObject({ readOnlyHint: false, idempotentHint: false })
})

test.each([
  ['listDeletedHives', '/deleted', 'List deleted hives'],
  ['getStop', '/trips/stop', 'Get a stop of a trip'],
  ['getStop', '/trips/{id}/stop', ''],
  ['stopTimes', '/stop_times', 'Stop times'],
  ['', '/stops', 'Stops near a place'],
  ['openOrders', '/orders/open', 'Open orders'],
  ['updateHistory', '/updates', 'Update history'],
  ['cancelReasons', '/cancel-reasons', 'Cancel reasons'],
  ['DeleteJobs_Get', '/deleteJobs/{id}', 'Gets a job'],
  ['checkIfMerged', '/pulls/{id}/merge', 'Check if a pull request has been merged'],
  ['GET_DescribeTerminationPolicies', '/#Action=DescribeTerminationPolicies', ''],
  ['', '/a', 'Run a search'],
  ['List_all_Company', '/company', 'Create and manage companies.'],
  ['BulkSend_GetBatches', '/bulk_send_batch', ''],
  ['Stream_GetChannel', '/channel', 'Opens a channel'],
  ['', '/a', 'Enables you to retrieve a hive'],
  ['settings', '/settings', 'Settings'],
  ['address', '/address', 'Address of a hive'],
  ['', '/releases/{id}', 'Release notes'],
  ['', '/posts/{id}', 'Post details'],
])('a GET with the id "%s", the path %s and the summary "%s" is a read', (id, path, summary) => {
  expect(marks(id, path, summary)).toMatchObject({ readOnlyHint: true, destructiveHint: false })
})

test('a write by GET is destructive unless it only adds', () => {
  expect(marks('deleteHive', '/a', '').destructiveHint).toBe(true)
  expect(marks('createHive', '/a', '').destructiveHint).toBe(false)
})

test('words never make another method read-only', () => {
  expect(marks('listHives', '/hives', 'List hives', 'POST').readOnlyHint).toBe(false)
})
