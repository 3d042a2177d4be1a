import type { VNode } from 'preact'
import type { Series } from '../../src/http/console/contract.ts'
import { compact, count, moment } from '../format.ts'

const DAY_MS = 86_400_000
const TICKS = [0, 0.25, 0.5, 0.75, 1]

interface TimeChartProps {
  series: Series
  spanMs: number
  measure: 'calls' | 'failures'
  /** What one of them is called. */
  unit: string
}

/** One column for each period up to now. The series has only the periods that had a call. */
export function TimeChart({ series: { stepMs, points }, spanMs, measure, unit }: TimeChartProps): VNode {
  const values = new Map(points.map((point) => [Date.parse(point.at), point[measure]]))
  const last = Math.max(Date.now() - (Date.now() % stepMs), ...values.keys())
  const steps = Math.ceil(spanMs / stepMs)
  const columns = Array.from({ length: steps + 1 }, (_, index) => {
    const at = last - (steps - index) * stepMs
    return { at: new Date(at).toISOString(), value: values.get(at) ?? 0 }
  })
  const peak = columns.reduce((most, column) => (column.value > most.value ? column : most))
  const top = roundUp(peak.value)
  const tick = new Intl.DateTimeFormat(
    undefined,
    spanMs > DAY_MS ? { month: 'short', day: 'numeric' } : { timeStyle: 'short' },
  )
  const summary =
    peak.value > 0 ? `The most were ${count(peak.value, unit)}, at ${moment(peak.at)}.` : `No ${unit}s.`
  return (
    <div class={`chart ${measure}`} role="img" aria-label={summary}>
      <div class="scale">
        <span>{compact(top)}</span>
        <span>{compact(top / 2)}</span>
        <span>0</span>
      </div>
      <div class="plot">
        {columns.map(({ at, value }) => (
          <div key={at} title={`${moment(at)}: ${count(value, unit)}`}>
            {value > 0 && <i style={{ height: `${(100 * value) / top}%` }} />}
          </div>
        ))}
      </div>
      <div class="ticks">
        {TICKS.map((share) => (
          <span key={share}>{tick.format(last - (1 - share) * steps * stepMs)}</span>
        ))}
      </div>
    </div>
  )
}

/** A round number whose half is whole too. */
function roundUp(value: number): number {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(value)))
  return Math.max(2, Math.ceil(value / step) * step)
}
