// Preloaded into a peer that has no option for its host, and would listen on every interface.
import { Server } from 'node:net'

const { listen } = Server.prototype

Server.prototype.listen = function (port, ...rest) {
  if (!/^\d+$/.test(port)) throw new Error('Only listen(port) can be kept to loopback.')
  return listen.call(this, port, '127.0.0.1', ...rest.filter((argument) => typeof argument === 'function'))
}
