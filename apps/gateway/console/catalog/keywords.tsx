import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { ToolEntry, ToolPage, ToolsPage } from '../../src/http/console/contract.ts'
import { change, request } from '../api.ts'
import { splitList } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { ActionButton } from '../parts/action-button.tsx'
import { DialogButton } from '../parts/dialog.tsx'
import { Field, Form } from '../parts/form.tsx'
import { Icon } from '../parts/icon.tsx'
import { TYPING_MS } from '../parts/list.tsx'
import { SearchSelect } from '../parts/search-select.tsx'
import { useResource } from '../resource.ts'
import { path, withQuery } from '../route.ts'
import { useMe } from '../session.ts'

/** Starts from the keywords as they are now: the page may be older than another admin's change. */
async function editKeywords(name: string, edit: (keywords: string[]) => string[]): Promise<void> {
  const { entry, listing } = await request<ToolPage>('GET', path`console/api/tools/${name}`)
  const keywords = entry?.keywords ?? []
  await change('PATCH', path`api/tools/${listing.name}`, {
    keywords: [...new Set(edit(keywords))],
    expect: { keywords: keywords.length > 0 ? keywords : null },
  })
}

interface KeywordProps {
  suggestion?: string | undefined
  /** Told just before a tool's keywords change. */
  onEdit?: ((tool: string) => void) | undefined
}

interface AddKeywordProps extends KeywordProps {
  /** Without it, the form asks which tool. */
  tool?: string
  label?: string
  title?: string
  look?: string
}

export function AddKeyword({ label = 'Add a keyword', title, look, ...props }: AddKeywordProps): VNode {
  return (
    <DialogButton
      label={label}
      title={title ?? (props.tool ? `${label} to ${props.tool}` : label)}
      look={look}
    >
      {(close) => <NewKeyword {...props} close={close} />}
    </DialogButton>
  )
}

function NewKeyword({ tool, suggestion, onEdit, close }: AddKeywordProps & { close(): void }): VNode {
  const [name, setName] = useState(tool ?? '')
  return (
    <Form
      submit="Add"
      onCancel={close}
      onSubmit={({ keywords = '' }) => {
        onEdit?.(name.trim())
        return editKeywords(name.trim(), (old) => [...old, ...splitList(keywords)])
      }}
      onDone={close}
    >
      {!tool && <ToolField value={name} onValue={setName} />}
      <Field
        label="Keyword"
        name="keywords"
        initial={suggestion}
        hint="A word or phrase that should find the tool, for every key. Separate several with commas."
        required
      />
    </Form>
  )
}

function ToolField({ value, onValue }: { value: string; onValue(name: string): void }): VNode {
  const { data } = useResource<ToolsPage>(withQuery('console/api/tools', { filter: value }), TYPING_MS)
  return (
    <SearchSelect
      label="Tool"
      hint="Type a part of its name or summary."
      choices={data?.tools.map(({ name, summary }) => ({ value: name, detail: withoutMarks(summary) })) ?? []}
      value={value}
      onValue={onValue}
      takesAnyText
      required
    />
  )
}

export function Keywords({
  entry: { name, keywords },
  suggestion,
  onEdit,
}: { entry: ToolEntry } & KeywordProps): VNode {
  const { admin } = useMe()
  function remove(keyword: string): Promise<void> {
    onEdit?.(name)
    return editKeywords(name, (old) => old.filter((other) => other !== keyword))
  }
  return (
    <div class="chips">
      {keywords.map((keyword) => (
        <div key={keyword} class="chip">
          {keyword}
          {admin && (
            <ActionButton title={`Remove the keyword ${keyword}`} look="" onPress={() => remove(keyword)}>
              <Icon name="close" />
            </ActionButton>
          )}
        </div>
      ))}
      {admin && <AddKeyword tool={name} suggestion={suggestion} onEdit={onEdit} look="quiet slim" />}
    </div>
  )
}
