import type { VNode } from 'preact'
import type { Costs } from '../../src/http/console/contract.ts'
import { compact, count, whole } from '../format.ts'

const WINDOW_TOKENS = 200_000
/** Each has a colour of its own in the styles. */
const MAX_BANDS = 6

interface Part {
  name: string
  tools: number
  tokens: number
}

interface CostPictureProps {
  costs: Costs
  /** The families that get a bar, by its title. */
  families: Record<string, Part>
  /** The families that the full view is drawn in. */
  bands?: readonly Part[]
}

/** Bars on one linear scale, against a model's context window where the full view nears it. */
export function CostPicture({ costs, families, bands = [] }: CostPictureProps): VNode {
  const { tools, fullTokens, nameTokens, agentTokens } = costs
  const showsWindow = fullTokens > WINDOW_TOKENS / 2
  const longest = Math.max(fullTokens, agentTokens, showsWindow ? WINDOW_TOKENS : 0)
  const share = (tokens: number): string => `${(100 * tokens) / longest}%`
  const largest = bands.length > 1 ? bands.toSorted((a, b) => b.tokens - a.tokens).slice(0, MAX_BANDS) : []
  const bars = [
    { kind: 'full', title: 'Full view', detail: count(tools, 'tool'), tokens: fullTokens },
    ...Object.entries(families).map(([title, { name, tokens }]) => ({
      kind: 'family',
      title,
      detail: name,
      tokens,
    })),
    { kind: 'agent', title: 'Agent view', detail: '3 tools that reach the rest', tokens: agentTokens },
  ]
  return (
    <figure class="costs" style={{ '--window': share(WINDOW_TOKENS) }} data-window={showsWindow}>
      {largest.length > 0 && <Legend parts={largest} others={bands.length - largest.length} />}
      {bars.map(({ kind, title, detail, tokens }) => (
        <div key={title} class="cost">
          <p>
            <strong>{title}</strong> <span class="muted">{detail}</span>
          </p>
          <div class="track" aria-hidden="true">
            <div class={`bar ${kind}`} style={{ width: share(tokens) }}>
              {kind === 'full' && <Bands parts={largest} total={fullTokens} />}
            </div>
          </div>
          <p title={count(tokens, 'token')}>
            <strong>{compact(tokens)} tokens</strong>{' '}
            <span class="muted">{comparison(tokens, fullTokens, kind === 'full')}</span>
          </p>
        </div>
      ))}
      <figcaption class="muted">
        Claude Code loads only the names of a long list: about {compact(nameTokens)} tokens for the full view.{' '}
        {showsWindow && `The dashed line is a context window of ${whole(WINDOW_TOKENS)} tokens. `}A token is
        about 4 bytes.
      </figcaption>
    </figure>
  )
}

function Bands({ parts, total }: { parts: readonly Part[]; total: number }): VNode {
  return (
    <>
      {parts.map(({ name, tokens }) => (
        <i key={name} class="band" title={name} style={{ width: `${(100 * tokens) / total}%` }} />
      ))}
    </>
  )
}

function Legend({ parts, others }: { parts: readonly Part[]; others: number }): VNode {
  return (
    <ul class="legend" aria-label="The bands of the full view">
      {parts.map(({ name, tokens }) => (
        <li key={name} class="band">
          {name} <span class="muted">{compact(tokens)}</span>
        </li>
      ))}
      {others > 0 && <li>{count(others, 'other')}</li>}
    </ul>
  )
}

function comparison(tokens: number, full: number, isFull: boolean): string {
  const rounded = (number: number): string => whole(Number(number.toFixed(number < 10 ? 1 : 0)))
  if (isFull) {
    const windows = tokens / WINDOW_TOKENS
    return windows >= 1.05 ? `${rounded(windows)} context windows` : `${rounded(100 * windows)}% of a window`
  }
  if (full / tokens >= 1.05) return `${rounded(full / tokens)}× smaller`
  return tokens / full >= 1.05 ? 'more than the full view' : 'as the full view'
}
