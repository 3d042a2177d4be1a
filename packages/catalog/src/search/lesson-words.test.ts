import { describe, expect, it } from 'vitest'
import { lessonWords, MAX_LESSON_WORDS } from './lesson-words.ts'

describe('lessonWords', () => {
  it('keeps ordinary words once each, unstemmed and without stop words', () => {
    expect(lessonWords("Listing the team's open PRs, (merged) PRs?")).toEqual([
      'listing',
      'team',
      'open',
      'prs',
      'merged',
    ])
    expect(lessonWords('météo 天气')).toEqual(['meteo', '天气'])
  })

  it('keeps the names of products that are written in mixed case', () => {
    expect(lessonWords('GitHub or YouTube')).toEqual(['github', 'youtube'])
  })

  it.each([
    '12345',
    '+1-555-0100',
    'someone@example.com',
    'https://example.com/private?q=word',
    'example.com',
    '192.0.2.7',
    '~/notes/diary.txt',
    'C:\\Users\\someone',
    'owner/repository',
    '@handle',
    'PROJ-123',
    '123e4567-e89b-12d3-a456-426614174000',
    'sk_live_abcdefgh',
    'xoxb-abc-def',
    'hunter2',
    'aBcDeFgHiJ',
    'QwErTyUiOp',
    'AKIAIOSFODNN',
    'deadbeefcafe',
    'xkqzjwvbnm',
    'correcthorsebatterystaple',
    'name=value',
    '"a private note"',
  ])('keeps nothing of %s', (piece) => {
    expect(lessonWords(`send ${piece} today`)).toEqual(['send', 'today'])
  })

  it.each(['password swordfish', 'password: swordfish', 'password is swordfish', 'password = swordfish'])(
    'drops the value in "%s"',
    (text) => expect(lessonWords(`${text} login`)).toEqual(['password', 'login']),
  )

  it('keeps a bounded number of words', () => {
    const letters = [...'bcdfghjklm']
    const query = letters.flatMap((a) => letters.map((b) => `${a}o${b}a`)).join(' ')
    expect(lessonWords(query)).toHaveLength(MAX_LESSON_WORDS)
  })
})
