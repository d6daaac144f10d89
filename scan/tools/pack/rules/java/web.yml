parts:
  # After a fixed host or a fixed path, a value cannot choose the destination.
  fixed-start: &fixed-start
    patterns:
      - pattern-either:
          - pattern: $START + $REST
          - pattern: String.format($START, ...)
      - metavariable-regex:
          metavariable: $START
          regex: '(?s)"(redirect:)?(https?://[^/"%]+[/?]|/?\w[\w.-]*[/?])|[\w.()]+\s*\+\s*"(/\w|\?)|"%s/\w|(?i:[\w.]*(base|api|service)_?ur[il])$'
  escaped: &escaped
    patterns:
      - pattern: $CLASS.$ENCODE(...)
      - metavariable-regex: {metavariable: $CLASS, regex: '(.*\.)?(Encode|URLEncoder|UriUtils)$'}
  destination: &destination
    patterns:
      - pattern-regex: '(?s)\A.*?(\bURL\b|toURL|HttpRequest\.|Request\.Builder|(Web|Rest)Client|[rR]estTemplate|For(Object|Entity|Location)|Jsoup|URLToFile|Http(Get|Post)|new Socket).*'
      - pattern-either:
          - pattern: $ADDRESS.openConnection(...)
          - pattern: $ADDRESS.openStream()
          - pattern: HttpRequest.newBuilder($ADDRESS)
          - pattern: HttpRequest.newBuilder(). ... .uri($ADDRESS)
          - pattern: new Request.Builder(). ... .url($ADDRESS)
          - pattern: (WebClient $CLIENT).$VERB().uri($ADDRESS, ...)
          - pattern: (RestClient $CLIENT).$VERB().uri($ADDRESS, ...)
          - pattern: WebClient.create($ADDRESS)
          - pattern: Jsoup.connect($ADDRESS)
          - pattern: ImageIO.read((URL $ADDRESS))
          - pattern: FileUtils.copyURLToFile($ADDRESS, ...)
          - pattern: new HttpGet($ADDRESS)
          - pattern: new HttpPost($ADDRESS)
          - pattern: new Socket($ADDRESS, $PORT)
          - pattern: (RestTemplate $CLIENT).exchange($ADDRESS, $VERB, ...)
          - patterns:
              - pattern: $CLIENT.$SEND($ADDRESS, ...)
              - metavariable-regex: {metavariable: $SEND, regex: '(get|post|patch)For(Object|Entity|Location)$'}
      - focus-metavariable: $ADDRESS
  written: &written
    pattern-either:
      - pattern: $RESPONSE.getWriter().$WRITE($BODY, ...)
      - pattern: (HttpServletResponse $RESPONSE).getOutputStream().println($BODY)
      - pattern: (HttpServletResponse $RESPONSE).getOutputStream().print($BODY)
      - pattern: (JspWriter $OUT).$WRITE($BODY)
      - patterns:
          - pattern-inside: |
              $OUT = $RESPONSE.getWriter();
              ...
          - pattern: $OUT.$WRITE(..., $BODY, ...)

rules:
  - id: java-xss
    message: Request data is written into a page unescaped
    severity: HIGH
    languages: [java]
    metadata: &xss-advice
      cwe: CWE-79
      fix: Render the value through a template that escapes it, or pass it through HtmlUtils.htmlEscape or Encode.forHtml.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers:
      - *harmless
      - *doubtful
      - *checked
      - *escaped
      - pattern: $XPATH.evaluate(...)
      - &json
        pattern-either:
          - pattern: $JSON.toJson(...)
          - pattern: $JSON.toJSONString(...)
          - pattern: $JSON.writeValueAsString(...)
    pattern-sinks:
      - patterns:
          - pattern-regex: '(?s)\A.*?(getWriter|getOutputStream|JspWriter).*'
          - *written
          - pattern-not-inside:
              patterns:
                - pattern: |
                    $ANY.setContentType($MEDIA);
                    ...
                - metavariable-regex: {metavariable: $MEDIA, regex: '(?i)(?!.*(html|xml))'}
          - focus-metavariable: $BODY

  - id: java-xss-markup
    message: HTML is put together from unescaped outside data and sent on
    severity: MEDIUM
    languages: [java]
    metadata: *xss-advice
    mode: taint
    options: *options
    pattern-sources:
      - {label: INPUT, pattern-either: [*request, pattern: (ResultSet $ROWS).getString(...)]}
      - label: MARKUP
        requires: INPUT
        patterns:
          - pattern-either:
              - pattern: $MARKUP + $REST
              - pattern: String.format($MARKUP, ...)
              - pattern: $MARKUP.formatted(...)
          - metavariable-regex: {metavariable: $MARKUP, regex: &tag '(?is).*"[^"]*<(html|body|div|span|p|a|b|i|h\d|li|t[dr]|br|img|pre|script|input|strong|option|textarea)\b'}
      - label: MARKUP
        by-side-effect: true
        patterns:
          - pattern-inside: $RETURN $METHOD(..., @RequestParam(...) String $INPUT, ...) { ... }
          - pattern: $BUILDER. ... .append($INPUT)
          - pattern-regex: '.*"[^"\n]*<\w+\b.*'
          - metavariable-regex: {metavariable: $BUILDER, regex: '\w+$'}
          - focus-metavariable: $BUILDER
    pattern-propagators: *propagators
    pattern-sanitizers: [*harmless, *checked, *escaped, *json]
    pattern-sinks:
      - requires: MARKUP
        patterns:
          - pattern-regex: '(?s)\A.*?("[^"\n]*<[a-zA-Z]).*'
          - pattern-either:
              - *written
              - pattern: return $BODY;
          - focus-metavariable: $BODY

  # Listed only: fetching a user's address is often the feature, guarded somewhere else.
  - id: java-ssrf
    message: Request data chooses the address that the server fetches
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-918
      fix: Allow only hosts from a fixed list, or resolve the host and refuse private and link-local addresses, after each redirect too.
    mode: taint
    options: *options
    pattern-sources:
      - *request
      - patterns:
          - pattern-inside: '@$LAYER class $SERVICE { ... }'
          - metavariable-regex: {metavariable: $LAYER, regex: 'Service$'}
          - pattern: public $RETURN $METHOD(..., String $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $INPUT, regex: '(?i)\w*url$'}
          - focus-metavariable: $INPUT
    pattern-sanitizers: [*harmless, *checked, *fixed-start, *escaped, pattern: $BUILDER.queryParam(...)]
    pattern-sinks: [*destination]

  - id: java-open-redirect
    message: Request data chooses where the browser is redirected
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-601
      fix: Redirect only to addresses from a fixed list, or to a path that starts with one slash and has no backslash.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - *doubtful
      - *checked
      - *guarded
      - *fixed-start
      - *escaped
      - pattern: $IN.getRequestURI()
      - pattern: $IN.getRequestURL()
      - pattern: $IN.getQueryString()
    pattern-sinks:
      - patterns:
          - pattern-regex: '(?s)\A.*?(sendRedirect|RedirectView|"redirect:"|temporaryRedirect|"Location"|\.LOCATION|setLocation|\.location\(|seeOther).*'
          - pattern-either:
              - pattern: $RESPONSE.sendRedirect($TARGET)
              - pattern: new RedirectView($TARGET, ...)
              - pattern: '"redirect:" + $TARGET'
              - pattern: $RESPONSE.$SET("Location", $TARGET)
              - pattern: $RESPONSE.$SET(HttpHeaders.LOCATION, $TARGET)
              - pattern: $HEADERS.setLocation(URI.create($TARGET))
              - pattern: ResponseEntity.status(...).location($TARGET)
              - pattern: Response.seeOther($TARGET)
              - pattern: Response.temporaryRedirect($TARGET)
          - focus-metavariable: $TARGET

  - id: java-cors-credentials
    message: Any site may read responses with the user's cookies
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-942
      fix: Name the origins that may send credentials.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $CORS.addAllowedOriginPattern("*")
              - pattern: $CORS.addAllowedOrigin("*")
              - pattern: $CORS.setAllowedOriginPatterns($LIST.$OF("*"))
              - pattern: $CORS.setAllowedOrigins($LIST.$OF("*"))
          - pattern-inside: $RETURNS $NAME(...) { ... $CORS.setAllowCredentials(true); ... }
      - patterns:
          - pattern-either:
              - pattern: $CORS.allowedOriginPatterns($ORIGIN)
              - pattern: $CORS.allowedOrigins($ORIGIN)
          - pattern-either:
              - pattern-inside: $ANY.allowCredentials(true)
              - pattern: $ANY.allowCredentials(true). ... .$ALLOW(...)
          - metavariable-regex: {metavariable: $ORIGIN, regex: '"\*"'}
          - focus-metavariable: $ORIGIN
      - pattern: '@CrossOrigin(origins = "*", allowCredentials = "true")'
      - pattern: '@CrossOrigin(originPatterns = "*", allowCredentials = "true")'
      - patterns:
          - pattern-either:
              - pattern: $RESPONSE.$SET("Access-Control-Allow-Origin", $IN.getHeader(...))
              - patterns:
                  - pattern-inside: |
                      $ORIGIN = $IN.getHeader(...);
                      ...
                  - pattern: $RESPONSE.$SET("Access-Control-Allow-Origin", $ORIGIN)
          - pattern-not-inside: if (<... $ALLOWED.$TEST($ANY) ...>) { ... }
          - pattern-not-inside: if (<... $TEST($ANY) ...>) { ... }
          - pattern-not-inside: |
              if (<... $TEST($ORIGIN) ...>) { ... }
              ...
          - pattern-inside: $RETURNS $NAME(...) { ... $RESPONSE.$PUT("Access-Control-Allow-Credentials", "true"); ... }

  - id: java-csrf-disabled
    message: Spring Security's CSRF protection is off for an application with sessions
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-352
      fix: Leave it on. An API that takes only bearer tokens may turn it off, with SessionCreationPolicy.STATELESS.
    patterns:
      - pattern-either:
          - pattern: $HTTP.$CSRF().disable()
          - pattern: $HTTP.$CSRF($CONFIGURER::disable)
          - pattern: $HTTP.$CSRF($CONFIGURER -> $CONFIGURER.disable())
      - metavariable-regex: {metavariable: $CSRF, regex: 'csrf$'}
      - pattern-not-inside:
          patterns:
            - pattern: $RETURNS $NAME(...) { $...BODY }
            - metavariable-regex: {metavariable: $...BODY, regex: '(?s).*(STATELESS|oauth2ResourceServer|NoOpServerSecurityContextRepository)'}
      - focus-metavariable: $CSRF

  - id: java-cookie-readable
    message: A session or token cookie can be read by scripts
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-1004
      fix: Call setHttpOnly(true) on the cookie.
    pattern-either:
      - pattern: (Cookie $COOKIE).setHttpOnly(false)
      - pattern: $CONFIG.setUseHttpOnly(false)
      - patterns:
          - pattern: $COOKIE = new Cookie($TITLE, $VALUE)
          - metavariable-regex: {metavariable: $TITLE, regex: '(?i)(?!.*[cx]srf).*(session|token|auth|jwt|remember|user|login)'}
          - metavariable-regex: {metavariable: $VALUE, regex: '(?!""|null)'}
          - pattern-inside: $RETURNS $NAME(...) { ... $RESPONSE.addCookie($COOKIE); ... }
          - pattern-not-inside: $RETURNS $NAME(...) { ... $COOKIE.setHttpOnly(...); ... }

  - id: java-cookie-insecure
    message: A cookie is allowed to travel without TLS
    severity: LOW
    languages: [java]
    metadata:
      cwe: CWE-614
      fix: Mark the cookie as secure.
    patterns:
      - pattern-either:
          - pattern: (Cookie $COOKIE).$SECURE(false)
          - pattern: ResponseCookie.from(...). ... .$SECURE(false)
      - metavariable-regex: {metavariable: $SECURE, regex: '(setS|s)ecure$'}
      - focus-metavariable: $SECURE

  - id: java-debug-mode
    message: Spring Security's debug mode logs whole requests, with their credentials
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-489
      fix: Turn it off, or take the setting from a development profile.
    pattern-either:
      - pattern: '@EnableWebSecurity(debug = true)'
      - pattern: (WebSecurity $WEB).debug(true)

  - id: java-stack-trace-sent
    message: A stack trace is sent to the client
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-209
      fix: Log the exception and answer with a fixed message.
    mode: taint
    pattern-sources:
      - pattern: $ERROR.getStackTrace(...)
      - pattern: $RESPONSE.getWriter()
        label: WRITER
      - by-side-effect: true
        patterns:
          - pattern: $ERROR.printStackTrace(new PrintWriter($TEXT, ...))
          - focus-metavariable: $TEXT
    pattern-sinks:
      - requires: WRITER
        pattern: $ERROR.printStackTrace($OUT)
      - pattern: ResponseEntity. ... .body(...)
      - pattern: new ResponseEntity<>(...)
      - pattern: $RESPONSE.sendError(...)
      - pattern: $RESPONSE.getWriter().$WRITE(...)
