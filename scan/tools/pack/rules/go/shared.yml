# Most flaws have two rules with the same sinks. The one that blocks follows
# request data and gives up at anything that may be a check. The one that lists
# gives up only at a conversion, or starts from a string built out of unknowns.
shared:
  options: &options
    taint_assume_safe_numbers: true
    taint_assume_safe_booleans: true
    taint_assume_safe_indexes: true
    taint_assume_safe_comparisons: true

  # A whole file that may read a request. The engine skips a file in which a
  # required regex has no match, and most of its time would go on such files.
  serves: &serves
    pattern-regex: (?s)\A(?=.*?(?:http\.Request\b|\.Request[.(]|gin\.Context|echo\.Context|fiber\.Ctx|httprouter\.)).*

  request: &request
    label: INPUT
    patterns:
      - *serves
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: "($REQ : *http.Request).$PART"
                  - pattern: $CONTEXT.Request.$PART
                  - pattern: $CONTEXT.Request().$PART
              - metavariable-regex:
                  metavariable: $PART
                  regex: ^(?:URL|Form|PostForm|FormValue|PostFormValue|FormFile|MultipartForm|PathValue|Header|Body|Cookie|Referer|UserAgent|RequestURI)$
          - patterns:
              - pattern-either:
                  - pattern: "($CONTEXT : *gin.Context).$READ(...)"
                  - pattern: "($CONTEXT : echo.Context).$READ(...)"
                  - pattern: "($CONTEXT : *echo.Context).$READ(...)"
                  - pattern: "($CONTEXT : *fiber.Ctx).$READ(...)"
                  - pattern: "($CONTEXT : fiber.Ctx).$READ(...)"
              - metavariable-regex:
                  metavariable: $READ
                  regex: ^(?:(?:Default|Get)?(?:Query|PostForm)(?:Params?|Array|Map)?|Params?|FormValue|FormFile|GetHeader|Cookies?|GetRawData|Body)$
          - pattern: mux.Vars(...)
          - pattern: chi.URLParam(...)
          - pattern: "($PARAMS : httprouter.Params).ByName(...)"

  decoded: &decoded
    label: INPUT
    by-side-effect: true
    patterns:
      - *serves
      - pattern-either:
          - pattern: json.NewDecoder($REQ.Body).Decode(&$TARGET)
          - patterns:
              - pattern-inside: |
                  $DECODER := json.NewDecoder(($REQ : *http.Request).Body)
                  ...
              - pattern: $DECODER.Decode(&$TARGET)
          - patterns:
              - pattern: $CONTEXT.$BIND(&$TARGET)
              - metavariable-regex:
                  metavariable: $BIND
                  regex: ^(?:(?:Should)?Bind(?:JSON|Query|Uri|XML)?|BodyParser|QueryParser)$
      - pattern-not: json.NewDecoder(resp.Body).Decode(...)
      - pattern-not: json.NewDecoder(res.Body).Decode(...)
      - pattern-not: json.NewDecoder(response.Body).Decode(...)
      - focus-metavariable: $TARGET

  string-parameter: &string-parameter
    - pattern-either:
        - pattern: func $FUNCTION(..., $PARAMETER string, ...) {...}
        - pattern: func ($RECEIVER $TYPE) $FUNCTION(..., $PARAMETER string, ...) {...}
    - focus-metavariable: $PARAMETER

  carriers: &carriers
    - pattern: $BUILDER.WriteString($TEXT)
      from: $TEXT
      to: $BUILDER
    - pattern: json.Unmarshal($TEXT, &$TARGET)
      from: $TEXT
      to: $TARGET

  # Results that no longer hold the text that went in.
  converted: &converted
    pattern-either:
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: ^(?:len|u?int\d*|(?:strconv|uuid|time|hex|md5|sha\d+|net|netip)\.\w+|[\w.]*(?:(?<![uU]n)[eE]scape|[sS]aniti[sz]e|[qQ]uote|EncodeToString)\w*)$
      - patterns: # A format that prints only numbers.
          - pattern: fmt.Sprintf($FORMAT, ...)
          - metavariable-regex:
              metavariable: $FORMAT
              regex: (?s)^["`](?!.*%[-+#\[\]\d.]*[svq]).*["`]$
      - pattern: $ERROR.Error()

  # A record that a value selects is not that value.
  looked-up: &looked-up
    exact: true
    patterns:
      - pattern: $STORE.$FIND(...)
      - metavariable-regex:
          metavariable: $STORE
          regex: (?i)^(?:[\w.]*(?:store|storage|repo|repository|service|svc|cache|queries|models?)|\w+\.\w+s)$
      - metavariable-regex:
          metavariable: $FIND
          regex: ^(?:Get|Find|Load|\w+By[A-Z])

  # Results of code that cannot be seen from here, which may be a check. The
  # engine does not look for sinks in a call that is a sanitiser, so the name of
  # every sink of a blocking rule is excepted, after the calls that keep text
  # and those of `checked`.
  opaque: &opaque
    exact: true
    patterns:
      - pattern: $CALL(...)
      # A sanitiser hides those within it, so none may hold a function.
      - pattern-not-regex: \bfunc\(
      - metavariable-regex:
          metavariable: $CALL
          regex: >-
            (?sx)^(?!(?:fmt|filepath|path|io|ioutil|os|exec|http|json|base64|template|mux|chi)\.|strings\.(?!Replace|Map)|(?:.*\.)?(?:
            string|\[\]byte|append|String|Get|Query\w*|\w*Form\w*|Params?|PathValue|Cookies?|Referer|UserAgent|Request|ByName|
            DefaultQuery|Get(?:Query|Header|RawData)|Body|Decode|\w*Bind\w*|\w+Parser|WriteString|
            Match\w*|Contains|[iI]s[A-Z]\w*|(?i:valid|check|verify|ensure)\w*|
            (?:Must)?Exec\w*|Prepare\w*|Select\w*|GetContext|Raw|Where|Or|Order|Group|Having|Joins|
            Parse|File\w*|SendFile|Attachment|Download|Save\w*File|Post|Head|Write|HTML|Data|Run\w*)$)

  # A value that has been tested, whatever the test was.
  checked: &checked
    by-side-effect: true
    patterns:
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: $TEST(..., $VALUE, ...)
                  - pattern: $TEST(..., $VALUE.$FIELD, ...)
              - metavariable-regex:
                  metavariable: $TEST
                  regex: ^(?:.*\.)?(?:Match\w*|Contains|HasPrefix|Rel|Atoi|ParseInt|ParseIP|[iI]s[A-Z]\w*|(?i:valid|check|verify|ensure)\w*)$
          - pattern: "!$ALLOWED[$VALUE]"
          - pattern: _, $OK := $ALLOWED[$VALUE]
          - pattern: url.Parse($VALUE)
      - focus-metavariable: $VALUE

  # The part of an address after its host, or of an address within this site.
  after-host: &after-host
    patterns:
      - pattern-either:
          - pattern: $START + $REST
          - pattern: fmt.Sprintf($START, $FIRST, ..., $REST, ...)
          - patterns:
              - pattern: fmt.Sprintf($START, $REST, ...)
              - metavariable-regex:
                  metavariable: $START
                  regex: ^"(?:\w+://[^/%]+)?/
      - metavariable-regex:
          metavariable: $START
          regex: (?s).*"[^"\s]*(?<![/:])[/?](?!/)
      - focus-metavariable: $REST
