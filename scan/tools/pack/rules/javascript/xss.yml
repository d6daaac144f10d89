rules:
  - id: javascript-xss
    message: Request data is sent back inside HTML without escaping
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-79
      fix: Escape the value for HTML, or render it with a template that escapes.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *request
      - label: HTML
        requires: INPUT
        patterns:
          - *serves
          - pattern-either:
              - pattern: $TEXT + $VALUE
              - *template
          - metavariable-regex: &markup
              metavariable: $TEXT
              regex: (?s).*<(?:[a-zA-Z][a-zA-Z1-6]*[\s>]|/[a-z])
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *opaque
      - *checked
      - *checked-field
      - &tagged
        pattern: $TAG`...`
    pattern-sinks:
      - requires: HTML
        patterns: &respond
          - pattern-regex: (?s)\A(?=.*?(?:\.(?:send|write|end|html|response)\(|ctx\.body\s*=\s*[^\s{]|Response\()).*
          - pattern-either:
              - patterns:
                  - pattern: $RES.$SEND($BODY, ...)
                  - metavariable-regex:
                      metavariable: $RES
                      regex: (?s)^(?!.*(?:plain|json|["']te?xt["']))(?:res|resp|response|reply|c)\b
                  - metavariable-regex:
                      metavariable: $SEND
                      regex: ^(?:send|write|end|html)$
              - pattern: ctx.body = $BODY
              - pattern: new Response($BODY, ...)
              - pattern: new NextResponse($BODY, ...)
              - pattern: h.response($BODY)
          - metavariable-regex:
              metavariable: $BODY
              regex: ^(?![{\[]|(?:svg|xml|json|result|response|payload)$)
          - pattern-not-inside: |
              $RESPONSE.$SET(..., "=~/^(text.plain|(application|text).(json|xml|csv))/");
              ...
          - focus-metavariable: $BODY

  - id: javascript-xss-unescaped
    message: A value is sent in an HTML response without escaping
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-79
      fix: Escape the value for HTML, or render it with a template that escapes.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *request
      - *joined
      - label: STORED
        exact: true
        patterns:
          - pattern-regex: (?s)\A(?=.*?<(?:/[a-z]|img|input|br)).*
          - pattern-either:
              - pattern: $TEXT + $VALUE
              - *template
          - metavariable-regex: *markup
          - metavariable-regex:
              metavariable: $VALUE
              regex: ^(?!process|env|config|this|Math)[a-z]\w*(?:\[\w+\])?(?:\.\w+)*\.(?!length|id$|count|status)\w+$
          - focus-metavariable: $VALUE
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *tagged
      - pattern: $LIBRARY.encode(...)
      - pattern: xss(...)
      - pattern: esc(...)
    pattern-sinks:
      - requires: STORED
        patterns: *respond
      - requires: JOINED
        patterns: # Express sends a string as HTML.
          - patterns: *respond
          - pattern-inside: $RESPONSE.send(...)
          - pattern-not-inside: reply. ... .send(...)
      - requires: INPUT
        patterns:
          - pattern: res.send($BODY)
          - metavariable-regex:
              metavariable: $BODY
              regex: ^req\.(?:query|params|body)\.\w+$
          - focus-metavariable: $BODY

  - id: javascript-dom-xss
    message: Data from the address of the page is written to it as HTML
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-79
      fix: Set textContent, or clean the HTML with a sanitiser such as DOMPurify.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*page]
    pattern-sanitizers: [*converted, *looked-up, *opaque, *checked, *checked-field]
    pattern-sinks:
      - requires: INPUT
        patterns:
          - &writes-html
            pattern-regex: (?s)\A(?=.*?(?:(?:inner|outer)HTML\s*\+?=|insertAdjacentHTML|document\.write|\)\s*\.html\([^)]|__html|bypassSecurityTrustHtml)).*
          - pattern-either:
              - pattern-either: &write
                  - pattern: $NODE.innerHTML = $HTML
                  - pattern: $NODE.innerHTML += $HTML
                  - pattern: $NODE.outerHTML = $HTML
                  - pattern: $NODE.insertAdjacentHTML($WHERE, $HTML)
                  - pattern: document.write($HTML)
                  - pattern: $FIND(...).html($HTML)
              - pattern-either: &trust
                  - pattern: "({__html: $HTML})"
                  - pattern: $SANITIZER.bypassSecurityTrustHtml($HTML)
          - focus-metavariable: $HTML

  - id: javascript-dom-html-built
    message: A value is written to the page as HTML without escaping
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-79
      fix: Set textContent, or clean the HTML with a sanitiser such as DOMPurify.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *page
      - label: INPUT
        exact: true
        patterns:
          - pattern-regex: (?s)\A(?=.*?<(?:/[a-z]|img|input|br)).*
          - pattern-either:
              - pattern: $TEXT + $VALUE
              - *template
          - metavariable-regex: *markup
          - metavariable-regex: # Fields that people type into.
              metavariable: $VALUE
              regex: (?i)^[\w.\[\]]*(?:name|title|comment|content|message|text|body|description|bio|email|query|search|input|value|author)$
          - focus-metavariable: $VALUE
      - label: INPUT
        pattern-either:
          - pattern: $EVENT.data
          - pattern: $XHR.responseText
          - pattern: $FIND(...).value
          - pattern: $FIND(...).val()
          - pattern: location.href
          - pattern: window.location.href
    pattern-sanitizers: [*converted, *looked-up, *tagged, {pattern: esc(...)}]
    pattern-sinks:
      - requires: INPUT
        patterns:
          - *writes-html
          - pattern-either: *write
          - focus-metavariable: $HTML

  - id: javascript-html-trusted
    message: A value bypasses the HTML escaping of React or Angular
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-79
      fix: Set textContent, or clean the HTML with a sanitiser such as DOMPurify.
    mode: taint
    pattern-sources:
      - exact: true
        patterns:
          - pattern-either:
              - pattern: $OBJECT.$FIELD
              - patterns:
                  - *function
                  - focus-metavariable: $PARAMETER
              - patterns:
                  - pattern: const [$STATE, $SET] = useState(...)
                  - focus-metavariable: $STATE
    pattern-sanitizers:
      - *converted
      - *looked-up
      - pattern: process.env
      - pattern: xss(...)
    pattern-sinks:
      - patterns:
          - pattern-either: *trust
          - pattern-not-inside: <style ... />
          - metavariable-regex:
              metavariable: $HTML
              regex: (?i)^(?!.*(?:saniti|purif|safe|clean|svg|icon|JSON\.stringify))
          - focus-metavariable: $HTML

  - id: javascript-escaping-off
    message: A template engine has its escaping turned off
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-79
      fix: Leave autoescape on, and mark only trusted values as safe.
    patterns:
      - pattern-regex: '\bautoescape\s*:\s*false'
      - pattern-inside: "({autoescape: false})"
