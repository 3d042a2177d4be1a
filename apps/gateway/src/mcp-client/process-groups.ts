/** Each command leads a process group, so that what it starts in turn (as `npx` and shells do) ends with it. */
import type { ChildProcess } from 'node:child_process'

export const HAS_GROUPS = process.platform !== 'win32'
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
const living = new Set<ChildProcess>()

export function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  if (!living.has(child)) return
  try {
    if (HAS_GROUPS && child.pid) process.kill(-child.pid, signal)
    else child.kill(signal)
  } catch {
    // The group has ended by itself.
  }
}

function killAll(): void {
  for (const child of living) signalGroup(child, 'SIGKILL')
}

/** A terminal's Ctrl-C does not reach other groups. A program that handles the signal closes them itself. */
function onSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return
  killAll()
  process.off(signal, onSignal).kill(process.pid, signal)
}

/** Sees to it that the child's group outlives neither the child nor this process. */
export function watchGroup(child: ChildProcess): void {
  if (child.pid === undefined) return
  const listen = (how: 'on' | 'off'): void => {
    process[how]('exit', killAll)
    for (const signal of SIGNALS) process[how](signal, onSignal)
  }
  if (living.add(child).size === 1) listen('on')
  child.once('exit', () => {
    signalGroup(child, 'SIGKILL')
    living.delete(child)
    if (living.size === 0) listen('off')
  })
}
