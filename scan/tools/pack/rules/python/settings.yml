rules:
  - id: python-debug-mode
    <<: *search
    message: Debug mode is on, which shows source and settings and may offer a console
    severity: MEDIUM
    metadata:
      cwe: CWE-489
      fix: Read the setting from the environment, with off as the default.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $START(..., debug=$ON, ...)
              - pattern: $START(..., DEBUG=$ON, ...)
              - pattern: $START(..., use_debugger=$ON, ...)
              - pattern: $START(..., evalex=$ON, ...)
          - metavariable-regex: {metavariable: $START, regex: '(.*\.)?(run|run_simple|FastAPI|Starlette|\w*Application|config\.update)$'}
          - metavariable-regex: {metavariable: $START, regex: '(?!asyncio)'}
          - metavariable-regex: {metavariable: $ON, regex: True$}
          - focus-metavariable: $ON
      - pattern: app.debug = True
      - patterns:
          - pattern: 'debug: bool = True'
          - pattern-inside: 'class $_(BaseSettings): ...'
      - pattern: $_.config["DEBUG"] = True
      - patterns:
          - pattern: DEBUG = True
          - pattern-not-inside: 'if $_: ...'
          - pattern-not-inside: &development
              patterns:
                - pattern: 'class $CLASS(...): ...'
                - metavariable-regex: {metavariable: $CLASS, regex: '(?i).*(dev|test|local)'}
      - patterns:
          - pattern: DEBUG = $DEFAULT
          - metavariable-regex: {metavariable: $DEFAULT, regex: '(?i)[\w.]*env[\w.]*\(["'']\w+["''],\s*(default=)?["'']?(true|1)\b'}

  - id: python-any-host
    <<: *search
    message: Any Host header is accepted, so links that the site makes can be poisoned
    severity: LOW
    metadata:
      cwe: CWE-16
      fix: List the site's own host names.
    pattern-either:
      - pattern: ALLOWED_HOSTS = [..., "*", ...]
      - pattern: $_(..., allowed_hosts=["*"], ...)

  - id: python-cors-any-origin
    <<: *search
    message: Pages of any origin may read this site's responses
    severity: MEDIUM
    metadata:
      cwe: CWE-942
      fix: List the origins that need access, above all when credentials are allowed.
    pattern-either:
      - pattern: CORS_ORIGIN_ALLOW_ALL = True
      - pattern: CORS_ALLOW_ALL_ORIGINS = True
      - patterns:
          - pattern-either:
              - pattern: $_(..., allow_origins=$ANY, ...)
              - pattern: $_(..., allow_origin_regex=$ANY, ...)
              - pattern: $_(..., origins=$ANY, ...)
              - pattern: $_(..., cors_allowed_origins=$ANY, ...)
              - pattern: '{..., "origins": $ANY, ...}'
          - metavariable-regex: {metavariable: $ANY, regex: '\[?\s*r?["'']\.?\*["'']'}
          - focus-metavariable: $ANY
      - pattern: flask_cors.CORS($_)
      - pattern: flask_cors.CORS($_, supports_credentials=True)
      - patterns:
          - pattern-either:
              - pattern: $_["Access-Control-Allow-Origin"] = $ANY
              - pattern: $_("Access-Control-Allow-Origin", $ANY)
              - pattern: '{..., "Access-Control-Allow-Origin": $ANY, ...}'
          - metavariable-regex: {metavariable: $ANY, regex: '["'']\*["'']|.*request\.(headers|META)|origin( or .*)?$'}
          - pattern-not-inside: 'if <... $ANY in $_ ...>: ...'
          - focus-metavariable: $ANY

  - id: python-csrf-off
    <<: *search
    message: The check against cross-site request forgery is turned off
    severity: MEDIUM
    metadata:
      cwe: CWE-352
      fix: Keep the check wherever a cookie identifies the user, and send the token with each form.
    pattern-either:
      - patterns:
          - pattern-regex: '(?m)^[ \t]*\K@(csrf_exempt|csrf\.exempt|method_decorator\(csrf_exempt)\b(?!(\s*@.*)*\s*@.*(?i:cors|authorize|_auth\b|key|token|signature))(?!(\s*@.*)*\s*(async )?(def|class) \w*(?i:hook|callback|ping|health))'
      - patterns:
          - pattern-either:
              - pattern: WTF_CSRF_ENABLED = False
              - pattern: WTF_CSRF_CHECK_DEFAULT = False
              - pattern: $_["WTF_CSRF_ENABLED"] = False
              - pattern: $_(..., xsrf_cookies=False, ...)
          - pattern-not-inside: *development
      - patterns:
          - pattern: $LIST = $ITEMS
          - metavariable-regex: {metavariable: $LIST, regex: 'MIDDLEWARE(_CLASSES)?$'}
          - metavariable-regex: {metavariable: $ITEMS, regex: '(?s)(?=.*SessionMiddleware)(?!(.*\n)?[^#\n]*(?i:csrf))'}

  - id: python-cookie-not-secure
    <<: *search
    message: A cookie that matters may be sent over plain HTTP
    severity: MEDIUM
    metadata:
      cwe: CWE-614
      fix: Set secure=True, and httponly=True unless a script must read it.
    pattern-either:
      - pattern: $_.set_cookie(..., secure=False, ...)
      - patterns:
          - pattern-either:
              - pattern: $_.set_cookie($NAME, ...)
              - pattern: $_.set_cookie(..., key=$NAME, ...)
          - metavariable-regex: {metavariable: $NAME, regex: &session-cookie '(?i)(?!.*[cx]srf).*(sess|token|auth|jwt|sid\b|user|login|remember|admin|role)'}
          - pattern-not: $_(..., secure=$_, ...)
          - pattern-not: $_(..., **$_)
          - pattern-not: $_($_, "", ...)
      - patterns:
          - pattern-either:
              - pattern: $SETTING = False
              - pattern: $_(..., $SETTING=False, ...)
          - metavariable-regex: {metavariable: $SETTING, regex: '(.*\[.)?(SESSION|REMEMBER|JWT|CSRF)_COOKIE_SECURE\b'}
          - pattern-not-inside: *development
          - pattern-not-inside: 'if $_: ...'
          - focus-metavariable: $SETTING

  - id: python-cookie-readable
    <<: *search
    message: A session cookie can be read by scripts
    severity: MEDIUM
    metadata:
      cwe: CWE-1004
      fix: Set httponly=True.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $_.set_cookie($NAME, ...)
              - pattern: $_.set_cookie(..., key=$NAME, ...)
          - metavariable-regex: {metavariable: $NAME, regex: *session-cookie}
          - pattern-either:
              - pattern: $_(..., httponly=False, ...)
              # Without Secure, the rule above reports it.
              - patterns:
                  - pattern: $_(..., secure=$_, ...)
                  - pattern-not: $_(..., secure=False, ...)
                  - pattern-not: $_(..., httponly=$_, ...)
                  - pattern-not: $_(..., **$_)
      - patterns:
          - pattern: $STORAGE(..., httponly=False, ...)
          - metavariable-regex: {metavariable: $STORAGE, regex: .*(Storage|Middleware)$}
      - patterns:
          - pattern-either:
              - pattern: $SETTING = False
              - pattern: $_(..., $SETTING=False, ...)
          - metavariable-regex: {metavariable: $SETTING, regex: '(.*\[.)?(SESSION|REMEMBER)_COOKIE_HTTPONLY\b'}
          - focus-metavariable: $SETTING

  - id: python-tls-unverified
    <<: *search
    message: The other side's certificate or host key is not verified
    severity: MEDIUM
    metadata:
      cwe: CWE-295
      fix: Leave verification on. For a private authority, give the path of its certificate.
    pattern-either:
      - patterns:
          - pattern: $CALL(..., verify=False, ...)
          - metavariable-regex: {metavariable: $CALL, regex: '(?s)(.*\.)?(get|post|put|patch|delete|head|request|stream|send|\w*Client|client|resource)$'}
      - pattern: $_.verify = False
      - pattern: $_(..., verify_ssl=False, ...)
      - pattern: $_(..., verify_certs=False, ...)
      - pattern: $_(..., validate_cert=False, ...)
      - pattern: aiohttp.TCPConnector(..., ssl=False, ...)
      - pattern: ssl._create_unverified_context
      - pattern: $_.verify_mode = ssl.CERT_NONE
      - pattern: $_(..., cert_reqs=ssl.CERT_NONE, ...)
      - pattern: $_(..., cert_reqs="CERT_NONE", ...)
      - pattern: $_.set_missing_host_key_policy(<... paramiko.AutoAddPolicy ...>)

  - id: python-jwt-unverified
    <<: *search
    message: A JSON Web Token is accepted without checking its signature
    severity: MEDIUM
    metadata:
      cwe: CWE-347
      fix: Decode with the key and a fixed list of algorithms that does not hold "none".
    pattern-either:
      - pattern: $_.decode($_, ..., verify=False, ...)
      - pattern: '$_.decode(..., options={..., "verify_signature": False, ...}, ...)'
      - patterns:
          - pattern-inside: |
              $OPTIONS = {..., "verify_signature": False, ...}
              ...
          - pattern: $_.decode(..., options=$OPTIONS, ...)
      - pattern: $_.decode(..., algorithms=[..., "=~/^none$/i", ...], ...)
      - pattern: $_.encode(..., algorithm="=~/^none$/i", ...)
      - pattern: $_.get_unverified_claims(...)

  - id: python-jwt-never-expires
    <<: *search
    message: A JSON Web Token is accepted after its expiry
    severity: MEDIUM
    metadata:
      cwe: CWE-613
      fix: Leave verify_exp on, and issue a new token when one has expired.
    patterns:
      - pattern: '$_.decode(..., options={..., "verify_exp": False, ...}, ...)'
      - pattern-not: '$_.decode(..., options={..., "verify_signature": False, ...}, ...)'
