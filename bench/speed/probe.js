// Preloaded into each measured server, to tell the benchmark what its process has used.
import { isMainThread } from 'node:worker_threads'

if (isMainThread) {
  process.on('message', ({ collect }) => {
    if (collect) globalThis.gc()
    const { user, system } = process.cpuUsage()
    const { rss, heapUsed, external } = process.memoryUsage()
    const open = process.getActiveResourcesInfo()
    process.send({
      cpuMs: (user + system) / 1000,
      rss,
      peak: process.resourceUsage().maxRSS * 1024,
      live: heapUsed + external,
      sockets: open.filter((kind) => kind === 'TCPSocketWrap').length,
      processes: open.filter((kind) => kind === 'ProcessWrap').length,
    })
  })
  process.channel.unref()
}
