import type { VNode } from 'preact'
import type { Costs } from '../../src/http/console/contract.ts'
import { compact, count, whole } from '../format.ts'

const WINDOW_TOKENS = 200_000
const MAX_BANDS = 12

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

/** Three bars on one linear scale, against a model's context window where the full view nears it. */
export function CostPicture({ costs, families, bands = [] }: CostPictureProps): VNode {
  const { tools, fullTokens, agentTokens } = costs
  const showsWindow = fullTokens > WINDOW_TOKENS / 2
  const longest = Math.max(fullTokens, agentTokens, showsWindow ? WINDOW_TOKENS : 0)
  const share = (tokens: number): string => `${(100 * tokens) / longest}%`
  const bars = [
    { kind: 'full', title: 'Full view', detail: `all ${count(tools, 'tool')}`, tokens: fullTokens },
    ...Object.entries(families).map(([title, { name, tools, tokens }]) => ({
      kind: 'family',
      title,
      detail: `${name}, ${count(tools, 'tool')}`,
      tokens,
    })),
    { kind: 'agent', title: 'Agent view', detail: '3 tools that reach the rest', tokens: agentTokens },
  ]
  return (
    <figure class="costs" style={{ '--window': share(WINDOW_TOKENS) }} data-window={showsWindow}>
      {bars.map(({ kind, title, detail, tokens }) => (
        <div key={title} class="cost">
          <p>
            <strong>{title}</strong>
            <span class="muted small">{detail}</span>
          </p>
          <div class="track" aria-hidden="true">
            <div class={`bar ${kind}`} style={{ width: share(tokens) }}>
              {kind === 'full' && <Bands parts={bands} total={fullTokens} />}
            </div>
          </div>
          <p title={count(tokens, 'token')}>
            <strong>{compact(tokens)} tokens</strong>
            <span class="muted small">{comparison(tokens, fullTokens, kind === 'full')}</span>
          </p>
        </div>
      ))}
      <figcaption class="muted small">
        {bands.length > 1 && 'The bands are the largest families. '}
        {showsWindow && `The dashed line is a context window of ${whole(WINDOW_TOKENS)} tokens. `}
        Tokens are estimated as bytes / 4.
      </figcaption>
    </figure>
  )
}

function Bands({ parts, total }: { parts: readonly Part[]; total: number }): VNode {
  const largest = parts.toSorted((a, b) => b.tokens - a.tokens).slice(0, MAX_BANDS)
  return (
    <>
      {largest.map(({ name, tokens }) => (
        <i
          key={name}
          title={`${name}: ${count(tokens, 'token')}`}
          style={{ width: `${(100 * tokens) / total}%` }}
        />
      ))}
    </>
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
