import { groupBy } from '@toolprism/catalog'
import type { Setting } from '../src/config/setting-types.ts'
import { SECRET_VARIABLES, SETTINGS, variableOf } from '../src/config/settings.ts'
import { capitalized, code, link, page, paragraph, prose, table } from './markdown.ts'

const SECRETS_HEADING = 'Variables without a flag'

function settingRow(setting: Setting<unknown>): string[] {
  const { flag, placeholder, fallback, help } = setting
  const isSwitch = placeholder === ''
  // The default data folder is built with the separator of this system.
  const shownDefault = fallback ? code(fallback.replaceAll('\\', '/')) : 'none'
  return [
    code(isSwitch ? `--${flag}` : `--${flag} <${placeholder}>`),
    code(variableOf(setting)),
    isSwitch ? 'not set' : shownDefault,
    capitalized(prose(help)),
  ]
}

export function settingsPage(): string {
  const topics = groupBy(Object.values(SETTINGS), ({ topic }) => topic)
  return page('Settings', [
    paragraph(
      'Give a setting as a flag or as an environment variable. The flag wins. `toolprism serve` takes every setting, and ' +
        '[other commands](commands.md) take those that affect them. [Configuration](../configuration.md) explains the ' +
        'formats of values, and the limits that need more than one line.',
    ),
    [...topics.keys(), SECRETS_HEADING].map((topic) => `- ${link(topic, topic)}`).join('\n'),
    ...[...topics].flatMap(([topic, settings]) => [
      `## ${topic}`,
      table(['Flag', 'Variable', 'Default', 'Meaning'], settings.map(settingRow)),
    ]),
    `## ${SECRETS_HEADING}`,
    'These secrets have no flag, because other users of the computer can see flags in the list of processes.',
    table(
      ['Variable', 'Meaning'],
      Object.entries(SECRET_VARIABLES).map(([name, help]) => [code(name), capitalized(prose(help))]),
    ),
  ])
}
