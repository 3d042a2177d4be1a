/**
 * Stored with each segment. A segment of another version is built again.
 * It is a fingerprint of this folder's code and word lists. `version.test.ts` fails with the new one when they change.
 */
export const ANALYSIS_VERSION = '846da1436a82'
