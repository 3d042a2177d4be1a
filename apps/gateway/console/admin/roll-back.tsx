import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { ComingRefresh, RollbackReport } from '../../src/http/console/contract.ts'
import { moment } from '../format.ts'
import { Check } from '../parts/form.tsx'
import { Notice } from '../parts/states.tsx'
import { Preview } from './previewed-change.tsx'

export function RollBack({ revision, onDone }: { revision: number; onDone(): void }): VNode {
  const [stopRefresh, setStopRefresh] = useState(false)
  const proposal = { address: 'api/rollback', body: { revision, stopRefresh } }
  return (
    <Preview<RollbackReport> verb="Roll back" proposal={proposal} onCancel={onDone} onDone={onDone}>
      {({ refreshes, tiedKeys, entries }) => (
        <>
          {refreshes.map((refresh) => (
            <Notice key={refresh.source} tone="warn">
              {describeRefresh(refresh)}
            </Notice>
          ))}
          {(stopRefresh || refreshes.some(({ every }) => every)) && (
            <Check
              label="Also turn off the scheduled refreshes that would undo this"
              value={stopRefresh}
              onValue={setStopRefresh}
            />
          )}
          {tiedKeys.map(({ name, view }) => {
            const isRemoved = entries.some(
              (entry) => entry.name === `views.${view}` && entry.change === 'removed',
            )
            return (
              <Notice key={name} tone="warn">
                The key {name} is tied to the view {view}, so{' '}
                {isRemoved ? 'it will have no tools' : 'its tools may change'}.
              </Notice>
            )
          })}
          <p class="muted">Keys and credentials stay as they are.</p>
        </>
      )}
    </Preview>
  )
}

function describeRefresh({ source, every, next }: ComingRefresh): string {
  if (!every) return `${source} is read again when its server announces new tools, and that may undo this.`
  const when = next ? `on ${moment(next)}` : 'due now'
  return `${source} is refreshed every ${every}. The next refresh, ${when}, may undo this.`
}
