rules:
  - id: go-ssrf
    message: Request data chooses the host that the server calls
    severity: HIGH
    languages: [go]
    metadata:
      cwe: CWE-918
      fix: Allow only known hosts. If any host must be allowed, refuse private addresses in the dialer.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources: [*request, *decoded]
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *opaque
      - *checked
      - *after-host
      - patterns: # What follows a base address.
          - pattern-either:
              - pattern: $BASE + $REST
              - pattern: fmt.Sprintf($BASE, ..., $REST, ...)
          - metavariable-regex:
              metavariable: $BASE
              regex: ^[\w.]+$
          - focus-metavariable: $REST
      - &own-address
        pattern-either:
          - pattern: $REQ.URL.Path
          - pattern: $REQ.URL.RawQuery
          - pattern: $REQ.URL.String()
          - pattern: $REQ.URL.RequestURI()
          - pattern: $REQ.RequestURI
    pattern-sinks:
      - requires: INPUT
        patterns: &call
          - pattern-regex: (?s)\A(?=.*?(?:(?:http|[cC]lient|R\(\))\.(?:Get|Post|Head|NewRequest))).*
          - pattern-either:
              - patterns:
                  - pattern: $CALL($URL, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^(?:http|(?:\w+\.)?(?:client|httpClient|DefaultClient)|.*\.R\(\))\.(?:Get|Post|PostForm|Head)$
              - pattern: http.NewRequest($METHOD, $URL, ...)
              - pattern: http.NewRequestWithContext($CTX, $METHOD, $URL, ...)
          - focus-metavariable: $URL

  - id: go-ssrf-unconfined
    message: The server calls an address from outside, which may be an internal one
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-918
      fix: Allow only known hosts. If any host must be allowed, refuse private addresses in the dialer.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources:
      - *request
      - *decoded
      - label: ADDRESS
        patterns:
          - pattern-regex: (?s)\A(?=.*?(?:http\.(?:Get|Post)\()).*
          - patterns: *string-parameter
          - metavariable-regex:
              metavariable: $PARAMETER
              regex: (?i)^(?:target|image|remote|webhook|callback|avatar|raw)?url$
    pattern-sanitizers: [*converted, *looked-up, *after-host, *own-address]
    pattern-sinks:
      - requires: INPUT
        patterns: *call
      - requires: ADDRESS
        patterns: # The default client has no dialer that could refuse an address.
          - pattern-either:
              - pattern: http.Get($URL)
              - pattern: http.Post($URL, ...)
          - focus-metavariable: $URL

  - id: go-open-redirect
    message: Request data chooses where the user is sent
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-601
      fix: Redirect only to a path on this site that starts with a single slash, or to an address from a fixed list.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources: [*request, *decoded]
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *after-host
      - *own-address
      - exact: true
        patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?i)^[\w.]*(?:safe\w*|url|path)$
      - by-side-effect: true
        patterns:
          - pattern: $TEST($VALUE, ...)
          - metavariable-regex:
              metavariable: $TEST
              regex: ^[\w.]*(?:Safe|[vV]alid|[aA]llowed|Local|Relative)
          - focus-metavariable: $VALUE
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-either:
              - pattern: http.Redirect($W, $REQ, $URL, $STATUS)
              - pattern: $CONTEXT.Redirect($STATUS, $URL)
              - pattern: $CONTEXT.Redirect($URL)
              - pattern: $W.Header().Set("Location", $URL)
          - focus-metavariable: $URL
