import type { VNode } from 'preact'
import type { FamilyPage as Family } from '../../src/http/console/contract.ts'
import { count, whole } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { Copyable } from '../parts/copy.tsx'
import { List } from '../parts/list.tsx'
import { Card, Page } from '../parts/page.tsx'
import { Loaded } from '../parts/states.tsx'
import { Table } from '../parts/table.tsx'
import { useResource } from '../resource.ts'
import { link, path, type Route } from '../route.ts'
import { Connect, ConnectButton } from './connect.tsx'
import { CostPicture } from './cost-picture.tsx'

export function FamilyPage({ name }: Route): VNode {
  const resource = useResource<Family>(path`console/api/families/${name}`)
  const { title, description, tools } = resource.data?.family ?? {}
  const view = `/mcp/family/${name}`
  return (
    <Page
      title={title || name}
      name={name}
      lead={withoutMarks(description ?? '')}
      back={{ href: link('families'), title: 'Families' }}
      actions={
        tools && (
          <>
            <a class="button" href={link('search', '', { view })}>
              Search
            </a>
            <a class="button primary" href={link('tools', '', { view })}>
              Browse {count(tools, 'tool')}
            </a>
          </>
        )
      }
    >
      <Loaded from={resource}>
        {({ costs, family }) => {
          return (
            <>
              <Card title="Connect a client">
                <Connect view={view} />
              </Card>
              <Card title="What it costs in context">
                <CostPicture costs={costs} families={{ 'This family': family }} />
              </Card>
              <List
                one="group"
                rows={family.groups}
                textsOf={(group) => [group.name]}
                lead="Each group is a smaller view with a URL of its own."
              >
                {(shown) => (
                  <Table
                    label="Groups"
                    rows={shown}
                    keyOf={(group) => group.name}
                    columns={[
                      {
                        title: 'Group',
                        cell: (group) => (
                          <a href={link('tools', '', { view: `${view}/${group.name}` })}>{group.name}</a>
                        ),
                      },
                      { title: 'Tools', kind: 'number', cell: (group) => whole(group.tools) },
                      { title: 'Tokens', kind: 'number', cell: (group) => whole(group.tokens) },
                      {
                        title: 'URL',
                        cell: (group) => (
                          <Copyable what={`the URL of ${group.name}`} text={group.url} isLine />
                        ),
                      },
                      {
                        title: 'Actions',
                        kind: 'actions',
                        cell: (group) => (
                          <ConnectButton
                            view={`${view}/${group.name}`}
                            title={`Connect to ${name}/${group.name}`}
                          />
                        ),
                      },
                    ]}
                  />
                )}
              </List>
            </>
          )
        }}
      </Loaded>
    </Page>
  )
}
