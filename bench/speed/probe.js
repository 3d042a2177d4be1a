// Preloaded into each measured server, to tell the benchmark what its process has used.
import { isMainThread } from 'node:worker_threads'

/** It needs no `--expose-gc`. That flag would keep the gateway from using its stored bytecode. */
async function collectGarbage() {
  const { Session } = await import('node:inspector/promises')
  const session = new Session()
  session.connect()
  await session.post('HeapProfiler.collectGarbage')
  session.disconnect()
}

if (isMainThread) {
  process.on('message', async ({ collect }) => {
    if (collect) await collectGarbage()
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
