version: "2"
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam]
  settings:
    gocritic:
      # A constant comes first where we ask whether the text is a prefix of a word.
      disabled-checks: [argOrder]
    misspell:
      # Words of other languages in the table of cues.
      ignore-rules: [exemple, alternativ, momento]
    depguard:
      # A package imports only those above it in docs/architecture.md, and each library has one home.
      rules:
        ground:
          files: ["**/internal/{jsontree,limit,pattern,formats,dialect,textfile,version}/*.go", "**/compiler/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/agnivade/levenshtein
            - golang.org/x/text
            - github.com/agentcast/agentcast/internal/dialect
            - github.com/agentcast/agentcast/internal/jsontree
            - github.com/agentcast/agentcast/internal/pattern
            - github.com/agentcast/agentcast/internal/limit
        below-validator:
          files: ["**/internal/{plan,issue,onepass}/*.go", "!$test"]
          deny:
            - pkg: github.com/agentcast/agentcast/compiler
              desc: only JSON Schema passes from the compiler to the plan
        transports:
          files: ["$all", "!**/internal/{server,servercli,cli}/*.go", "!**/cmd/**", "!$test"]
          deny:
            - pkg: github.com/agentcast/agentcast/cmd/internal/batch
            - pkg: github.com/agentcast/agentcast/cmd/internal/cli
            - pkg: github.com/agentcast/agentcast/cmd/internal/server
            - pkg: github.com/agentcast/agentcast/internal/fixture
        jsonschema:
          files: ["$all", "!**/internal/{plan,issue,onepass}/*.go", "!$test"]
          deny: [{pkg: github.com/santhosh-tekuri/jsonschema}]
        lru:
          files: ["$all", "!**/validator/*.go"]
          deny: [{pkg: github.com/hashicorp/golang-lru}]
        mcp:
          files: ["$all", "!**/internal/server/*.go"]
          deny: [{pkg: github.com/mark3labs/mcp-go}, {pkg: github.com/prometheus}]
        cobra:
          files: ["$all", "!**/internal/{cli,servercli}/*.go"]
          deny: [{pkg: github.com/spf13/cobra}]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
