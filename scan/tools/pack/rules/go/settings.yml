rules:
  - id: go-cookie-flags
    message: A session cookie can be read by scripts on the page
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-1004
      fix: Set HttpOnly, Secure and SameSite on the cookie.
    pattern-either:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: "http.Cookie{..., Name: $NAME, ...}"
                  - pattern-not: "http.Cookie{..., HttpOnly: $SET, ...}"
              - pattern: "http.Cookie{..., Name: $NAME, ..., HttpOnly: false, ...}"
              - pattern: $CONTEXT.SetCookie($NAME, $VALUE, $AGE, $PATH, $DOMAIN, $SECURE, false)
          - pattern-not: 'http.Cookie{..., Value: "", ...}'
          - pattern-not: "http.Cookie{..., MaxAge: -1, ...}"
          - pattern-not: $CONTEXT.SetCookie($NAME, "", ...)
          - pattern-not-inside: $REQ.AddCookie(...)
          - pattern-not-inside: |
              $COOKIE := $LITERAL
              ...
              $COOKIE.HttpOnly = true
          - metavariable-regex:
              metavariable: $NAME
              regex: (?i)^(?!.*[cx]srf).*(?:sess|token|auth|jwt|sid\b|user|remember)
      - patterns:
          - pattern-regex: 'HttpOnly:\s*false'
          - pattern-inside: sessions.Options{...}

  - id: go-cors-any-origin
    message: CORS allows every origin together with credentials
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-942
      fix: Allow credentials only for a fixed list of origins.
    pattern-either:
      - patterns:
          - pattern-regex: 'Allow(?:ed)?Origins:\s*(?:\[\]string\{)?"\*"|AllowAllOrigins:\s*true|AllowOriginFunc:.*\{\s*return true\s*\}'
          - pattern-inside: "$CONFIG{..., AllowCredentials: true, ...}"
      - patterns:
          - pattern-regex: (?s)\A(?=.*?(?:Access-Control-Allow-Credentials)).*
          - pattern: $HEADER.$SET("Access-Control-Allow-Origin", $ORIGIN)
          - metavariable-regex:
              metavariable: $ORIGIN
              regex: ^(?:"\*"|origin$|.*\("Origin"\))
          - pattern-not-inside: if <... $TEST(...) ...> {...}
          - pattern-not-inside: if $ALLOWED[$KEY] {...}
          - pattern-not-inside: if $LEFT == $RIGHT {...}

  - id: go-websocket-any-origin
    message: Any website may open this WebSocket with the cookies of its visitor
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-1385
      fix: Remove CheckOrigin, or compare the origin with a fixed list.
    patterns:
      - pattern-regex: 'CheckOrigin:.*\{\s*(?://.*\s*)*return true\s*(?://.*\s*)*\}'
      - pattern-inside: websocket.Upgrader{...}

  - id: go-debug-mode
    message: Debug mode is always on
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-489
      fix: Turn it on only from a setting that production leaves off.
    patterns:
      - pattern-either:
          - pattern: gin.SetMode(gin.DebugMode)
          - patterns:
              - pattern: $SERVER.Debug = true
              - pattern-inside: |
                  $SERVER := echo.New()
                  ...
      - pattern-not-inside: if $CONDITION {...}
      - pattern-not-inside: if $CONDITION {...} else {...}

  - id: go-password-logged
    message: A password is written to the log
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-532
      fix: Leave the password out of the message.
    patterns:
      - pattern-regex: (?s)\A(?=.*?(?:[pP]assword)).*
      - pattern: $LOG.$LEVEL(..., $PASSWORD, ...)
      - metavariable-regex:
          metavariable: $LOG
          regex: ^(?:s?log|logrus|(?:\w+\.)?logger)$
      - metavariable-regex:
          metavariable: $PASSWORD
          regex: ^(?:\w+\.)*(?:new)?[pP]assword$
