rules:
  - id: go-command-injection
    message: Request data is run as a command
    severity: CRITICAL
    languages: [go]
    metadata:
      cwe: CWE-78
      fix: Run a fixed program with separate arguments, without a shell.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources: [*request, *decoded]
    pattern-sanitizers: [*converted, *looked-up, *opaque, *checked]
    pattern-sinks:
      - requires: INPUT
        patterns: &shell
          - pattern-either:
              - pattern: exec.Command($SHELL, $FLAG, $COMMAND, ...)
              - pattern: exec.CommandContext($CTX, $SHELL, $FLAG, $COMMAND, ...)
          - metavariable-regex:
              metavariable: $SHELL
              regex: (?i)^(?:"(?:.*/)?(?:\w{0,2}sh|cmd|powershell|pwsh|python3?)(?:\.exe)?"|\w*shell)$
          - metavariable-regex:
              metavariable: $FLAG
              regex: (?i)^"[-/](?:\w?c|command)"$
          - focus-metavariable: $COMMAND
      - requires: INPUT
        patterns: &program
          - pattern-either:
              - pattern: exec.Command($PROGRAM, ...)
              - pattern: exec.CommandContext($CTX, $PROGRAM, ...)
          - focus-metavariable: $PROGRAM

  - id: go-command-built
    message: A command is built from a value that its caller chooses
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-78
      fix: Run a fixed program with separate arguments, without a shell.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources:
      - *request
      - *decoded
      - label: UNKNOWN
        patterns: *string-parameter
      - label: UNKNOWN
        patterns:
          - pattern-either:
              - pattern: fmt.Sprintf(...)
              - pattern: $LEFT + $RIGHT
          - pattern-not: '"..."'
    pattern-sanitizers: [*converted, *looked-up]
    pattern-sinks:
      - requires: INPUT or UNKNOWN
        patterns: *shell
      - requires: INPUT
        patterns: *program

  - id: go-template-injection
    message: Request data is compiled as a template
    severity: HIGH
    languages: [go]
    metadata:
      cwe: CWE-1336
      fix: Keep the template fixed and pass the value to it as data.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources: [*request, *decoded]
    pattern-sanitizers: [*opaque]
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-either:
              - pattern: template.New(...). ... .Parse($TEXT)
              - patterns:
                  - pattern-inside: |
                      $TEMPLATE := template.New(...)
                      ...
                  - pattern: $TEMPLATE.Parse($TEXT)
          - focus-metavariable: $TEXT

  - id: go-code-injection
    message: Request data is run by a script interpreter
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-94
      fix: Keep the script fixed and pass the value to it as data.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources: [*request, *decoded]
    pattern-sanitizers: [*converted, *looked-up]
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-either:
              - pattern: $VM.RunString($CODE)
              - pattern: $VM.DoString($CODE)
              - pattern: vm.Run($CODE)
          - focus-metavariable: $CODE

  - id: go-xxe
    message: An XML parser is told to expand entities
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-611
      fix: Remove the option, so that a document cannot read local files or addresses.
    pattern-either:
      - pattern: $PARSER.XMLParseNoEnt
      - pattern: $PARSER.XML_PARSE_NOENT
