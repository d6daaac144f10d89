rules:
  - id: go-xss
    message: Request data is sent back inside HTML without escaping
    severity: HIGH
    languages: [go]
    metadata:
      cwe: CWE-79
      fix: Render the value with html/template as plain data, or pass it through html.EscapeString.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources:
      - *request
      - *decoded
      - label: HTML
        requires: INPUT
        patterns:
          - *serves
          - pattern-either:
              - pattern: $TEXT + $VALUE
              - pattern: fmt.Sprintf($TEXT, ...)
          - metavariable-regex: &markup
              metavariable: $TEXT
              regex: (?s).*<(?:[a-zA-Z][a-zA-Z1-6]*[\s>]|/[a-z])
    pattern-sanitizers: [*converted, *looked-up, *opaque, *checked, {pattern: json.Marshal(...)}]
    pattern-sinks:
      - requires: HTML
        patterns: &respond
          - pattern-regex: (?s)\A(?=.*?(?:Fprint|\.Write(?:String)?\(|\.Data\(|\.HTML\((?:http|\d))).*
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $W.Write($BODY)
                      - pattern: $W.WriteString($BODY)
                      - pattern: io.WriteString($W, $BODY)
                      - pattern: fmt.$PRINT($W, $BODY, ...)
                  - metavariable-pattern: &writer
                      metavariable: $W
                      pattern-either:
                        - pattern: "($WRITER : http.ResponseWriter)"
                        - pattern: $CONTEXT.Writer
              - pattern: $CONTEXT.Data($STATUS, "=~/text.html/", $BODY)
              - pattern: $CONTEXT.HTML($STATUS, $BODY)
          - focus-metavariable: $BODY
      - requires: INPUT
        patterns:
          - pattern: fmt.Fprintf($W, $TEXT, ..., $VALUE, ...)
          - metavariable-pattern: *writer
          - metavariable-regex: *markup
          - metavariable-regex: &prints-text
              metavariable: $TEXT
              regex: (?s).*%[sv]
          - focus-metavariable: $VALUE
      - requires: INPUT
        patterns: &trust
          - pattern-either:
              - pattern: template.HTML($VALUE)
              - pattern: template.JS($VALUE)
              - pattern: template.HTMLAttr($VALUE)
          - focus-metavariable: $VALUE

  - id: go-xss-unescaped
    message: Request data is written to a response that a browser may read as HTML
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-79
      fix: Render the value with html/template as plain data, or pass it through html.EscapeString.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources: [*request, *decoded]
    pattern-sanitizers:
      - *converted
      - *looked-up
      - exact: true
        patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?s).*\.(?:Marshal\w*|ReadFile|ReadAll|Output|CombinedOutput|Find\w*|Get\w+By\w+)$
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-either:
              - patterns: *respond
              - patterns:
                  - pattern: fmt.Fprintf($W, $TEXT, ..., $VALUE, ...)
                  - metavariable-pattern: *writer
                  - metavariable-regex: *prints-text
                  - metavariable-regex: # Go guesses the content type from the first bytes.
                      metavariable: $TEXT
                      regex: (?s).(?:%|.*<)
                  - focus-metavariable: $VALUE
          - pattern-not-inside: |
              $W.Header().Set("Content-Type", "=~/.*(json|plain|octet)/")
              ...

  - id: go-html-trusted
    message: A value bypasses the escaping of html/template
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-79
      fix: Render the value with html/template as plain data, or pass it through html.EscapeString.
    patterns:
      - pattern: template.HTML($VALUE)
      - pattern-not: template.HTML("...")
      - metavariable-regex:
          metavariable: $VALUE
          regex: (?is)^(?!.*(?:saniti|escape|safe|clean|svg|icon|buf\w*\.|\bs?b\.String))
