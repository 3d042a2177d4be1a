import type { VNode } from 'preact'
import type { ToolEntry, ToolPage } from '../../src/http/console/contract.ts'
import { useAction } from '../action.ts'
import { change, request } from '../api.ts'
import { splitList } from '../format.ts'
import { DialogButton } from '../parts/dialog.tsx'
import { Field, Form } from '../parts/form.tsx'
import { Icon } from '../parts/icon.tsx'
import { Notice } from '../parts/states.tsx'
import { path } from '../route.ts'
import { useMe } from '../session.ts'

/** Starts from the keywords as they are now: the page may be older than another admin's change. */
async function editKeywords(name: string, edit: (keywords: string[]) => string[]): Promise<void> {
  const { entry, listing } = await request<ToolPage>('GET', path`console/api/tools/${name}`)
  await change('PATCH', path`api/tools/${listing.name}`, {
    keywords: [...new Set(edit(entry?.keywords ?? []))],
  })
}

interface AddKeywordProps {
  /** Without it, the form asks which tool. */
  tool?: string
  suggestion?: string | undefined
  /** Told just before a tool's keywords change. */
  onEdit?: ((tool: string) => void) | undefined
}

export function AddKeyword({ tool, suggestion, onEdit }: AddKeywordProps): VNode {
  const label = tool ? 'Add a keyword' : 'Add a keyword to another tool'
  return (
    <DialogButton label={label} title={tool ? `${label} to ${tool}` : label} look={tool ? 'quiet slim' : ''}>
      {(close) => (
        <Form
          submit="Add"
          onCancel={close}
          onSubmit={async ({ name = tool ?? '', keywords = '' }) => {
            onEdit?.(name)
            await editKeywords(name, (old) => [...old, ...splitList(keywords)])
          }}
          onDone={close}
        >
          {!tool && <Field label="Tool" name="name" hint="Its exact name." required />}
          <Field
            label="Keyword"
            name="keywords"
            initial={suggestion}
            hint="A word or phrase that should find the tool, for every key. Separate several with commas."
            required
          />
        </Form>
      )}
    </DialogButton>
  )
}

export function Keywords({
  entry: { name, keywords },
  suggestion,
  onEdit,
}: { entry: ToolEntry } & Omit<AddKeywordProps, 'tool'>): VNode {
  const { admin } = useMe()
  const { run, error } = useAction({ title: `Remove a keyword of ${name}` })
  function remove(keyword: string): void {
    onEdit?.(name)
    run(() => editKeywords(name, (old) => old.filter((other) => other !== keyword)))
  }
  return (
    <div class="chips">
      {keywords.map((keyword) => (
        <span key={keyword} class="chip">
          {keyword}
          {admin && (
            <button
              type="button"
              aria-label={`Remove the keyword ${keyword}`}
              onClick={() => remove(keyword)}
            >
              <Icon name="close" />
            </button>
          )}
        </span>
      ))}
      {admin && <AddKeyword tool={name} suggestion={suggestion} onEdit={onEdit} />}
      {error && <Notice tone="bad">{error.message}</Notice>}
    </div>
  )
}
