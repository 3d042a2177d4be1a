import type { ServerResponse } from 'node:http'

/** Calls `act` once, when the response has been sent or its connection has ended. */
export function whenClosed(response: ServerResponse, act: () => unknown): void {
  const connection = response.req.socket
  if (response.destroyed || connection.destroyed) return void act()
  if (response.socket) return void response.on('close', act)

  // A pipelined response has no socket until its turn comes, and gets no event if the connection ends before that.
  let hasActed = false
  const actOnce = (): void => {
    if (hasActed) return
    hasActed = true
    connection.off('close', actOnce)
    act()
  }
  connection.setMaxListeners(0).on('close', actOnce)
  response.on('close', actOnce)
}
