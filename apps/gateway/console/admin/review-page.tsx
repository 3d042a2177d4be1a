import type { ComponentProps, VNode } from 'preact'
import type { Review } from '../../src/http/console/contract.ts'
import { change } from '../api.ts'
import { Chips } from '../catalog/source-facts.tsx'
import { ConfirmButton } from '../parts/dialog.tsx'
import { Badge, Card, Facts, Page } from '../parts/page.tsx'
import { Empty, Loaded } from '../parts/states.tsx'
import { useResource } from '../resource.ts'
import { go, link, path } from '../route.ts'
import { WaitingEffects } from './change-effects.tsx'
import { TextChanges } from './text-changes.tsx'

export function ReviewPage({ name }: { name: string }): VNode {
  const resource = useResource<{ waiting: Review | null }>(path`api/sources/${name}/review`)
  const review = resource.data?.waiting
  return (
    <Page
      title={`Review a change of ${name}`}
      lead="Callers see the published text until you accept the new one."
      back={{ href: link('sources', name), title: name }}
      actions={review && <Decisions {...review} />}
    >
      <Loaded from={resource}>
        {({ waiting }) =>
          waiting ? <Change {...waiting} /> : <Empty title="No change waits" icon="sources" />
        }
      </Loaded>
    </Page>
  )
}

function Change(review: Review): VNode {
  const { id, isRejected, blocked, texts } = review
  return (
    <>
      <Card
        title="Effects"
        actions={<Badge tone="warn">{isRejected ? 'Rejected' : 'Waits for review'}</Badge>}
      >
        <WaitingEffects {...review} />
        {blocked.length > 0 && <Facts of={{ 'Blocked tools': <Chips names={blocked} /> }} />}
      </Card>
      <TextChanges key={id} texts={texts} />
    </>
  )
}

function Decisions({ source, id, isRejected }: Review): VNode {
  const decision = (verdict: string): Omit<ComponentProps<typeof ConfirmButton>, 'verb' | 'children'> => ({
    subject: `the change of ${source}`,
    onConfirm: () => change('POST', path`api/sources/${source}/review/${verdict}`, { id }),
    onDone: () => go(link('sources', source)),
  })
  return (
    <>
      {!isRejected && (
        <ConfirmButton verb="Reject" {...decision('reject')}>
          The published text stays, and this change is not offered again. The tools that an MCP server has
          changed stay blocked until it gives the published ones again.
        </ConfirmButton>
      )}
      <ConfirmButton verb="Accept" {...decision('accept')}>
        This publishes exactly what the page shows. If the source has changed again since, nothing is
        published.
      </ConfirmButton>
    </>
  )
}
