import type { VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import type { SentRequest, TestCall } from '../../src/http/console/contract.ts'
import { count, whole } from '../format.ts'
import { Copyable } from '../parts/copy.tsx'
import { JsonText } from '../parts/json-text.tsx'
import { Badge, Card } from '../parts/page.tsx'

export function TrialResult({ requests, messages, result, ms }: TestCall): VNode {
  const top = useRef<HTMLDivElement>(null)
  useEffect(() => void top.current?.scrollIntoView({ block: 'nearest' }), [])
  const outcome = (
    <span role="status">
      <Badge tone={result.isError ? 'bad' : 'good'}>
        {result.isError ? 'Failed' : 'Succeeded'} in {whole(ms)} ms
      </Badge>
    </span>
  )
  return (
    <div class="stack" ref={top}>
      <Card title="Result" lead="What the model would be handed." actions={outcome}>
        {result.content.map((block, at) => (
          <Block key={at} block={block} />
        ))}
      </Card>
      <Card
        title="Request sent"
        lead={requests.length + messages.length > 0 ? 'Secrets are hidden.' : 'Nothing was sent.'}
      >
        {requests.map((sent, at) => (
          <Copyable key={at} what="the request" text={requestText(sent)} />
        ))}
        {messages.map((text, at) => (
          <JsonText key={at} what="the request" text={text} />
        ))}
      </Card>
    </div>
  )
}

function requestText({ method, url, headers, body, omitted }: SentRequest): string {
  const head = [`${method} ${url}`, ...headers.map(([name, value]) => `${name}: ${value}`)].join('\n')
  return [head, body, omitted > 0 && `… and ${count(omitted, 'more byte')}`].filter(Boolean).join('\n\n')
}

function Block({ block }: { block: TestCall['result']['content'][number] }): VNode {
  if (block.type === 'text') return <JsonText what="the result" text={block.text} />
  if (block.type === 'image') return <img src={dataUrl(block)} alt="What the tool answered with" />
  // biome-ignore lint/a11y/useMediaCaption: an upstream's sound comes without captions
  if (block.type === 'audio') return <audio src={dataUrl(block)} controls />
  if (block.type === 'resource' && 'blob' in block.resource) {
    const { blob, mimeType = 'unknown type' } = block.resource
    return (
      <a
        class="button"
        href={dataUrl({ mimeType: 'application/octet-stream', data: blob })}
        download="result"
      >
        Download the result ({mimeType})
      </a>
    )
  }
  return <JsonText what="the result" text={JSON.stringify(block)} />
}

function dataUrl({ mimeType, data }: { mimeType: string; data: string }): string {
  return `data:${mimeType};base64,${data}`
}
