rules:
  - id: javascript-ssrf
    message: Request data chooses the host that the server calls
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-918
      fix: Allow only known hosts. If any host must be allowed, refuse private addresses when connecting and after each redirect.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request]
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *opaque
      - *checked
      - *checked-field
      - *after-host
      - &own-address
        patterns:
          - pattern-either:
              - pattern: new URL("...", ...)
              - pattern: $REQ.originalUrl
              - pattern: req.path
              - pattern: $REQ.nextUrl.clone()
              - pattern: $REQ.nextUrl.origin
              - pattern: $BASE + req.url
      - pattern-regex: '`\$\{[^}`]*\}\K[^`\n]*`' # What follows a base address.
      - patterns:
          - pattern: $BASE + $REST
          - metavariable-regex:
              metavariable: $BASE
              regex: ^[\w.]+$
          - focus-metavariable: $REST
      - pattern: req.url
      - pattern: request.url
      - by-side-effect: true
        patterns:
          - pattern-inside: |
              $PARSED = new URL($VALUE, ...);
              ...
              if (<... $PARSED.$PART ...>) ...
          - pattern: new URL($VALUE, ...)
          - focus-metavariable: $VALUE
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-either:
              - patterns: &call
                  - pattern-either:
                      - pattern: $CALL($URL, ...)
                      - pattern: "$CALL({..., url: $URL, ...}, ...)"
                      - pattern: "$CALL({..., uri: $URL, ...}, ...)"
                      - pattern: "$CALL({..., hostname: $URL, ...}, ...)"
                      - pattern: "$CALL({..., host: $URL, ...}, ...)"
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^(?:(?:axios|got|needle|superagent|request|undici|https?|this\.httpService(?:\.axiosRef)?)\.(?:get|post|put|patch|delete|head|request|stream)|axios|got|request|page\.goto)$
                  - metavariable-regex:
                      metavariable: $URL
                      regex: ^(?!\{|\w*(?i:options|opts|config|params|settings|request|payload)$)
              - pattern: fetch($URL, ...)
              - pattern: needle("...", $URL, ...)
          - focus-metavariable: $URL

  - id: javascript-ssrf-unconfined
    message: The server calls an address from outside, which may be an internal one
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-918
      fix: Allow only known hosts. If any host must be allowed, refuse private addresses when connecting and after each redirect.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *request
      - label: ADDRESS
        patterns:
          - pattern-regex: (?s)\A(?=.*?\b(?:axios|got|needle|superagent|undici|https?\.(?:get|request)|httpService|page\.goto|require\(.request)\b).*
          - *function
          - metavariable-regex:
              metavariable: $PARAMETER
              regex: (?i)^(?:(?:target|image|remote|webhook|callback|avatar|file|feed)_?)?ur[li]$
          - focus-metavariable: $PARAMETER
    pattern-sanitizers: [*converted, *looked-up, *after-host, *own-address]
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-either:
              - pattern: fetch($URL, ...)
              - pattern: $CLIENT.get($URL, function (...) {...})
          - pattern-not: $CLIENT.get(<... "..." ...>, ...)
          - metavariable-regex:
              metavariable: $URL
              regex: (?i)^(?:.*(?:ur[li]|target|link|endpoint|host|hook|href|src|address)|req\.)
          - focus-metavariable: $URL
      - requires: INPUT
        patterns:
          - patterns: *call
          - focus-metavariable: $URL
      - requires: ADDRESS # Posting to a given address is how most API clients are written.
        patterns:
          - patterns: *call
          - pattern-not: $CLIENT.post(...)
          - focus-metavariable: $URL

  - id: javascript-open-redirect
    message: Data from a request or a link chooses where the user is sent
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-601
      fix: Redirect only to a path on this site that starts with a single slash, or to an address from a fixed list.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *request
      - *page
      - label: INPUT
        patterns:
          - pattern-regex: (?s)\A(?=.*?res\.redirect\().*
          - *function
          - metavariable-regex:
              metavariable: $PARAMETER
              regex: (?i)^(?:redirect(?:Page|To|Url)|return(?:To|Url)|nextUrl)$
          - focus-metavariable: $PARAMETER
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
              regex: (?i)^(?:[\w.]*(?:safe|valid|url|path)\w*|(?:get|build)\w*redirect\w*)$
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $LIST.includes($VALUE)
              - pattern: $SET.has($VALUE)
              - pattern: $VALUE.startsWith("//")
              - patterns:
                  - pattern: $TEST($VALUE, ...)
                  - metavariable-regex:
                      metavariable: $TEST
                      regex: ^[\w.]*(?:[sS]afe|[vV]alid|[aA]llowed|Local|Relative)
          - focus-metavariable: $VALUE
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-regex: (?s)\A(?=.*?(?:redirect\(|[lL]ocation(?:\.(?:href\s*=|replace|assign)|\s*[=(:]|["']))).*
          - pattern-either:
              - pattern: $RES.redirect(..., $URL)
              - pattern: $RES.redirect($URL, $STATUS)
              - pattern: redirect($URL)
              - pattern: res.location($URL)
              - pattern: $RES.$SET("=~/^[Ll]ocation$/", $URL)
              - pattern: "$RES.writeHead($STATUS, {..., Location: $URL, ...})"
              - pattern: location.href = $URL
              - pattern: window.location = $URL
              - pattern: $WINDOW.location.href = $URL
              - pattern: $WINDOW.location.replace($URL)
              - pattern: $WINDOW.location.assign($URL)
          - metavariable-regex:
              metavariable: $URL
              regex: ^(?!["'`]/\w|(?:req|request)\.url\b|.*[rR]eferr?er)
          - focus-metavariable: $URL

  - id: javascript-reset-link-from-host
    message: A password reset link takes its host from the request
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-640
      fix: Build the link from a configured address.
    patterns:
      - pattern-either:
          - pattern: req.headers.host
          - pattern: req.get("=~/^[Hh]ost$/")
      - pattern-inside:
          pattern-regex: (?m)^.*(?:headers\.host|get\(.[Hh]ost.\)).*/[\w-]*reset.*$
