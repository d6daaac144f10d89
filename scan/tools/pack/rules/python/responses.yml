responses:
  markup: &markup
    label: MARKUP
    pattern-either:
      - pattern: &html-text '"=~/(?is).*<.?(html|body|h[1-6]|p|div|span|a|b|i|em|strong|br|li|ul|td|tr|table|pre|code|script|img|form|input|title|textarea|option|mark|small|section|article)[\s>]/"'
      - patterns:
          - pattern: $TEXT.format(...)
          - metavariable-pattern: {metavariable: $TEXT, pattern: *html-text}
  escaped: &escaped
    exact: true
    patterns:
      - pattern: $ESCAPE(...)
      - metavariable-regex:
          metavariable: $ESCAPE
          regex: '(?s)(.*\.)?((?!unescape)\w*(escape|saniti[sz]e)\w*|clean|url_for|get_absolute_url|reverse|quote\w*|urlencode|dumps|highlight)$|Markup\(.*\)\.format$'
  rendered: &rendered
    exact: true
    patterns:
      - pattern: $RENDER(...)
      - pattern-not: format_html(f"...", ...)
      - metavariable-regex:
          metavariable: $RENDER
          regex: '(?s)(.*\.)?(format_html\w*|render\w*|\w*[tT]emplate\w*|jsonify|(Json|JSON|File|Redirect)Response|redirect|send_\w+)$'
  trusted: &trusted
    patterns:
      - pattern-either:
          - pattern: mark_safe($HTML)
          - pattern: SafeString($HTML)
          - patterns:
              - pattern: format_html($HTML, ...)
              - metavariable-regex: {metavariable: $HTML, regex: 'f["'']'}
          - pattern: Markup($HTML)
          - pattern: $_.Markup($HTML)
          - pattern: $_.mark_safe($HTML)
      - pattern-not-inside: Markup(...).striptags()
      - pattern-not-inside: Markup(...).unescape()
      - focus-metavariable: $HTML
  # A response that is HTML unless it says otherwise.
  page: &page
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:HttpResponse\w*\((?!\)|status)|HTMLResponse|make_response|\bResponse\(|self\.(wfile|write\(|finish\())).*'
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: $RESPOND($HTML, ...)
                  - pattern: $RESPOND(..., content=$HTML, ...)
              - metavariable-regex: {metavariable: $RESPOND, regex: '(\w+\.)*(HttpResponse(BadRequest|NotFound|Forbidden|ServerError)?|HTMLResponse|make_response)$|self\.(wfile\.write|write|finish)$'}
          - pattern: flask.Response($HTML, ...)
          - pattern: $_(..., text=$HTML, content_type="text/html")
          - pattern: $_(..., body=$HTML, content_type="text/html")
          - pattern: $_($HTML, ..., media_type="text/html")
          - pattern: $_(..., content=$HTML, media_type="text/html")
      - pattern-not: $_(..., content_type="=~/^(?!text.html)/", ...)
      - pattern-not: $_(..., mimetype="=~/^(?!text.html)/", ...)
      - metavariable-regex: {metavariable: $HTML, regex: '(?!\{|\(\w+,)'}
      - focus-metavariable: $HTML
  returned: &returned
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:route\(|errorhandler|HTMLResponse|\b(Flask|Blueprint)\()).*'
      - pattern-either:
          - pattern-inside: |
              @$_.route(...)
              def $_(...): ...
          - pattern-inside: |
              @route(...)
              def $_(...): ...
          - pattern-inside: |
              @$_.errorhandler(...)
              def $_(...): ...
          - pattern-inside: |
              @$_.$_(..., response_class=HTMLResponse, ...)
              def $_(...): ...
          - patterns:
              - pattern-inside: |
                  $APP = flask.$_(...)
                  ...
              - pattern-inside: |
                  @$APP.$_(...)
                  def $_(...): ...
      - pattern: return $HTML
      - pattern-not-inside:
          patterns:
            - pattern: |
                $HTML = $RESPOND(...)
                ...
            - metavariable-regex: {metavariable: $RESPOND, regex: '(?i).*response$'}
      - metavariable-regex: {metavariable: $HTML, regex: '(?s)(?![{\[]|(?!str\(|request\.)[\w.]+\((?!.*\.format\())(?!.*(text/plain|application/json))'}
      - focus-metavariable: $HTML
  address: &address
    label: VALUE
    pattern-either: [pattern: request.url, pattern: request.full_path]
  sent: &sent
    patterns:
      - pattern-either:
          - patterns:
              - pattern: $RESPOND(...)
              - metavariable-regex: {metavariable: $RESPOND, regex: '(\w+\.)*(jsonify|\w*Response\w*|\w+_response|HTTPException|abort|render|render_template\w*)$|self\.write$'}
          - patterns:
              - pattern: return $_
              - pattern-inside: |
                  @$_.$VERB(...)
                  def $_(...): ...
              - metavariable-regex: {metavariable: $VERB, regex: (route|get|post|put|patch|delete|errorhandler|exception_handler)$}
rules:
  - id: python-xss
    <<: *direct
    message: Request data is put into HTML without escaping
    severity: HIGH
    metadata: &xss
      cwe: CWE-79
      fix: Render a template that escapes its variables, or pass each value through html.escape.
    pattern-sources: [*request, *built, *markup]
    pattern-sanitizers: [*numeric, *validated, *checked]
    pattern-sinks:
      - {<<: *trusted, requires: VALUE}
      - &marked-page {requires: BUILT and MARKUP, patterns: [&has-tag {pattern-regex: '(?s)\A(?=.*?(?:</[a-z]|<(br|img|input|p|h[1-6])\b)).*'}, *page]}
      - &marked-return {requires: BUILT and MARKUP, patterns: [*has-tag, *returned]}

  - id: python-request-echoed
    <<: *taint
    message: Request data is sent back unescaped in a response that is HTML by default
    severity: MEDIUM
    metadata: *xss
    pattern-sources: [*request, *likely, *address, *built]
    pattern-sanitizers: [*harmless, *stored, *answered, *escaped, *rendered, {exact: true, pattern: '{...}'}]
    pattern-sinks:
      - {<<: *page, requires: BUILT}
      - {<<: *returned, requires: BUILT}
      - requires: VALUE
        patterns:
          - pattern-either: [*page, *returned]
          - pattern-regex: request\.(GET|POST|args|form|values|query_params)\b[^\n]*?[\])]

  - id: python-request-returned
    <<: *direct
    message: Request data is the body of a response that is HTML by default
    severity: MEDIUM
    metadata: *xss
    pattern-sources:
      - label: VALUE
        patterns:
          - pattern-either:
              - pattern: request.$PART.get(...)
              - pattern: request.$PART[...]
          - metavariable-regex: {metavariable: $PART, regex: (args|form|values|cookies|headers|GET|POST|COOKIES)$}
      - {label: VALUE, pattern: self.get_argument(...)}
      - *built
    pattern-sanitizers: [*validated, *checked, {exact: true, pattern-either: [pattern: '{...}', pattern: '[...]']}]
    pattern-sinks:
      - requires: VALUE and not BUILT
        patterns:
          - pattern-either: [*page, *returned]
          - metavariable-regex: {metavariable: $HTML, regex: '\w+$'}

  - id: python-html-built-from-strings
    <<: *taint
    message: HTML is built from a variable that is not escaped
    severity: MEDIUM
    metadata: *xss
    pattern-sources:
      - *outside
      - *built
      - *markup
      - {label: VALUE, pattern-either: [pattern: $_.execute(...), pattern: $_.find(...)]}
    pattern-sanitizers: [*harmless, *escaped, *rendered]
    pattern-sinks:
      - {<<: *trusted, requires: VALUE}
      - *marked-page
      - *marked-return
      - requires: BUILT and MARKUP
        patterns:
          - *has-tag
          - pattern: return $HTML
          - metavariable-regex: {metavariable: $HTML, regex: '\(?\s*f?["'']+\s*<'}
          - focus-metavariable: $HTML

  - id: python-autoescape-off
    <<: *search
    message: Templates are rendered without escaping
    severity: MEDIUM
    metadata:
      cwe: CWE-79
      fix: Turn autoescape on for HTML templates.
    paths: *not-tests
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $_(..., autoescape=$OFF, ...)
              - pattern: '{..., "autoescape": $OFF, ...}'
              - pattern: $_.autoescape = $OFF
          - metavariable-regex: {metavariable: $OFF, regex: (False|None)$}
          - focus-metavariable: $OFF
      - patterns:
          - pattern: jinja2.Environment(..., loader=$_, ...)
          - pattern-not: $_(..., autoescape=$_, ...)
          - pattern-not: $_(..., **$_)

  - id: python-error-details-returned
    <<: *search
    message: A stack trace or the text of an unexpected error is sent to the client
    severity: LOW
    metadata:
      cwe: CWE-209
      fix: Log the error, and answer with a fixed message.
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:traceback|errorhandler|exception_handler|\bexcept .{0,80}? as )).*'
      - pattern-either:
          - pattern: traceback.format_exc(...)
          - pattern: traceback.format_exception(...)
          - patterns:
              - pattern-inside: |
                  try: ...
                  except $KIND as $ERROR: ...
              - metavariable-regex: {metavariable: $KIND, regex: '(Base)?Exception$|(sqlite3|psycopg2?|pymysql|mysql\.connector)\.|.*(SQLAlchemy|Database|Operational)Error'}
              - pattern-either:
                  - pattern: str($ERROR)
                  - pattern: $ERROR.message
                  - pattern: $ERROR.args
                  - pattern: repr($ERROR)
                  - pattern: f"...{$ERROR}..."
                  - pattern: $_.format(..., $ERROR, ...)
                  - pattern: $_ % $ERROR
          - patterns:
              - pattern-inside: |
                  @$_.$HANDLES($KIND)
                  def $_(..., $ERROR): ...
              - metavariable-regex: {metavariable: $HANDLES, regex: (errorhandler|exception_handler)$}
              - metavariable-regex: {metavariable: $KIND, regex: (500|Exception)$}
              - pattern-either: [pattern: str($ERROR), pattern: repr($ERROR)]
      - pattern-inside: *sent

  - id: python-secret-returned
    <<: *search
    message: A password, a key or the environment is sent to the client
    severity: MEDIUM
    metadata:
      cwe: CWE-200
      fix: Send only the fields that the client needs.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: dict(os.environ)
              - pattern: str(os.environ)
              - pattern: os.environ.copy()
              - pattern: os.environ.items()
              - pattern: dict($_.config)
              - pattern: settings.SECRET_KEY
              - pattern: $_.secret_key
              - pattern: $_.config["SECRET_KEY"]
          - pattern-inside: *sent
          - pattern-not-inside: jwt.$_(...)
      - patterns:
          - pattern: '{..., $KEY: $RECORD.$FIELD, ...}'
          - metavariable-regex: {metavariable: $FIELD, regex: (password|password_hash|hashed_password|ssn|cvv)$}
          - metavariable-regex: {metavariable: $RECORD, regex: '(?!settings|config|args|form)'}
          - pattern-either:
              - pattern-inside: *sent
              - patterns:
                  - pattern-inside: 'def $SERIALISE(...): ...'
                  - metavariable-regex: {metavariable: $SERIALISE, regex: '.*(json|to_dict|as_dict|seriali[sz]e)'}
          - focus-metavariable: $FIELD

  - id: python-secret-logged
    <<: *search
    message: A password or a token is written to a log
    severity: MEDIUM
    metadata:
      cwe: CWE-532
      fix: Log who did what, and leave the secret out.
    patterns:
      # Outside a web application, print is how a program answers its user.
      - pattern-regex: '(?s)\A(?=.*?(?:\brequest\b|(?i:log(ger|ging)?)\.\w+\()).*'
      - pattern: $LOG(...)
      - pattern-not: $LOG("=~/.*token %r/i", ...)
      - metavariable-regex: {metavariable: $LOG, regex: '(?i)print$|[\w.]*log(ger|ging)?\.(debug|info|warn|warning|error|exception|critical)$'}
      - pattern-either:
          - pattern: $LOG(..., $SECRET, ...)
          - pattern: $LOG(f"...{$SECRET}...", ...)
          - pattern: '$LOG(..., extra={..., $_: $SECRET, ...})'
          - pattern: $LOG($_ % $SECRET)
          - pattern: $LOG($_ % (..., $SECRET, ...))
          - pattern: $LOG($_ + $SECRET)
          - pattern: $LOG($_.format(..., $SECRET, ...))
      - metavariable-regex:
          metavariable: $SECRET
          regex: '(?i)([\w.]+(\.|\[["'']|\.get\(["'']))?((?!has|is_|hashed)(\w*_)?(password|passwd|secret|secret_key|api_key|cvv|ssn|card_number)|((access|refresh|reset|auth|session|jwt|api)_)?token|authorization)(["''][\])])?$'

  - id: python-csv-injection
    <<: *search
    message: Stored text is exported as CSV, where a spreadsheet may run it as a formula
    severity: LOW
    metadata:
      cwe: CWE-1236
      fix: Put a quote before any cell that starts with =, +, - or @.
    patterns:
      - pattern-inside: |
          $WRITER = csv.writer(...)
          ...
      - pattern: $WRITER.writerow([..., $_.$TEXT, ...])
      - metavariable-regex: {metavariable: $TEXT, regex: '\w*(name|title|notes?|description|comment|subject|memo)$'}

  - id: python-header-injection
    <<: *taint
    message: Request data is written into a raw response header
    severity: MEDIUM
    metadata:
      cwe: CWE-113
      fix: Refuse values that hold a line break, or percent-encode them.
    pattern-sources: [*request, *likely]
    pattern-sanitizers: [*harmless, *cleaned]
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern: self.send_header($_, $VALUE)
          - focus-metavariable: $VALUE
