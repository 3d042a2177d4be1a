import type { VNode } from 'preact'
import type { ViewSummary } from '../../src/http/console/contract.ts'
import { change, expecting } from '../api.ts'
import { ConnectButton } from '../catalog/connect.tsx'
import { Chips } from '../catalog/source-facts.tsx'
import { compact, count } from '../format.ts'
import { ConfirmButton, DialogButton } from '../parts/dialog.tsx'
import { List } from '../parts/list.tsx'
import { Card, Facts, Page } from '../parts/page.tsx'
import { Empty, Loaded, Notice } from '../parts/states.tsx'
import { useResource } from '../resource.ts'
import { link, path } from '../route.ts'
import { TiedKeys } from './keys-page.tsx'
import { ViewForm } from './view-form.tsx'

export function ViewsPage(): VNode {
  const resource = useResource<{ views: ViewSummary[] }>('api/views')
  const create = (
    <DialogButton label="Create a view" title="Create a view" look="primary">
      {(close) => <ViewForm onDone={close} />}
    </DialogButton>
  )
  return (
    <Page title="Saved views" lead="A chosen set of tools with a URL of its own." actions={create}>
      <Loaded from={resource}>
        {({ views }) =>
          views.length > 0 ? (
            <List
              one="saved view"
              rows={views}
              textsOf={(view) => [view.name, ...familiesOf(view)]}
              perPage={20}
              isBare
            >
              {(rows) => rows.map((view) => <View key={view.name} view={view} />)}
            </List>
          ) : (
            <Empty title="There are no saved views yet" icon="views">
              Gather the tools for one job from several families, pin the most used, and tie keys to the view.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  )
}

function View({ view }: { view: ViewSummary }): VNode {
  const { name, version, url, tools, tokens, mode = 'auto', instructions, readOnly, warnings } = view
  const chips = (names: string[] = []): VNode | false => names.length > 0 && <Chips names={names} />
  const actions = (
    <>
      <ConnectButton view={url} title={`Connect to ${name}`} />
      <DialogButton label="Edit" title={`Edit ${name}`}>
        {(close) => <ViewForm view={view} onDone={close} />}
      </DialogButton>
      <ConfirmButton
        verb="Remove"
        subject={name}
        onConfirm={() => change('DELETE', expecting(path`api/views/${name}`, { version }))}
      >
        Its URL stops working. <TiedKeys view={name}>will have no tools</TiedKeys>
      </ConfirmButton>
    </>
  )
  return (
    <Card title={name} lead={<code>{url}</code>} actions={actions}>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <Facts
        of={{
          Holds: (
            <>
              <a href={link('tools', '', { view: url })}>
                {count(tools, readOnly ? 'read-only tool' : 'tool')}
              </a>
              , {compact(tokens)} tokens as a list
            </>
          ),
          Mode: mode,
          Families: chips(familiesOf(view)),
          'Also includes': chips(view.include),
          'Leaves out': chips(view.exclude),
          Pinned: chips(view.pinned),
          Instructions: instructions && <p class="prose">{instructions}</p>,
        }}
      />
    </Card>
  )
}

function familiesOf({ families = [], groups = [] }: ViewSummary): string[] {
  return [...families, ...groups]
}
