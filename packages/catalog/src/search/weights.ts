/** The constants of the ranking. `npm run bench:search` shows what changing one does. */

/** What a word adds to its term's frequency in each field. */
export const FIELD = {
  keywords: 3,
  name: 2,
  summary: 1.1,
  family: 1,
  description: 0.6,
  group: 0.5,
  path: 0.5,
  parameters: 0.45,
}

export const BM25 = { k1: 1.6, b: 0.6 }

/** What an expansion of a query's word counts for, where the word as typed is 1. */
export const EXPANSION = {
  same: 0.9,
  compound: 0.9,
  correction: 0.8,
  /** A short word or a name that the catalog lacks is often no typo at all. */
  doubtfulCorrection: 0.45,
  related: 0.6,
  sameAction: 0.4,
  sameRoot: 0.4,
  /** A word's own meaning within an idiom: "get" in "get rid of", "log" in "logged in". */
  literal: 0.3,
  /** A factor for a synonym of two words, since both had to be there. */
  phrase: 1.3,
}

/** What a word of the query counts for, where an ordinary one is 1. */
export const WORD = {
  /** Generic verbs and platform names mostly count through RERANK.action and PLATFORM instead. */
  genericVerb: 0.6,
  platform: 0.5,
  weak: 0.5,
  value: 0.5,
  /** Added each time that the word comes again, up to `maxWeight`. */
  repeat: 0.2,
  maxWeight: 2,
}

/** A tool of a family that is named with full confidence gains `points`, and then `share` of its score. */
export const PLATFORM = { points: 1.3, share: 1 }

/** Each is multiplied by a measure of at most 1. A tool's score is multiplied by e to the power of their sum. */
export const RERANK = {
  identifier: 0.7,
  queryCovered: 0.6,
  nameCovered: 0.35,
  summaryCovered: 0.2,
  action: 0.24,
  guessedAction: 0.06,
  wordOrder: 0.1,
  object: 0.05,
  sameForm: 0.05,
  pathParameters: -0.1,
  deprecated: -0.25,
}

export const LEARNED = {
  /** A learned word counts for at most this share of a perfect match. */
  maxWeight: 0.65,
  lessonsForHalfWeight: 1.3,
  /** A learned query moves a tool's sum of RERANK at most this share of the way to `rerankTarget`. */
  maxRerankShare: 0.25,
  /** A little above the sum of a perfect match. */
  rerankTarget: 1.9,
}
