/** A private key, a JWT, a key of this gateway, a Telegram bot's token, and the prefixes of vendors. */
const KNOWN_TOKENS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\./,
  /\btp_[\w-]{43}/,
  /^(bot\d+|\d{6,}):[\w-]{20}/,
  /^(sk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|shpat|whsec|hf|npm)[-_][\w-]{0,40}[A-Za-z\d]{16}/,
  /^(AKIA[A-Z\d]{16}|AIza[\w-]{35})$/,
]

export function isKnownToken(value: string): boolean {
  return KNOWN_TOKENS.some((pattern) => pattern.test(value))
}
