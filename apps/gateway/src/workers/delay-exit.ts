/** Runs work that must not be cut short. A request to end the process or the thread takes effect after it. */
export type DelayExit = <T>(work: () => Promise<T>) => Promise<T>

const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const

/** For the main thread. A signal that arrives during the work is sent again afterwards. */
export function delayingSignals(): DelayExit {
  let running = 0
  let received: NodeJS.Signals | undefined
  const remember = (signal: NodeJS.Signals): void => {
    received = signal
  }
  return async (work) => {
    if (running++ === 0) for (const signal of STOP_SIGNALS) process.on(signal, remember)
    try {
      return await work()
    } finally {
      if (--running === 0) {
        for (const signal of STOP_SIGNALS) process.off(signal, remember)
        if (received) process.kill(process.pid, received)
        received = undefined
      }
    }
  }
}

/** For a worker. `running` is in shared memory, and whoever ends the thread first waits until it is zero. */
export function countingIn(running: Int32Array): DelayExit {
  return async (work) => {
    Atomics.add(running, 0, 1)
    try {
      return await work()
    } finally {
      Atomics.sub(running, 0, 1)
    }
  }
}
