/** Documents and MCP servers describe their tools in Markdown. The console shows that as text, never as markup. */

/** What is inside these is shown as it is: a fenced block, a code span, an escaped mark and a bare URL. */
const LITERAL =
  /^ *(?:```|~~~)[\w+-]* *\n([\s\S]*?)\n *(?:```|~~~) *$|(`+)([^\n]+?)\2(?!`)|\\([!-/:-@[-`{-~])|<(https?:\/\/[^\s<>]+)>/gm
const HELD = /\0(\d+)\0/g

/** In order, each mark and what is left of it. */
const MARKS: [RegExp, string][] = [
  [/^ *(?:[-*_=] *){3,}$\n?/gm, ''],
  [/^ *\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?$\n?/gm, ''],
  [/^ *\| *(.*\S) *\| *$/gm, '$1'],
  [/^ *(?:> ?)+(?=\D|$)/gm, ''],
  [/^\[!([A-Z]+)\]/gm, '$1:'],
  [/^ *#{1,6} +/gm, ''],
  [/^( *)[-*+] +/gm, '$1• '],
  [/^ *\[[^\]\n]+\]: +https?:\S+.*$\n?/gm, ''],
  [/!?\[([^[\]]*)\]\((?:[^()\n]|\([^()\n]*\))*(?:\)|$)/g, '$1'],
  [/(?<![\p{L}\p{N}\]])\[([^[\]\n]+)\]\[[^[\]\n]*\]/gu, '$1'],
  [/(\*\*|~~)(?=[^\s/])([^\n]*?[^\s/])\1/g, '$2'],
  // Not inside a word or a pattern, as in `snake_case_name`, `2*3*4` and `*.json or docs/*`.
  [/(?<![\p{L}\p{N}_*/.])(__|[*_])(?=[\p{L}\p{N}\0"'(])([^\n]*?[^\s/*_])\1(?![\p{L}\p{N}_*])/gu, '$2'],
  // What is left of a pair when a description was cut short.
  [/^ *```\w*$\n?|`/gm, ''],
]

export function withoutMarks(markdown: string): string {
  const literals: string[] = []
  const hold = (_match: string, block?: string, _ticks?: string, ...others: string[]): string =>
    `\0${literals.push(block ?? others.slice(0, 3).find(Boolean) ?? '') - 1}\0`
  let text = markdown.replace(/[\0\r]/g, '').replace(LITERAL, hold)
  for (const [mark, rest] of MARKS) text = text.replace(mark, rest)
  return text.replace(HELD, (_, at) => literals[Number(at)] ?? '').trim()
}
