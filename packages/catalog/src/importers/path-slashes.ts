/** Finds the path values whose slashes separate segments, as in Google's `projects/x/topics/y`. */

/** `{+name}`, `{*name}`, `{name+}`, `{name*}`, `{name...}`, `{name=farms/*}`, `{name:path}` and `{name:.*}`. */
const PLACEHOLDER_PARTS = /^([+]|\*{1,2})?(.*?)([+*]|\.{3}|=(.*)|:(path|\.[*+]|\*))?$/s
const CLASS = /\[(?:[^\]\\]|\\.)*\]/g
const MAX_PATTERN_LENGTH = 1000

export interface Placeholder {
  /** What the document most likely calls its parameter. */
  bareName: string
  /** The segments that its value must have: `*` for one, and `**` for any number. Undefined for one segment. */
  segments: string | undefined
}

export function readPlaceholder(written: string): Placeholder {
  const [, before, bareName = written, after, template] = PLACEHOLDER_PARTS.exec(written) ?? []
  if (template !== undefined) return { bareName, segments: template === '*' ? undefined : template }
  return { bareName, segments: before || after ? '**' : undefined }
}

/**
 * The same for a pattern that describes a resource's name. The pattern is never run. One for a URL, an ARN or an
 * address range has slashes too, but those are data, and are encoded.
 */
export function segmentsOfPattern(pattern: string): string | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH || !pattern.includes('/')) return undefined
  const plain = pattern
    .replace(/^\^|\$$/g, '')
    .replaceAll('\\/', '/')
    .replaceAll('(?:', '(')
  // A class becomes `~` if it may match a slash, and `#` if not.
  const outline = plain.replace(CLASS, (set) => (set.startsWith('[^') === set.includes('/') ? '#' : '~'))
  const isResourceName = plain.includes('[^/]') || /^[a-z]\w*\//i.test(outline)
  if (!outline.includes('/') || outline.includes(':') || !isResourceName) return undefined
  if (/[(|]|\/[?*]/.test(outline)) return '**'
  const segmentOf = (part: string): string =>
    /^[\w-]+$/.test(part) ? part : /~|\.[*+{]|\\[SWD]/.test(part) ? '**' : '*'
  return outline.split('/').map(segmentOf).join('/')
}
