version: "2"
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      # Like those of strings.Builder, these never fail.
      exclude-functions:
        - (*github.com/agentcast/agentcast/extract.Stream).Write
        - (*github.com/agentcast/agentcast/extract.Stream).WriteString
    gocritic:
      # A constant comes first where we ask whether the text is a prefix of a word.
      disabled-checks: [argOrder]
    misspell:
      # Words of other languages in the table of cues.
      ignore-rules: [exemple, alternativ, momento]
    depguard:
      # A package imports only the floors below it in docs/architecture.md, and only the libraries that are listed for it.
      rules:
        ground:
          files: ["**/internal/{limit,chars,decimal,jsontree,pattern,formats}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/agentcast/agentcast, desc: not a floor below this one}]
          allow:
            - github.com/agentcast/agentcast/internal/limit
            - github.com/agentcast/agentcast/internal/chars
            - github.com/agentcast/agentcast/internal/decimal
            - github.com/agentcast/agentcast/internal/jsontree
            - github.com/agentcast/agentcast/internal/pattern
            - github.com/agentcast/agentcast/internal/formats
        schema:
          files: ["**/internal/schema/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/agentcast/agentcast, desc: not a floor below this one}]
          allow:
            - github.com/agentcast/agentcast/internal/limit
            - github.com/agentcast/agentcast/internal/chars
            - github.com/agentcast/agentcast/internal/decimal
            - github.com/agentcast/agentcast/internal/jsontree
            - github.com/agentcast/agentcast/internal/pattern
            - github.com/agentcast/agentcast/internal/formats
        provider-and-gotype:
          files: ["**/internal/{provider,gotype}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/agentcast/agentcast, desc: not a floor below this one}]
          allow:
            - github.com/agentcast/agentcast/internal/limit
            - github.com/agentcast/agentcast/internal/chars
            - github.com/agentcast/agentcast/internal/decimal
            - github.com/agentcast/agentcast/internal/jsontree
            - github.com/agentcast/agentcast/internal/pattern
            - github.com/agentcast/agentcast/internal/schema
        loop:
          files: ["**/internal/loop/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/agentcast/agentcast, desc: not a floor below this one}]
          allow: [github.com/agentcast/agentcast/internal/provider]
        judge-printer-and-infer:
          files: ["**/internal/{judge,printer,infer}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/agentcast/agentcast, desc: not a floor below this one}]
          allow:
            - github.com/agentcast/agentcast/internal/limit
            - github.com/agentcast/agentcast/internal/chars
            - github.com/agentcast/agentcast/internal/decimal
            - github.com/agentcast/agentcast/internal/jsontree
            - github.com/agentcast/agentcast/internal/pattern
            - github.com/agentcast/agentcast/internal/formats
            - github.com/agentcast/agentcast/internal/schema
        check-and-export:
          files: ["**/internal/{check,export}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/agentcast/agentcast, desc: not a floor below this one}]
          allow:
            - github.com/agentcast/agentcast/internal/limit
            - github.com/agentcast/agentcast/internal/chars
            - github.com/agentcast/agentcast/internal/decimal
            - github.com/agentcast/agentcast/internal/jsontree
            - github.com/agentcast/agentcast/internal/pattern
            - github.com/agentcast/agentcast/internal/formats
            - github.com/agentcast/agentcast/internal/schema
            - github.com/agentcast/agentcast/internal/judge
        plan:
          files: ["**/internal/plan/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/agentcast/agentcast, desc: not a floor below this one}]
          allow:
            - github.com/agentcast/agentcast/internal/judge
            - github.com/agentcast/agentcast/internal/printer
            - github.com/agentcast/agentcast/internal/check
        compiler:
          files: ["**/compiler/*.go", "!$test"]
          deny:
            - {pkg: github.com/agentcast/agentcast/validator, desc: not a floor below this one}
            - {pkg: github.com/agentcast/agentcast/extract, desc: not a floor below this one}
            - {pkg: github.com/agentcast/agentcast/retry, desc: not a floor below this one}
        validator:
          files: ["**/validator/*.go", "!$test"]
          deny:
            - {pkg: github.com/agentcast/agentcast/extract, desc: not a floor below this one}
            - {pkg: github.com/agentcast/agentcast/retry, desc: not a floor below this one}
        extract:
          files: ["**/extract/**", "!$test"]
          deny:
            - {pkg: github.com/agentcast/agentcast/retry, desc: not a floor below this one}
        fixtures:
          files: ["$all", "!$test"]
          deny: [{pkg: github.com/agentcast/agentcast/internal/fixture, desc: only for tests}]
        jsonschema:
          files: ["$all", "!**/internal/judge/*.go", "!$test"]
          deny: [{pkg: github.com/santhosh-tekuri/jsonschema}]
        reflection:
          files: ["$all", "!**/internal/gotype/*.go"]
          deny: [{pkg: github.com/invopop/jsonschema}]
        lru:
          files: ["$all", "!**/validator/*.go", "!**/internal/server/*.go"]
          deny: [{pkg: github.com/hashicorp/golang-lru}, {pkg: golang.org/x/sync/singleflight}]
        mcp:
          files: ["$all", "!**/internal/server/*.go"]
          deny: [{pkg: github.com/mark3labs/mcp-go}, {pkg: golang.org/x/sync/semaphore}]
        metrics:
          files: ["$all", "!**/internal/{server,proxy,web}/*.go"]
          deny: [{pkg: github.com/prometheus}]
        cobra:
          files: ["$all", "!**/internal/{cli,servercli}/*.go"]
          deny: [{pkg: github.com/spf13/cobra}]
        distance:
          files: ["$all", "!**/internal/chars/*.go"]
          deny: [{pkg: github.com/agnivade/levenshtein}]
        terminal:
          files: ["$all", "!**/internal/cli/*.go"]
          deny: [{pkg: github.com/schollz/progressbar}, {pkg: golang.org/x/term}, {pkg: golang.org/x/sys}]
        encodings:
          files: ["$all", "!**/internal/textfile/*.go", "!$test"]
          deny: [{pkg: golang.org/x/text}]
        end-to-end:
          files: ["$all", "!**/internal/e2e/*.go"]
          deny: [{pkg: github.com/creack/pty}, {pkg: github.com/rogpeppe/go-internal}]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
