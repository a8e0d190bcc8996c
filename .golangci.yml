version: "2"

run:
  build-tags: [e2e, soak]
  timeout: 15m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - intrange
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], text: only the allocator, path: internal/steps/allocator/}
      - {linters: [forbidigo], text: is told the time, path-except: internal/fleet/}
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^cloud\.Account\.(AllocateHost|ReleaseHost)$', msg: only the allocator buys and releases hosts}
        - {pattern: '^time\.(Now|Since|Until|Sleep)$', msg: fleet is told the time}
    misspell:
      # The project writes British English; AWS's own names are American.
      ignore-rules: [cancelled]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Errors that people read are sentences, which ST1005 forbids.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022, -QF1008]
    revive:
      rules:
        - name: package-comments
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: receiver-naming
        - name: unreachable-code
        - name: var-declaration
    depguard:
      rules:
        fleet-is-pure:
          list-mode: strict
          files: ["**/internal/fleet/**", "!$test"]
          allow: [$gostd, github.com/macwarden/macwarden/internal/fleet, github.com/macwarden/macwarden/internal/duration, github.com/macwarden/macwarden/internal/spelling, github.com/macwarden/macwarden/internal/textfile]
          deny:
            - {pkg: os, desc: fleet does no I/O}
            - {pkg: net, desc: fleet does no I/O}
        policy-knows-no-driver:
          files: ["**/internal/fleet/rollout/*.go", "**/internal/fleet/rollout/zones/**", "**/internal/fleet/job/**", "**/internal/fleet/capacity/**", "**/internal/fleet/operation/**", "!$test"]
          deny:
            - {pkg: github.com/macwarden/macwarden/internal/fleet/rollout/asg, desc: the kinds of operation build on these packages}
            - {pkg: github.com/macwarden/macwarden/internal/fleet/relaunch, desc: the kinds of operation build on these packages}
        cloud-and-store-are-below-steps:
          files: ["**/internal/cloud/**", "**/internal/store/**", "!$test"]
          deny:
            - {pkg: github.com/macwarden/macwarden/internal/steps, desc: imports point down}
            - {pkg: github.com/macwarden/macwarden/internal/events, desc: imports point down}
            - {pkg: github.com/macwarden/macwarden/internal/client, desc: imports point down}
            - {pkg: github.com/macwarden/macwarden/internal/plan, desc: imports point down}
        steps-are-below-their-callers:
          files: ["**/internal/steps/**", "!$test"]
          deny:
            - {pkg: github.com/macwarden/macwarden/internal/events, desc: imports point down}
            - {pkg: github.com/macwarden/macwarden/internal/client, desc: imports point down}
            - {pkg: github.com/macwarden/macwarden/internal/plan, desc: imports point down}
            - {pkg: github.com/macwarden/macwarden/internal/deploy, desc: imports point down}
        client-is-below-the-front-ends:
          files: ["**/internal/client/**", "!**/clienttest/**", "!$test"]
          deny:
            - {pkg: github.com/macwarden/macwarden/internal/plan, desc: imports point down}
            - {pkg: github.com/macwarden/macwarden/internal/sim, desc: imports point down}
            - {pkg: github.com/macwarden/macwarden/internal/events, desc: imports point down}
        only-front-ends-speak-of-flags:
          files: ["**/internal/fleet/**", "**/internal/cloud/**", "**/internal/store/**", "**/internal/steps/**", "**/internal/client/**", "**/internal/plan/**", "**/internal/adopt/**", "**/internal/install/**", "**/internal/selftest/**", "!$test"]
          deny:
            - {pkg: github.com/macwarden/macwarden/internal/wording, desc: name settings and steps through fleet/advice}
            - {pkg: github.com/macwarden/macwarden/internal/cli/, desc: name settings and steps through fleet/advice}
            - {pkg: github.com/macwarden/macwarden/internal/cli$, desc: name settings and steps through fleet/advice}
            - {pkg: github.com/macwarden/macwarden/internal/provider, desc: name settings and steps through fleet/advice}
        only-the-provider-links-terraform:
          files: ["!**/internal/provider/**", "!**/cmd/terraform-provider-macwarden/**", "!$test"]
          deny:
            - {pkg: github.com/hashicorp/terraform-plugin, desc: neither the command nor a Lambda links this}
            - {pkg: github.com/macwarden/macwarden/internal/provider, desc: neither the command nor a Lambda links this}
        the-provider-is-over-the-client:
          files: ["**/internal/provider/*.go", "!$test"]
          deny:
            - {pkg: github.com/macwarden/macwarden/internal/cli/, desc: one front end does not use the other}
            - {pkg: github.com/macwarden/macwarden/internal/cli$, desc: one front end does not use the other}
            - {pkg: github.com/macwarden/macwarden/internal/sim, desc: the provider works on a real account}
        shared-tables-are-plain:
          files: ["**/internal/config/**", "**/internal/deploy/wiring/**", "**/internal/engine/**", "**/internal/duration/**", "**/internal/spelling/**", "**/internal/textfile/**"]
          deny:
            - {pkg: github.com/aws, desc: "the command, the Lambdas and the CDK app all link these packages"}
        lambdas-stay-small:
          files: ["**/functions/**", "**/internal/deploy/**", "**/internal/cloud/**", "**/internal/steps/**", "**/internal/events/**", "**/internal/store/**", "**/internal/config/**", "**/internal/wording/**", "!$test"]
          deny:
            - {pkg: github.com/macwarden/macwarden/internal/sim, desc: no Lambda links this}
            - {pkg: github.com/macwarden/macwarden/internal/engine, desc: no Lambda links this}
            - {pkg: github.com/macwarden/macwarden/internal/client, desc: no Lambda links this}
            - {pkg: github.com/macwarden/macwarden/internal/plan, desc: no Lambda links this}
            - {pkg: github.com/macwarden/macwarden/internal/cli/, desc: no Lambda links this}
            - {pkg: github.com/macwarden/macwarden/internal/cli$, desc: no Lambda links this}
            - {pkg: github.com/macwarden/macwarden/internal/cloud/lookup, desc: no Lambda links this}
            - {pkg: github.com/macwarden/macwarden/internal/cloud/formation, desc: no Lambda links this}
        only-infra-links-the-cdk:
          files: ["**/cmd/**", "**/functions/**", "**/internal/**", "**/statemachines/**"]
          deny:
            - {pkg: github.com/aws/aws-cdk-go, desc: the CDK needs Node and belongs to infra}
            - {pkg: github.com/aws/constructs-go, desc: the CDK needs Node and belongs to infra}
            - {pkg: github.com/aws/jsii-runtime-go, desc: the CDK needs Node and belongs to infra}
            - {pkg: github.com/macwarden/macwarden/infra, desc: the CDK needs Node and belongs to infra}
        iam-may-disagree:
          files: ["**/internal/sim/iam/**", "!$test"]
          deny:
            - {pkg: github.com/macwarden/macwarden, desc: the simulator's IAM shares no code with the product's}
        the-account-may-disagree:
          files: ["**/internal/sim/account/**", "**/internal/sim/wire/**"]
          deny:
            - {pkg: github.com/macwarden/macwarden/internal/fleet, desc: the simulated account must not share the product's beliefs}
            - {pkg: github.com/macwarden/macwarden/internal/cloud, desc: the simulated account must not share the product's beliefs}
            - {pkg: github.com/macwarden/macwarden/internal/steps, desc: the simulated account must not share the product's beliefs}
