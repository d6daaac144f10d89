rules:
  - id: javascript-cookie-flags
    message: A session cookie can be read by scripts on the page
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-1004
      fix: Set httpOnly, secure and sameSite on the cookie.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $RES.cookie($NAME, $VALUE)
              - patterns:
                  - pattern: $RES.cookie($NAME, $VALUE, {...})
                  - pattern-not: "$RES.cookie($NAME, $VALUE, {httpOnly: $SET})"
                  - pattern-not: $RES.cookie($NAME, $VALUE, {...$DEFAULTS})
          - pattern-not: $RES.cookie($NAME, "", ...)
          - metavariable-regex:
              metavariable: $NAME
              regex: (?i)^(?!.*[cx]srf).*(?:sess|token|auth|jwt|sid\b|user|remember)
      - patterns:
          - pattern-regex: '\bhttpOnly\s*:\s*false\b'
          - pattern-inside: "({httpOnly: false})"
          - pattern-either:
              - pattern-inside: "({cookie: {httpOnly: false}})"
              - pattern-inside: cookieSession(...)
              - pattern-inside: $SET("=~/(?i)^(?!.*[cx]srf).*(sess|token|auth|jwt|sid|user)/", ...)

  - id: javascript-cookie-insecure
    message: A session cookie is also sent over plain HTTP
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-614
      fix: Set secure on the cookie.
    patterns:
      - pattern-regex: '\bsecure\s*:\s*false\b'
      - pattern-either:
          - pattern-inside: "({cookie: {secure: false}})"
          - pattern-inside: "$RES.cookie(..., {secure: false})"

  - id: javascript-cors-any-origin
    message: CORS allows every origin together with credentials
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-942
      fix: Allow credentials only for a fixed list of origins.
    pattern-either:
      - patterns:
          - pattern-regex: (?s)\A(?=.*?credentials:\s*true).*
          - pattern: "({origin: $ANY, credentials: true})"
          - metavariable-regex:
              metavariable: $ANY
              regex: ^(?:true|["']\*["']|.*=>\s*\w+\(null, true\))$
          - focus-metavariable: $ANY
      - patterns:
          - pattern: $RES.$SET("Access-Control-Allow-Origin", $ORIGIN)
          - metavariable-regex:
              metavariable: $ORIGIN
              regex: ^(?:["']\*["']|origin\b|req\.(?:headers\.origin|\w+\(.[oO]rigin))
          - pattern-regex: (?s)\A(?=.*?Access-Control-Allow-Credentials).*
          - pattern-not-inside:
              patterns:
                - pattern: if ($CHECK) {...}
                - metavariable-regex:
                    metavariable: $CHECK
                    regex: (?is).*(?:includes|\.has|indexOf|test|match|allow|valid|trust|==)

  - id: javascript-csrf-off
    message: Protection from cross-site request forgery is turned off
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-352
      fix: Leave the check on, and exempt only routes that use no cookies.
    pattern-either:
      - pattern: "({..., csrfPrevention: false, ...})"
      - pattern: "lusca({..., csrf: false, ...})"
      - pattern: "({csrf: {checkOrigin: false}})"
      - pattern: '({ignoreMethods: [..., "POST", ...]})'

  - id: javascript-debug-output
    message: A stack trace or the environment is sent to the client
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-209
      fix: Log the details, and answer with a fixed message.
    patterns:
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: $ERROR.stack
                  - pattern: process.env
              - pattern-not-inside: process.env.$NAME
              - pattern-not-inside: process.env[$NAME]
              - pattern-either:
                  - pattern-inside: res. ... .json(...)
                  - pattern-inside: res. ... .send(...)
                  - pattern-inside: res. ... .render(...)
                  - pattern-inside: res.end(...)
                  - pattern-inside: NextResponse.json(...)
          - pattern: $APP.use(errorhandler(...))
      - pattern-not-inside:
          patterns:
            - pattern-either:
                - pattern: if ($MODE) {...}
                - pattern: "$MODE ? $YES : $NO"
                - pattern: $MODE && $YES
            - metavariable-regex:
                metavariable: $MODE
                regex: (?is).*(?:env|dev|debug|prod)

  - id: javascript-password-logged
    message: A password is written to the log
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-532
      fix: Leave the password out of the message.
    patterns:
      - pattern-regex: (?s)\A(?=.*?[pP]assword).*
      - pattern-either:
          - pattern: $LOG.$LEVEL(..., $PASSWORD, ...)
          - pattern: $LOG.$LEVEL(..., `...${$PASSWORD}...`, ...)
          - pattern: $LOG.$LEVEL(..., $TEXT + $PASSWORD, ...)
      - metavariable-regex:
          metavariable: $LOG
          regex: ^(?:console|log|(?:this\.)?logger)$
      - metavariable-regex:
          metavariable: $PASSWORD
          regex: ^(?:\w+\.)*(?:new)?[pP]assword$
