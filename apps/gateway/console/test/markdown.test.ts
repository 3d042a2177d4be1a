import { expect, test } from 'vitest'
import { withoutMarks } from '../markdown.ts'

test.each([
  ['## Limits\n> [!NOTE]\n> **Only** _some_ ~~all~~ *of* __it__', 'Limits\nNOTE:\nOnly some all of it'],
  [
    'See [the guide](https://a.example/b_(c) "Guide"), ![a map](m.png) and <https://a.example/_x_>',
    'See the guide, a map and https://a.example/_x_',
  ],
  ['- one\n  * two\n\n---\n1. three', '• one\n  • two\n\n1. three'],
  ['| Name | Use |\n|:--|--:|\n| a | b |', 'Name | Use\na | b'],
  [
    'Run:\n```sh\n# not a heading\nls *a*\n```\nor `__init__` and **`bold`**',
    'Run:\n# not a heading\nls *a*\nor __init__ and bold',
  ],
  ['An escaped \\*star\\*, and one `cut short…', 'An escaped *star*, and one cut short…'],
])('%j loses its marks', (markdown, text) => {
  expect(withoutMarks(markdown)).toBe(text)
})

test.each([
  'snake_case_name and _links or _meta',
  '2*3*4 and a * b * c',
  '*.json, docs/** and src/**/*',
  'items[0][1] in #12',
  '>5 or -1',
])('%j has no marks', (text) => expect(withoutMarks(text)).toBe(text))
