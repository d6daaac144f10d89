parts:
  # After a fixed host or a fixed path, a value cannot choose the destination.
  fixed-start: &fixed-start
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $START + $REST
              - pattern: string.Format($START, ...)
          - metavariable-regex:
              metavariable: $START
              regex: '(?s)\$?"(https?://[^/"{]+[/?]|~?/?\w[\w.-]*[/?])|[\w.()]+\s*\+\s*"(/\w|\?)|(?i:[\w.]*(base|api|service)_?ur[il])$'
      - patterns:
          - pattern: $"..."
          - pattern-regex: '\$"(https?://[^/"{]+[/?]|~?/?\w[\w.-]*[/?]|\{(?i:[\w.]*(base|api|service)\w*)\}/).*"'
  escaped: &escaped
    patterns:
      - pattern: $ENCODER.$ENCODE(...)
      - metavariable-regex: {metavariable: $ENCODE, regex: '(Html|HtmlAttribute|Url|JavaScript(String)?)?Encode$|Serialize(Object)?$'}

rules:
  - id: csharp-xss
    message: Request data is written into a page unescaped
    severity: HIGH
    languages: [csharp]
    metadata: &xss-advice
      cwe: CWE-79
      fix: Render the value with Razor's @, or pass it through HtmlEncoder.Default.Encode.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: [*harmless, *doubtful, *checked, *escaped]
    pattern-sinks:
      - &html
        patterns:
          - pattern-regex: '(?s)\A.*?(text/html|Text\.Html|Response\.Write\(|HtmlString|Html\.Raw|InnerHtml).*'
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: Content($BODY, $MEDIA, ...)
                      - pattern: $RESULTS.Content($BODY, $MEDIA, ...)
                      - pattern: Results.Text($BODY, $MEDIA, ...)
                      - pattern: new ContentResult(...) { ..., Content = $BODY, ..., ContentType = $MEDIA, ... }
                      - pattern: new ContentResult(...) { ..., ContentType = $MEDIA, ..., Content = $BODY, ... }
                      - patterns:
                          - pattern-inside: |
                              $RESPONSE.ContentType = $MEDIA;
                              ...
                          - pattern: $RESPONSE.WriteAsync($BODY, ...)
                  - metavariable-regex: {metavariable: $MEDIA, regex: '(?i).*html'}
              - patterns:
                  - pattern-either:
                      - pattern: Response.Write($BODY)
                      - pattern: $HTTP.Response.Write($BODY)
                  - pattern-not-inside: |
                      $RESPONSE.ContentType = "=~/(?!.*html)/";
                      ...
              - pattern: new HtmlString($BODY)
              - pattern: new MvcHtmlString($BODY)
              - pattern: MvcHtmlString.Create($BODY)
              - pattern: Html.Raw($BODY)
              - pattern: $CONTROL.InnerHtml = $BODY
          - focus-metavariable: $BODY

  - id: csharp-xss-markup
    message: HTML is put together from unescaped outside data and sent on
    severity: MEDIUM
    languages: [csharp]
    metadata: *xss-advice
    mode: taint
    options: *options
    pattern-sources:
      - {label: MARKUP, <<: *request}
      - {label: INPUT, <<: *text-parameter}
      - label: MARKUP
        requires: INPUT
        patterns:
          - *joined
          - pattern-regex: '(?i)(string\.Format\()?[$@]*"[^"\n]*<[a-z]+\b.*'
    pattern-propagators: *propagators
    pattern-sanitizers: [*harmless, *checked, *escaped]
    pattern-sinks:
      - {requires: MARKUP, <<: *html}

  # Web Forms does not escape these, though its request validation stops many attacks.
  - id: csharp-xss-label
    message: Request data is shown unescaped in a label or a literal
    severity: MEDIUM
    languages: [csharp]
    metadata: *xss-advice
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers:
      - *harmless
      - *checked
      - patterns:
          - pattern: $CALL($ARGUMENT, ...)
          - metavariable-regex: {metavariable: $CALL, regex: '(?s)(?!.*\b(Format|Concat|Join|Replace|Substring|Append\w*|\w+Decode|Get)$)'}
    pattern-sinks:
      - patterns:
          - pattern-regex: '(?s)\A.*?(\.Text\s*\+?=).*'
          - pattern-either:
              - pattern: $LABEL.Text = $BODY
              - pattern: $LABEL.Text += $BODY
          - metavariable-regex: {metavariable: $LABEL, regex: '(?i)(lbl|lit|ltl|label)|\w*(label|literal)\d*$'}
          - focus-metavariable: $BODY

  # Listed only: fetching a user's address is often the feature, guarded somewhere else.
  - id: csharp-ssrf
    message: Request data chooses the address that the server fetches
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-918
      fix: Allow only hosts from a fixed list, or resolve the host and refuse private and link-local addresses, after each redirect too.
    mode: taint
    options: *options
    pattern-sources:
      - *request
      - patterns:
          - pattern-inside: class $SERVICE { ... }
          - metavariable-regex: {metavariable: $SERVICE, regex: '\w+Service$'}
          - pattern: public $RETURN $METHOD(..., string $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $INPUT, regex: '(?i)\w*url$'}
          - focus-metavariable: $INPUT
    pattern-sanitizers: [*harmless, *checked, *fixed-start, *escaped]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CLIENT.$SEND($ADDRESS, ...)
                  - metavariable-regex: {metavariable: $SEND, regex: '((Get(String|Stream|ByteArray|FromJson)?|(Post|Put)(AsJson)?)Async|(Download|Upload)(String|Data|File)(Task)?(Async)?)\b'}
                  - metavariable-regex: {metavariable: $CLIENT, regex: '(?i)_?(http|wc|client)$|.*((http|web)_?client|CreateClient\b)'}
              - pattern: WebRequest.Create($ADDRESS)
              - pattern: WebRequest.CreateHttp($ADDRESS)
              - pattern: HttpWebRequest.Create($ADDRESS)
              - pattern: new HttpRequestMessage($VERB, $ADDRESS)
              - pattern: new RestClient($ADDRESS)
          - focus-metavariable: $ADDRESS

  - id: csharp-open-redirect
    message: Request data chooses where the browser is redirected
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-601
      fix: Use LocalRedirect, or test the address with Url.IsLocalUrl first.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - *checked
      - *guarded
      - *fixed-start
      - *escaped
      - patterns:
          - pattern: Url.$ROUTE(...)
          - pattern-not: Url.IsLocalUrl(...)
      - pattern: $IN.RawUrl
      - *doubtful
      # IdentityServer answers only for addresses of its own.
      - patterns:
          - pattern-inside: |
              var $CONTEXT = await $IDENTITY.GetAuthorizationContextAsync(...);
              ...
          - pattern: Redirect(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: Redirect($TARGET)
              - pattern: RedirectPermanent($TARGET)
              - pattern: $RESPONSE.Redirect($TARGET, ...)
              - pattern: new RedirectResult($TARGET, ...)
          - focus-metavariable: $TARGET

  - id: csharp-cors-credentials
    message: Any site may read responses with the user's cookies
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-942
      fix: Name the origins that may send credentials, with WithOrigins.
    patterns:
      - pattern-either:
          - pattern: $POLICY.$ALLOW($ORIGIN => true)
          - pattern: $POLICY.$ALLOW()
      - metavariable-regex: {metavariable: $ALLOW, regex: '(SetIsOriginAllowed|AllowAnyOrigin)$'}
      - pattern-either:
          - pattern-inside: $ANY.AllowCredentials()
          - pattern: $ANY.AllowCredentials(). ... .$ALLOW(...)
      - focus-metavariable: $ALLOW

  - id: csharp-csrf-disabled
    message: The anti-forgery check is turned off
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-352
      fix: Leave the check on wherever a cookie identifies the user.
    pattern-either:
      - patterns:
          - pattern-regex: '(?m)^[ \t]*\[(?:[\w ,]*, *)?\KIgnoreAntiforgeryToken\b'
          # The project template's error page changes nothing.
          - pattern-not-regex: 'IgnoreAntiforgeryToken\]\s*public class ErrorModel'
      - pattern: new IgnoreAntiforgeryTokenAttribute()
      - patterns:
          - pattern: $ROUTE.$DISABLE()
          - metavariable-regex: {metavariable: $DISABLE, regex: 'DisableAntiforgery$'}
          - focus-metavariable: $DISABLE

  - id: csharp-request-validation-off
    message: ASP.NET's check for markup in requests is turned off
    severity: LOW
    languages: [csharp]
    metadata:
      cwe: CWE-79
      fix: Allow markup only on the property that needs it, with AllowHtml, and sanitise it before it is shown.
    pattern-regex: '(?m)^[ \t]*\[(?:[\w ,]*, *)?\KValidateInput\(false\)'

  - id: csharp-cookie-readable
    message: A cookie is left readable by scripts
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-1004
      fix: Set HttpOnly to true.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $COOKIE.HttpOnly = false
              - pattern: HttpOnly = false
          # A script must read the anti-forgery token.
          - pattern-not-inside: $COOKIES.Append("=~/(?i).*[cx]srf/", ...)
          - pattern-not-inside: $SERVICES.AddAntiforgery(...)
      - patterns:
          - pattern: $RESPONSE.Cookies.Append($TITLE, $VALUE)
          - metavariable-regex: {metavariable: $TITLE, regex: '(?i)(?!.*[cx]srf).*(session|token|auth|jwt|remember|user|login)'}

  - id: csharp-cookie-insecure
    message: A cookie is allowed to travel without TLS
    severity: LOW
    languages: [csharp]
    metadata:
      cwe: CWE-614
      fix: Set Secure to true, or SecurePolicy to Always.
    pattern-either:
      - patterns:
          - pattern-inside: new $COOKIE(...) { ... }
          - metavariable-regex: {metavariable: $COOKIE, regex: '(CookieOptions|HttpCookie)$'}
          - pattern: Secure = false
      - pattern: (CookieOptions $COOKIE).Secure = false
      - pattern: (HttpCookie $COOKIE).Secure = false
      - pattern: $COOKIE.SecurePolicy = CookieSecurePolicy.None

  - id: csharp-debug-mode
    message: The developer's error page is on in every environment
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-489
      fix: Call it only when the environment's IsDevelopment is true.
    patterns:
      - pattern: $APP.UseDeveloperExceptionPage(...)
      - pattern-not-inside: if ($CONDITION) { ... }
      - pattern-not-inside: if ($CONDITION) { ... } else { ... }

  - id: csharp-stack-trace-sent
    message: A stack trace is sent to the client
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-209
      fix: Log the exception and answer with a fixed message.
    patterns:
      - pattern-regex: '(?s)\A.*?(StackTrace|catch).*'
      - pattern-either:
          - pattern: $ERROR.StackTrace
          - patterns:
              - pattern-inside: try { ... } catch ($KIND $ERROR) { ... }
              - pattern: $ERROR.ToString()
      - pattern-inside: $SEND(...)
      - metavariable-regex: {metavariable: $SEND, regex: '(Results\.)?(Ok|BadRequest|StatusCode|Content|Json|Problem)$|[\w.]*Response\.Write'}
