version: "2"

run:
  build-tags: [e2e]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/master-dns/master-dns-operator]

linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - depguard
  - durationcheck
  - errorlint
  - gocognit
  - gocritic
  - gosec
  - intrange
  - misspell
  - modernize
  - nilerr
  - nolintlint
  - predeclared
  - revive
  - unconvert
  - unparam
  - usestdlibvars
  - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
    # Tests and tools run programs, and open files and addresses, of their own choosing.
    - path: ^(test|hack)/|_test\.go$
      linters: [gosec]
    # Their strings are short.
    - path: ^test/|_test\.go$
      text: stringsbuilder

  settings:
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
      - G104 # errcheck has this.
      - G115 # Counts and TTLs are bounded where they are parsed.
      - G204 # The programs are haproxy and keepalived, with arguments of our own.
      - G304 # The files are those that the user names.
      - G404 # Randomness spreads retries and answers, and guards nothing.
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
      - name: file-length-limit
        arguments: [{max: 400}]
    depguard:
      # The order is record, cluster, member, plan, provider, publish, source, render, and then the programs' own packages.
      rules:
        record:
          list-mode: lax
          files: ["**/pkg/record/**", "!$test"]
          deny: &upward
          - {pkg: github.com/master-dns/master-dns-operator/pkg/, desc: a package imports only those before it in the order}
          - {pkg: github.com/master-dns/master-dns-operator/test/, desc: only tests use the lab}
        cluster:
          list-mode: lax
          files: ["**/pkg/cluster/**", "!$test"]
          allow:
          - github.com/master-dns/master-dns-operator/pkg/record$
          deny: *upward
        member:
          list-mode: lax
          files: ["**/pkg/member/**", "!$test"]
          allow:
          - github.com/master-dns/master-dns-operator/pkg/record$
          - github.com/master-dns/master-dns-operator/pkg/cluster$
          deny: *upward
        plan:
          list-mode: lax
          files: ["**/pkg/plan/**", "!$test"]
          allow:
          - github.com/master-dns/master-dns-operator/pkg/record$
          - github.com/master-dns/master-dns-operator/pkg/cluster$
          - github.com/master-dns/master-dns-operator/pkg/member$
          deny: *upward
        provider:
          list-mode: lax
          files: ["**/pkg/provider/**", "!$test"]
          allow:
          - github.com/master-dns/master-dns-operator/pkg/record$
          - github.com/master-dns/master-dns-operator/pkg/cluster$
          - github.com/master-dns/master-dns-operator/pkg/member$
          - github.com/master-dns/master-dns-operator/pkg/plan$
          - github.com/master-dns/master-dns-operator/pkg/provider
          deny: *upward
        publish:
          list-mode: lax
          files: ["**/pkg/publish/**", "!$test"]
          allow:
          - github.com/master-dns/master-dns-operator/pkg/record$
          - github.com/master-dns/master-dns-operator/pkg/cluster$
          - github.com/master-dns/master-dns-operator/pkg/member$
          - github.com/master-dns/master-dns-operator/pkg/plan$
          - github.com/master-dns/master-dns-operator/pkg/provider$
          deny: *upward
        source:
          list-mode: lax
          files: ["**/pkg/source/**", "!$test"]
          allow:
          - github.com/master-dns/master-dns-operator/pkg/record$
          - github.com/master-dns/master-dns-operator/pkg/cluster$
          - github.com/master-dns/master-dns-operator/pkg/member$
          - github.com/master-dns/master-dns-operator/pkg/plan$
          - github.com/master-dns/master-dns-operator/pkg/provider$
          - github.com/master-dns/master-dns-operator/pkg/publish$
          deny: *upward
        render:
          list-mode: lax
          files: ["**/pkg/render/**", "!$test"]
          allow:
          - github.com/master-dns/master-dns-operator/pkg/record$
          - github.com/master-dns/master-dns-operator/pkg/cluster$
          - github.com/master-dns/master-dns-operator/pkg/member$
          - github.com/master-dns/master-dns-operator/pkg/plan$
          - github.com/master-dns/master-dns-operator/pkg/provider$
          - github.com/master-dns/master-dns-operator/pkg/publish$
          - github.com/master-dns/master-dns-operator/pkg/source$
          deny: *upward
        leaves:
          list-mode: lax
          files: ["**/pkg/daemon/**", "**/pkg/filewatch/**", "**/pkg/version/**", "**/api/v1alpha1/**", "!$test"]
          deny: *upward
        pure:
          list-mode: lax
          files: ["**/pkg/record/**", "**/pkg/cluster/**", "**/pkg/member/**", "**/pkg/plan/**", "**/pkg/publish/**", "!$test"]
          deny:
          - {pkg: k8s.io/client-go, desc: this package works with no API server}
          - {pkg: sigs.k8s.io/controller-runtime, desc: this package works with no API server}
        agent:
          list-mode: lax
          files:
          - "**/cmd/master-dns-agent/**"
          - "**/pkg/{agent,daemon,filewatch,mdns,node,render,resolver,snapshot,source}/**"
          - "**/pkg/{cluster,member,record}/**"
          - "**/pkg/provider/*.go"
          - "**/api/v1alpha1/**"
          - "!**/pkg/provider/*/*.go"
          - "!$test"
          deny:
          - {pkg: github.com/master-dns/master-dns-operator/pkg/provider/, desc: the agent links no provider}
          - {pkg: github.com/master-dns/master-dns-operator/pkg/publish, desc: the agent publishes nothing}
          - {pkg: sigs.k8s.io/external-dns, desc: the agent stays small}
          - {pkg: sigs.k8s.io/controller-runtime, desc: the agent stays small}
        programs:
          list-mode: lax
          files: ["**/pkg/**", "!$test"]
          deny:
          - {pkg: github.com/master-dns/master-dns-operator/pkg/agent$, desc: only its command imports a program}
          - {pkg: github.com/master-dns/master-dns-operator/pkg/cli$, desc: only its command imports a program}
          - {pkg: github.com/master-dns/master-dns-operator/pkg/controller$, desc: only its command imports a program}
