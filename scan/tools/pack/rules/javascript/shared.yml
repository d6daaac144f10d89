# Most flaws have two rules with the same sinks. The one that blocks follows
# request data and gives up at anything that may be a check. The one that lists
# gives up only at a conversion, or starts from a string built out of unknowns.
shared:
  languages: &languages [javascript, typescript]
  options: &options
    taint_assume_safe_numbers: true
    taint_assume_safe_booleans: true
    taint_assume_safe_indexes: true
    taint_assume_safe_comparisons: true

  # Binds a whole template literal, and each value in it.
  template: &template
    patterns:
      - pattern: "`...${$VALUE}...`"
      - pattern-regex: (?P<TEXT>`(?![;,)])(?:[^`$]++|\$\{(?:[^`}]++|(?1))*+\}|\$)*+`)

  function: &function
    pattern-either:
      - pattern: function $FUNCTION(..., $PARAMETER, ...) {...}
      - pattern: function (..., $PARAMETER, ...) {...}

  # A whole file that may read a request. The engine skips a file in which a
  # required regex has no match, and most of its time would go on such files.
  serves: &serves
    pattern-regex: >-
      (?sx)\A(?=.*?(?:req(?:uest)?\??\.(?:query|body|param|header|cookies|url|originalUrl|path|file|payload|rawBody|nextUrl|get|json|formData|text)|
      ctx\.(?:query|params|headers)|event\.(?:queryString|pathParam|body)|getQuery\(|readBody\(|@(?:Query|Body|Param|Headers|Args|Uploaded)|
      \}\s*=\s*req\b|\}(?::\s*\w+)?,\s*res\b|,\s*\{\s*params\b)).*

  request: &request
    label: INPUT
    patterns:
      - *serves
      - pattern-either:
          - patterns:
              - pattern: $REQ.$PART
              - metavariable-regex:
                  metavariable: $REQ
                  regex: ^(?:(?:this|ctx|context|c)\.)?_?(?:req|request)$
              - metavariable-regex:
                  metavariable: $PART
                  regex: ^(?:query|body|params?|headers?|cookies|url|originalUrl|path|files?|payload|rawBody|nextUrl|get|json|formData|text)$
          - pattern: searchParams.get(...)
          - pattern: $ADDRESS.searchParams.get(...)
          - pattern: ctx.query
          - pattern: ctx.params
          - pattern: ctx.headers
          - pattern: event.queryStringParameters
          - pattern: event.pathParameters
          - pattern: JSON.parse(event.body)
          - pattern: getQuery(event)
          - pattern: readBody(event)
          - patterns: # NestJS
              - pattern: function $HANDLER(..., @$DECORATOR(...) $ARG, ...) {...}
              - metavariable-regex:
                  metavariable: $DECORATOR
                  regex: ^(?:Query|Body|Param|Headers|Args|UploadedFile|QueryParam)$
              - pattern-not: function $HANDLER(..., @$DECORATOR($NAME, $PIPE, ...) $ARG, ...) {...}
              - focus-metavariable: $ARG
          - patterns:
              - pattern-either:
                  - pattern: query
                  - pattern: body
                  - pattern: params
              - pattern-either:
                  - pattern-inside: "function ({$KEY: $LOCAL}, res, ...) {...}"
                  - pattern-inside: "function $HANDLER({$KEY: $LOCAL}, res, ...) {...}"
                  - pattern-inside: "function $HANDLER(request, {params}) {...}"
                  - pattern-inside: "function $HANDLER(req, {params}) {...}"
                  - pattern-inside: |
                      const {$KEY: $LOCAL} = req;
                      ...
              - pattern-not-inside: $OBJECT.query(...)

  # What a link or another window chooses in a browser.
  page: &page
    label: INPUT
    pattern-either:
      - pattern: location.hash
      - pattern: location.search
      - pattern: $WINDOW.location.hash
      - pattern: $WINDOW.location.search
      - pattern: document.URL
      - pattern: document.referrer
      - pattern: window.name
      - pattern: searchParams.get(...)
      - pattern: $URL.searchParams.get(...)
      - pattern: $ROUTE.snapshot.queryParams
      - pattern: $ROUTE.snapshot.queryParamMap
      - pattern: router.query

  joined: &joined
    label: JOINED
    requires: INPUT
    patterns:
      - *serves
      - pattern-either:
          - pattern: $LEFT + $RIGHT
          - pattern: "`...${$PIECE}...`"
          - pattern: $TEXT.concat(...)
          - pattern: util.format(...)

  collections: &collections
    - pattern: $LIST.push($ITEM)
      from: $ITEM
      to: $LIST
    - patterns:
        - pattern-either:
            - pattern: $LIST.forEach(function ($ITEM, ...) {...})
            - pattern: $LIST.map(function ($ITEM, ...) {...})
      from: $LIST
      to: $ITEM

  # Results that no longer hold the text that went in.
  converted: &converted
    pattern-either:
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?s)^(?:Math\.\w+|(?:.*\.)?(?:parseInt|parseFloat|Number|Boolean|BigInt|toFixed|toISOString|getTime|digest|hash\w*|md5|sha\d+|uuid\w*|slugify|encodeURIComponent|(?!un)\w*[eE]scape\w*|\w*[sS]aniti[sz]e\w*|quote\w*))$
      - pattern: $VALUE.length
      - pattern: +$VALUE
      - pattern: $VALUE * $FACTOR
      - pattern: $VALUE - $TERM
      - pattern: new Date(...)
      - patterns: # Placeholders, or a conversion of each item.
          - pattern: $LIST.map($EACH)
          - metavariable-regex:
              metavariable: $EACH
              regex: (?s)\(\s*(?:\)|_)|.*(?:["']\?["']|`\$\$|Number|parseInt|scape)

  # A record that a value selects is not that value.
  looked-up: &looked-up
    exact: true
    pattern-either:
      - patterns:
          - pattern: $STORE.$FIND(...)
          - metavariable-regex:
              metavariable: $FIND
              regex: ^(?:find|load|get\w*By)
      - patterns:
          - pattern: $STORE.get($KEY)
          - metavariable-regex:
              metavariable: $STORE
              regex: (?i)^[\w.]*(?:map|cache|store|redis|(?<!axio)(?<!http)(?<!param)(?<!header)(?<!cookie)s)$
      - pattern: jwt.verify(...)
      - pattern: await $DB.query(...)
      - pattern: $DB.prepare(...).$RUN(...)
      - patterns:
          - pattern: await $LOAD(...)
          - metavariable-regex:
              metavariable: $LOAD
              regex: ^(?:load|find|get(?!Query))\w*$

  # Results of code that cannot be seen from here, which may be a check. The
  # engine does not look for sinks in a call that is a sanitiser, so the name of
  # every sink of a blocking rule is excepted, after the calls that keep text
  # and those of `checked`.
  opaque: &opaque
    exact: true
    patterns:
      - pattern: $CALL(...)
      # A sanitiser hides those within it, so none may hold a function.
      - pattern-not-regex: =>|\bfunction\b|\)\s*\{
      - metavariable-regex:
          metavariable: $CALL
          regex: >-
            (?sx)^(?!(?:JSON|url|qs|querystring)\.parse$|.*\)$|(?:.*\.)?(?:
            String|toString|trim\w*|to(?:Lower|Upper)Case|slice|substr(?:ing)?|split|join|concat|resolve|normalize|format|
            decodeURI\w*|unescape|atob|from|stringify|get|header|param|json|text|formData|getQuery|readBody|
            keys|values|entries|push|forEach|then|catch|
            test|includes|has|hasOwn\w*|indexOf|relative|startsWith|match|is[A-Z]\w*|(?:valid|check|assert|ensure|verify)\w*|
            query\w*|raw|literal|prepare|unsafe|\S*Raw\w*|\w*[wW]here|orderBy|db\w+|all|any|one\w*|none|many|each|
            exec\w*|spawn\w*|run\w*|eval|safeEval|Function|render\w*|compile|template|parseAndRender|
            \w+File(?:Sync)?|\w+Stream|(?:readdir|unlink|rmdir|rm|remove|open|rename|move|copy)(?:Sync)?|mv|sendfile|download|
            fetch|axios|got|needle|request|post|put|patch|delete|head|stream|goto|
            send|write|end|html|response|insertAdjacentHTML|bypassSecurityTrustHtml|RegExp)$)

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
                  regex: (?s)^(?:.*\.)?(?:test|includes|has|hasOwn\w*|indexOf|relative|is(?!Array|Empty|String)[A-Z]\w*|(?:valid|check|assert|ensure|verify)\w*)$
          - patterns:
              - pattern-either:
                  - pattern: $VALUE.$TEST(...)
                  - pattern: $TEST($VALUE).startsWith(...)
              - metavariable-regex:
                  metavariable: $TEST
                  regex: ^(?:startsWith|includes|indexOf|match|path\.\w+)$
      - focus-metavariable: $VALUE

  # The same for a field that is read from the request again after its test.
  checked-field: &checked-field
    patterns:
      - pattern: req.$PART.$FIELD
      - pattern-either:
          - pattern-inside: |
              if (<... !$TEST(req.$PART.$FIELD) ...>) ...
              ...
          - pattern-inside: if (<... $TEST(req.$PART.$FIELD) ...>) ...

  # The part of an address after its host, or of an address within this site.
  after-host: &after-host
    pattern-either:
      - pattern-regex: '`[^`\n]*?(?<![/:])[/?](?!/)\K[^`\n]*`'
      - patterns:
          - pattern: $START + $REST
          - metavariable-regex:
              metavariable: $START
              regex: (?s).*["'][^"'\s]*(?<![/:])[/?](?!/)
          - focus-metavariable: $REST
