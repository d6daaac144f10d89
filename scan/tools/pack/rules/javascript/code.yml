rules:
  - id: javascript-command-injection
    message: Request data is run as a shell command
    severity: CRITICAL
    languages: *languages
    metadata:
      cwe: CWE-78
      fix: Call execFile or spawn with a fixed program and a list of arguments, without a shell.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request]
    pattern-sanitizers: [*converted, *looked-up, *opaque, *checked, *checked-field]
    pattern-sinks:
      - requires: INPUT
        patterns: &shell
          - pattern-either:
              - pattern: child_process.exec($COMMAND, ...)
              - pattern: child_process.execSync($COMMAND, ...)
              - patterns:
                  - pattern: $RUN($COMMAND, ...)
                  - metavariable-regex:
                      metavariable: $RUN
                      regex: ^(?:(?:(?:cp|child_?[pP]rocess|child|shell|shelljs|require\(.(?:node:)?child_process.\))\.)?exec(?:Sync|Async|Promise|aCommand)?|(?:util\.)?promisify\(.*exec\))$
              - patterns:
                  - pattern-either:
                      - pattern: "$RUN($COMMAND, ..., {shell: true}, ...)"
                      - pattern: "$RUN($PROGRAM, $COMMAND, {shell: true}, ...)"
                      - pattern: $RUN($PROGRAM, ["-c", $COMMAND, ...], ...)
                  - metavariable-regex:
                      metavariable: $RUN
                      regex: (?:.*\.)?(?:spawn|execFile|execa)(?:Sync)?$
          - focus-metavariable: $COMMAND

  - id: javascript-command-built
    message: A shell command is built from a value that its caller chooses
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-78
      fix: Call execFile or spawn with a fixed program and a list of arguments, without a shell.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *request
      - &parameter
        label: INPUT
        patterns:
          - *function
          - pattern-not-inside: # The caller of a command-line script already has a shell.
              pattern-regex: (?s)\A(?=#!|.*?process\.argv).*
          - focus-metavariable: $PARAMETER
    pattern-sanitizers: [*converted, *looked-up]
    pattern-sinks:
      - requires: INPUT
        patterns: *shell

  - id: javascript-code-injection
    message: Data from a request or a link is run as code
    severity: CRITICAL
    languages: *languages
    metadata:
      cwe: CWE-94
      fix: Parse the value with JSON.parse, or look it up in a fixed table. Neither eval nor the vm module confines code.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request, *page]
    pattern-sanitizers: [*converted, *looked-up, *opaque, *checked, *checked-field]
    pattern-sinks:
      - requires: INPUT
        patterns: &evaluate
          - pattern-either:
              - pattern: eval($CODE)
              - pattern: window.eval($CODE)
              - pattern: new Function(..., $CODE)
              - pattern: Function(..., $CODE)
              - pattern: new vm.Script($CODE, ...)
              - pattern: vm.runInContext($CODE, ...)
              - pattern: vm.runInNewContext($CODE, ...)
              - pattern: vm.runInThisContext($CODE, ...)
              - pattern: vm.run($CODE, ...)
              - pattern: safeEval($CODE, ...)
              - pattern: mathjs.eval($CODE, ...)
          - focus-metavariable: $CODE

  - id: javascript-code-built
    message: Text that is not a constant is run as code
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-94
      fix: Parse the value with JSON.parse, or look it up in a fixed table. Neither eval nor the vm module confines code.
    patterns:
      - patterns: *evaluate
      - pattern-not-inside: $RUN(..., "...")
      - pattern-not-inside: new $RUN(..., "...")
      - pattern-not-inside: vm.$RUN("...", ...)

  - id: javascript-template-injection
    message: Request data is compiled as a template
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-1336
      fix: Keep the template fixed and pass the value to it as data.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request]
    pattern-sanitizers: [*converted, *looked-up, *opaque]
    pattern-sinks:
      - requires: INPUT
        patterns: &compile
          - pattern: $COMPILE($TEMPLATE, ...)
          - metavariable-regex:
              metavariable: $COMPILE
              regex: ^(?:(?i:ejs|pug|jade|handlebars|hbs|dot|_|lodash|swig|eta)\.(?:render|compile|template)|\w+\.(?:renderString|parseAndRender))$
          - focus-metavariable: $TEMPLATE

  - id: javascript-template-built
    message: A template is compiled from text that its caller chooses
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-1336
      fix: Keep the template fixed and pass the value to it as data.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request, *parameter]
    pattern-sanitizers:
      - pattern: $FS.readFileSync(...)
      - pattern: $FS.readFile(...)
    pattern-sinks:
      - requires: INPUT
        patterns: *compile

  - id: javascript-module-from-request
    message: Request data chooses which module is loaded
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-829
      fix: Look the name up in a fixed table of modules.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request]
    pattern-sanitizers: [*converted, *looked-up, *checked]
    pattern-sinks:
      - requires: INPUT
        pattern-either:
          - pattern: require(...)
          - pattern: import(...)

  - id: javascript-unsafe-deserialisation
    message: Data is read with a deserialiser that runs the functions in it
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-502
      fix: Use JSON.parse, which makes only data.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $LIBRARY.unserialize(...)
              - pattern: unserialize(...)
              - pattern: $LIBRARY.deepDeserialize(...)
          - pattern-either:
              - pattern-inside: |
                  $LIBRARY = require("=~/^(node-serialize|funcster)$/");
                  ...
              - pattern-inside: |
                  import $LIBRARY from "node-serialize";
                  ...
              - pattern-inside: |
                  import * as $LIBRARY from "node-serialize";
                  ...
              - pattern-inside: |
                  import {unserialize} from "node-serialize";
                  ...
              - pattern-inside: |
                  const {unserialize} = require("node-serialize");
                  ...
      - pattern: require("node-serialize").unserialize(...)

  - id: javascript-xxe
    message: An XML parser is told to expand entities
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-611
      fix: Remove the noent option, so that a document cannot read local files or addresses.
    patterns:
      - pattern-regex: '\bnoent\s*:\s*true'
      - pattern-inside: "({noent: true})"

  - id: javascript-regex-from-request
    message: Request data is compiled as a regular expression
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-1333
      fix: Escape the value first, or search for it as plain text.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request]
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *opaque
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-either:
              - pattern: new RegExp($TEXT, ...)
              - pattern: RegExp($TEXT, ...)
          - focus-metavariable: $TEXT

  - id: javascript-regex-backtracking
    message: A regular expression repeats a repetition, which can take exponential time
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-1333
      fix: Remove the outer or the inner repetition, so that a text can match in only one way.
    patterns:
      - pattern-inside: /.../
      - pattern-regex: \((?:\?:)?(?:\[[^\]\n]+\]|\\[wdsS]|[\w.])[+*](?:(?:\\s|\\\.|[ -]|\[[^\]\n]+\])[?*])?\)[+*]
