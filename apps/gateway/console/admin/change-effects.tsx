/** What a change lets callers do that they could not do before. */
import type { VNode } from 'preact'
import { describeGain, type ToolGain, type WaitingChange } from '../../src/http/console/contract.ts'
import { count, whole } from '../format.ts'
import { Notice } from '../parts/states.tsx'

export function Gains({ gains }: { gains: ToolGain[] }): VNode {
  return (
    <>
      {gains.map((gain) => {
        const text = describeGain(gain, true)
        return (
          <Notice key={text} tone={gain.excludesOthers ? 'warn' : 'plain'}>
            {text}
          </Notice>
        )
      })}
    </>
  )
}

export function WaitingEffects(change: WaitingChange): VNode {
  const { added, changed, removed, newReads, newHarmless, gains } = change
  return (
    <>
      <p>
        <strong>
          {count(added.length, 'tool')} added, {whole(changed.length)} changed, {whole(removed.length)}{' '}
          removed
        </strong>
      </p>
      {newReads.length > 0 && (
        <Notice tone="warn">These write tools would be marked read-only: {newReads.join(', ')}.</Notice>
      )}
      {newHarmless.length > 0 && (
        <Notice tone="warn">
          These destructive tools would no longer need approval: {newHarmless.join(', ')}.
        </Notice>
      )}
      <Gains gains={gains} />
    </>
  )
}
