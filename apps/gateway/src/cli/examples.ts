/** What `--help` and the reference show for the main commands, as shell text. A test parses each command line. */
export const EXAMPLES: Record<string, string> = {
  serve: `# Serve on this computer, at http://127.0.0.1:8787
toolprism serve
# Serve a team from behind a proxy, with a catalog file
toolprism serve --host 0.0.0.0 --public-url https://tools.example.com --config toolprism.yaml`,

  connect: `# Give Claude Code access to all tools
toolprism connect claude-code
# Give Codex only the tools of one family
toolprism connect codex --family github`,

  stdio: `# Let a client search and call all tools, without an HTTP server
toolprism stdio --mode agent`,

  import: `# Import an OpenAPI document
toolprism import ./billing.yaml --base-url https://billing.example.com
# Add an MCP server over HTTP, and another over stdio
toolprism import --name docs --mcp https://docs.example.com/mcp
toolprism import --name memory -- npx -y @modelcontextprotocol/server-memory`,

  configure: `# Set a timeout and a rate limit
toolprism configure billing --timeout 10s --rate 100/min
# Remove the rate limit
toolprism configure billing --unset rate`,

  refresh: `# See what has changed, without saving it
toolprism refresh billing --dry-run`,

  review: `# Read the change, then publish it
toolprism review billing
toolprism review billing --accept`,

  'secret set': `# Type the credential at a prompt
toolprism secret set github
# Read it from a variable, and send it in a header
echo "$BILLING_KEY" | toolprism secret set billing --scheme header:X-Api-Key`,

  login: `# Connect one account for the whole gateway
toolprism login docs
# Connect an account for one key only
toolprism login docs --key laptop`,

  apply: `# See what would change, then apply it
toolprism apply toolprism.yaml --dry-run
toolprism apply toolprism.yaml`,

  export: `# Save the current catalog in a file
toolprism export toolprism.yaml`,

  rollback: `# Undo the last change
toolprism rollback
# Go back to a revision that "toolprism history" lists
toolprism rollback 12`,

  search: `# Describe the task in your own words
toolprism search "create an issue on github"`,

  show: `# See which arguments a tool takes
toolprism show notes_create`,

  call: `# Call a tool with arguments
toolprism call notes_create '{"title": "Hello"}'
# Print only one field of the response
toolprism call notes_create '{"title": "Hello"}' --select id`,

  run: `# Run a script that may call one tool that writes
toolprism run copy-notes.js --writes notes_create`,

  'view set': `# Serve the read-only tools of two families at /mcp/view/triage
toolprism view set triage --family github,jira --read-only`,

  'tool set': `# Help search to find a tool
toolprism tool set notes_create --keywords memo,reminder`,

  'key create': `# Create a key for all tools
toolprism key create laptop
# Create a read-only key for one family, valid for 30 days
toolprism key create ci --family github --read-only --expires 30d`,

  'rules add': `# Require approval for every DELETE request
toolprism rules add ask --tools "DELETE *"
# Keep one key away from a family
toolprism rules add deny --who ci --tools billing`,

  'rules check': `# See what would happen if the key "ci" made this call
toolprism rules check notes_create '{"title": "Hello"}' --key ci`,

  'log calls': `# Show the failed calls of the last day
toolprism log calls --since 24h --outcome not_ok
# Export the whole log
toolprism log calls --format csv`,
}
