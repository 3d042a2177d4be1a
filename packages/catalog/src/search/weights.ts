/**
 * The constants of the ranking. `npm run bench:search` shows what changing one does.
 * Those that go into stored segments are in `analysis/tool-fields.ts`.
 */

/** How many results a search gives unless it is asked for more. */
export const FIRST_RESULTS = 5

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

/** For a query that is written in sentences. */
export const PROSE = {
  /** What a word counts for in a reason or an exception: "so that ...", "but don't ...". */
  aside: 0.5,
  /** What a word counts for in `acme-prod`, which is mostly the name of a thing. */
  compound: 0.5,
  /** A doubtful platform name in lower case keeps this share of its confidence. */
  lowerCaseName: 0.5,
  /** With capitals, the doubt about a name is raised to this power. */
  capitalisedName: 3,
}

/** What a term of a tool's topic counts for, where a perfect match in the tool's own text is 1. */
export const TOPIC = { name: 0.38, description: 0.15, group: 0.15 }

export const PLATFORM = {
  /** A tool of a platform that is named with full confidence gains `points`, and then `share` of its score. */
  points: 1.3,
  share: 1,
  maxStrength: 1.5,
  /** In reranking, the confidence is raised to this power, so that only a sure name counts. */
  sureness: 8,
  /** What a part of a name adds to the strength, where a whole name adds 1. */
  part: 0.55,
  /** The greatest confidence in a name that is only in a description. */
  described: 0.4,
  /** The least confidence in a usual short name, or one with digits. A stray "gh-pages" must not stop "gh" from naming GitHub. */
  shortName: 0.8,
  minConfidence: 0.03,
  /** How many tools are assumed to use a platform's name, inside it and outside, so that one tool proves little. */
  assumedInside: 5,
  assumedOutside: 2,
}

/** Each is multiplied by a measure of at most 1. A tool's score is multiplied by e to the power of their sum. */
export const RERANK = {
  identifier: 1.2,
  queryCovered: 1.2,
  queryInMainFields: 0.9,
  /** For each of name, summary and path. */
  fieldCovered: 0.1,
  bestFieldCovered: 0.3,
  action: 0.4,
  guessedAction: 0.05,
  wordOrder: 0.2,
  object: 0.2,
  sameForm: 0.2,
  surePlatform: 0.4,
  /** A large family has more tools that match by chance. */
  familySize: -0.4,
  nameLength: -0.3,
  pathParameters: -0.05,
  deprecated: -0.3,
}

/** When an answer speaks of a platform. */
export const REPORT = {
  /** Below this confidence, a word is taken to name no platform. */
  maybeNamed: 0.15,
  /** The confidence from which a platform without results is listed. */
  named: 0.4,
  /** The confidence from which the answer says whether the platform's tools fit. */
  surelyNamed: 0.5,
  /** Beside a platform that is surely named, another must be named this well to be listed. */
  rivalShare: 0.75,
  /** A tool fits if it has this share of the task's words. */
  fittingShare: 0.6,
  oppositeAction: -0.5,
}

export const LEARNED = {
  /** A learned word counts for at most this share of a perfect match. */
  maxWeight: 0.65,
  lessonsForHalfWeight: 1.3,
  /** A learned query moves a tool's sum of RERANK at most this share of the way to `rerankTarget`. */
  maxRerankShare: 0.25,
  /** Above the sum of a perfect match. */
  rerankTarget: 4.6,
}
