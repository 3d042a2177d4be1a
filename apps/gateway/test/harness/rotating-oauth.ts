import { api } from './documents.ts'
import { sendJson, standIn } from './stand-in.ts'

/**
 * Adds the source `shop`, whose provider takes each refresh token once. `spent` lists the tokens that it was sent.
 * After `holdNext()`, the next answer waits until the function that this resolves with is called.
 */
export async function rotatingOAuth(box, expiresIn = 0) {
  const spent = []
  let issued = 0
  let onRequest
  const { url } = await standIn(async ({ path, body }, response) => {
    if (path !== '/token') return sendJson(response, api({ 'GET /items': { operationId: 'list' } }))
    spent.push(new URLSearchParams(String(body)).get('refresh_token'))
    if (spent.at(-1) !== `refresh-${issued}`) return sendJson(response, { error: 'invalid_grant' }, 400)
    const n = ++issued
    const held = onRequest
    onRequest = undefined
    if (held) await new Promise(held)
    sendJson(response, { access_token: `access-${n}`, refresh_token: `refresh-${n}`, expires_in: expiresIn })
  })
  const grant = { client_id: 'app', refresh_token: 'refresh-0', token_url: `${url}/token` }
  const setGrant = (changes = {}) =>
    box.ok(['secret', 'set', 'shop', '--scheme', 'oauth2'], {
      input: JSON.stringify({ ...grant, ...changes }),
    })
  await box.ok(['import', `${url}/shop.json`])
  await setGrant()
  const holdNext = () =>
    new Promise((resolve) => {
      onRequest = resolve
    })
  return { spent, holdNext, setGrant, grant, url }
}
