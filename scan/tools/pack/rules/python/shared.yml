# Most kinds of injection have two rules with the same sinks, so that they merge:
# one blocks, from `request` and with `checked` as a sanitiser, and one lists,
# from wider sources and without it. A check that we cannot judge thus lowers a
# finding, and does not hide it.
#
# A pattern-regex of the form \A(?=.*?WORDS).* matches a whole file and changes no
# result. It lets the engine skip the files without those words, which it cannot
# work out from a metavariable-regex, and which saves most of the time.
shared:
  search: &search
    languages: [python]
  # Programs that no client can reach.
  not-tooling: &not-tooling
    exclude: [migrations, alembic, '**/management/commands', setup.py]
  # Tests are full of made-up passwords and settings; listing them helps nobody.
  not-tests: &not-tests
    exclude: [tests, test, 'test_*.py', '*_test.py', test.py, tests.py, conftest.py]
  taint: &taint
    languages: [python]
    mode: taint
    options: &options
      taint_assume_safe_booleans: true
      taint_assume_safe_numbers: true
      taint_assume_safe_indexes: true
    pattern-propagators:
      - &collected
        patterns:
          - pattern: $INTO.$ADD(..., $ITEM)
          - metavariable-regex: {metavariable: $ADD, regex: (append|extend|insert|write)$}
        from: $ITEM
        to: $INTO
  # The same, where a function that is not known to pass its argument on is
  # taken to be the check.
  direct: &direct
    languages: [python]
    mode: taint
    options: {<<: *options, taint_assume_safe_functions: true}
    pattern-propagators:
      - *collected
      - patterns:
          - pattern-either:
              - pattern: $PASS(..., $ITEM, ...)
              - pattern: $PASS(..., $_=$ITEM, ...)
          - metavariable-regex: {metavariable: $PASS, regex: '(?s)(?!.*(SQL|Markup)\()(.*\.)?(loads|str|join|joinpath|format|replace|Path|abspath|realpath|normpath|expanduser|unquote\w*|Request|\w*b64(de|en)code|fromhex|unhexlify|decompress|bytes|BytesIO|StringIO|dedent|compile|text)$'}
        from: $ITEM
        to: $PASS
        by-side-effect: false

  # What a client sends, read from a framework's request object.
  fields: &fields
    pattern-either:
      - patterns:
          - pattern-not-inside: request.$_.$_(..., type=int, ...)
          - pattern-not-inside: request.$_.$_(..., type=float, ...)
          - pattern-either:
              - pattern: request.$FIELD
              - pattern: req.$FIELD
              - pattern: $_.request.$FIELD
              - pattern: info.context.$FIELD
          - metavariable-regex:
              metavariable: $FIELD
              regex: (args|forms?|values|json|get_json|data|get_data|files|cookies|get_cookie|headers|get_header|query_string|view_args|stream|referrer|user_agent|GET|POST|FILES|COOKIES|META|body|query_params|path_params|query|params|match_info|matchdict|json_body|rel_url|post|text|read|multipart|media|get_param|arguments)$
      # The engine loses track of a value that is sliced.
      - patterns:
          - &slice {pattern-either: [pattern: '$WHOLE[$_:]', pattern: '$WHOLE[:$_]', pattern: '$WHOLE[$_:$_]']}
          - metavariable-regex: {metavariable: $WHOLE, regex: '\(?request\.(args|form|json|headers|cookies|GET|POST|data|query)'}
      - patterns:
          - pattern: self.$GETTER(...)
          - metavariable-regex: {metavariable: $GETTER, regex: 'get_((query_|body_)?arguments?|cookie)$'}

  # The same, and the parameters that a framework fills in from the request.
  request: &request
    label: VALUE
    pattern-either:
      - *fields
      - patterns:
          - patterns:
              - pattern-either:
                  - patterns:
                      - pattern: |
                          @$ROUTE($URL, ...)
                          def $VIEW(..., $PARAM, ...): ...
                      - metavariable-regex: {metavariable: $ROUTE, regex: '(.*\.)?(route|api_route|get|post|put|patch|delete|websocket)$'}
                      - metavariable-regex: {metavariable: $URL, regex: '[rf]?["''](["'']|/(?!([^<]*<(int|float|uuid):\w+>)+[^<]*$))'}
                  - patterns:
                      - pattern: 'def $VIEW($_, info, ..., $PARAM, ...): ...'
                      - metavariable-regex: {metavariable: $VIEW, regex: resolve_|mutate}
              - metavariable-regex: {metavariable: $PARAM, regex: '(?!(self|cls|request|response|db|session|current_\w+|background_tasks|settings)$)'}
              - focus-metavariable: $PARAM
          - pattern-not-regex: &typed \w+(?=\s*:\s*((Optional|Annotated|[Ll]ist|[Ss]et)\[)*(int|conint|(Positive|NonNegative|Strict)Int|float|bool|(uuid\.)?UUID\d?|date|datetime|Decimal|Literal|\w*(Enum|Dep|Type|Kind|Status|Format|Mode|Direction|Field|Column)|Sort\w*|Current\w+)\b|\s*:[^()\n]+\([^()]*\b(pattern|regex|enum)=|\s*(:[^=,()]+)?=\s*(Depends|Security)\(|\s*:\s*Annotated\[[^()]+(Depends|Security)\()
          # A number beside a text in one route, as its first or its last converter.
          - pattern-not-regex: <(?:int|float|uuid):(\w+)>.*\n(?:\s*@.*\n)*\s*(?:async )?def \w+\([^)]*?\b\K\1\b
          - pattern-not-regex: '@.*<(?:int|float|uuid):(\w+)>.*\n(?:\s*@.*\n)*\s*(?:async )?def \w+\([^)]*?\b\K\1\b'

  # What is probably a client's, or a client's after some validation.
  probable: &probable
    pattern-either:
      - pattern: self.kwargs
      - pattern: $_.cleaned_data
      - pattern: $_.validated_data
      - pattern: form.$_.data
      - pattern: cgi.FieldStorage(...)
      - pattern: self.rfile.read(...)
      - patterns:
          - pattern-regex: '(?s)\A(?=.*?(?:HTTPRequestHandler|def do_[A-Z]+\()).*'
          - pattern-either: [pattern: self.path, pattern: self.headers]
      - patterns:
          - pattern-regex: '(?s)\A(?=.*?(?:reqparse|flask_rest)).*'
          - pattern: $_.parse_args()
      - patterns:
          - pattern-either: [pattern: 'environ[$KEY]', pattern: 'environ.get($KEY, ...)']
          - metavariable-regex: {metavariable: $KEY, regex: '.(QUERY_STRING|PATH_INFO|wsgi\.input|HTTP_(?!PROXY))'}
      - patterns:
          - pattern: kwargs
          - pattern-inside: 'def $_($_, info, ...): ...'
      - patterns:
          - patterns:
              - pattern-either:
                  - pattern: 'def $VIEW(request, ..., $PARAM, ...): ...'
                  - patterns:
                      - pattern: 'def $VIEW(self, request, ..., $PARAM, ...): ...'
                      - metavariable-regex: {metavariable: $VIEW, regex: (get|post|put|patch|delete)$}
                  - patterns:
                      - pattern-regex: '(?s)\A(?=.*?(?:\((\w+\.)*(Resource|MethodView|RequestHandler|BaseHandler)\):)).*'
                      - pattern: 'def $VIEW(self, ..., $PARAM, ...): ...'
                      - metavariable-regex: {metavariable: $VIEW, regex: (get|post|put|patch|delete)$}
                  - patterns:
                      - pattern: |
                          @$EXPOSED
                          def $VIEW(..., $PARAM, ...): ...
                      - metavariable-regex: {metavariable: $EXPOSED, regex: 'strawberry\.(field|mutation)|cherrypy\.expose'}
              - metavariable-regex: {metavariable: $PARAM, regex: '(?!(pk|id|\w+_id|user|form|obj|exc|exception|self|info|request)$)'}
              - focus-metavariable: $PARAM
          - pattern-not-regex: *typed
  likely: &likely {<<: *probable, label: VALUE}

  # An object's own text, which its maker may have had from a client.
  attribute: &attribute
    label: VALUE
    patterns:
      - pattern: self.$ATTRIBUTE
      - metavariable-regex: {metavariable: $ATTRIBUTE, regex: '(user_?|file_?|host_?)?name$|(host|email|term|search|title|target|url|domain)$'}

  # Whatever a function did not make itself. The engine follows no call, so this
  # is how a helper's flaw is found.
  outside: &outside
    label: VALUE
    pattern-either:
      - *fields
      - *probable
      - *slice
      - pattern: flask.request
      - pattern: session[...]
      - pattern: session.get(...)
      - pattern: input(...)
      - pattern: $_.fetchone()
      - pattern: $_.fetchall()
      - pattern: $_.find_one(...)
      - pattern: $_.objects
      - pattern: $_.query.$_
      - patterns:
          - patterns:
              - pattern: 'def $_(..., $PARAM, ...): ...'
              - focus-metavariable: $PARAM
          - pattern-not-regex: *typed

  # A string put together from a VALUE.
  built: &built
    label: BUILT
    requires: VALUE
    exact: true
    pattern-either: &building
      - pattern: f"..."
      - pattern: $_ % $_
      - pattern: $_ + $_
      - pattern: $_ += $_
      - pattern: $_.format(...)

  # Sanitisers are exact, or a sink among their arguments would be hidden. Even
  # so, one must never match the sink's own call, whose arguments would go
  # unread; and of two nested matches of one sanitiser only the outer counts.
  harmless: &harmless
    exact: true
    patterns:
      - pattern: $CONVERT(...)
      - metavariable-regex:
          metavariable: $CONVERT
          regex: '(?s)(int|float|bool|len|round|abs|type|Decimal|UUID|ObjectId|ip_address|([A-Z][A-Z_]+|\{[^{}]*\})\.get|.*\.(UUID|ip_address|IPv[46]Address|hexdigest|hex|strftime|strptime|isoformat|count))$'

  # A record that was found by a client's value is not that value.
  stored: &stored
    exact: true
    patterns:
      - pattern: $LOOKUP(...)
      - metavariable-regex:
          metavariable: $LOOKUP
          regex: '(?s)(.*\.(objects|query)\.(?!raw|extra)\w+|(.*\.)?(db|session)\.get|(.*\.)?(\w+_or_404|first|all|one|one_or_none|fetch(one|all)|get_object|get_\w+_by_\w+|authenticate))$'

  # Nor is what a program, a file or another server answered.
  answered: &answered
    exact: true
    patterns:
      - pattern: $ASK(...)
      - metavariable-regex:
          metavariable: $ASK
          regex: '(?s)((.*\.)?(execute|find|find_one|open|popen|urlopen|xpath)|(requests|httpx|subprocess)\.\w+)$'

  # A value that went through something named like a cleaner.
  cleaned: &cleaned
    exact: true
    patterns:
      - pattern: $CLEANER(...)
      - metavariable-regex:
          metavariable: $CLEANER
          regex: '(?is)(.*\.)?(?!\w*(unquote|unescape))(\w*(saniti[sz]|url_?escape|clean|secure|quote|slugify)\w*|(get)?_?safe_(?!load)\w+|sub)$'

  # A value that was given to something named like a validator.
  validated: &validated
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $CHECK(..., $CHECKED, ...)
          - pattern: $CHECK(..., url=$CHECKED, ...)
          # The path that skips the call must be clean too.
          - pattern: $CHECKED and $CHECK(...)
          - pattern: not $CHECKED or not $CHECK(...)
      - metavariable-regex:
          metavariable: $CHECK
          regex: '(?i)([\w.]*\.)?_?(\w*(valid|allow|is_safe|safe_for|verify)\w*|(check|ensure|assert|is)_(?!output|call)\w+)$'
      - focus-metavariable: $CHECKED

  # A field of a parsed body that is most likely a number or an enumeration's value.
  numeric: &numeric
    exact: true
    patterns:
      - pattern: $_.$FIELD
      - metavariable-regex: {metavariable: $FIELD, regex: '(\w+_)?(id|limit|offset|page|size|count|amount|price|quantity|port|value)$'}

  # The one check that can be judged: a value that must be among fixed ones.
  allowed: &allowed
    by-side-effect: true
    patterns:
      - pattern: 'if $CHECKED not in $FIXED: ...'
      - metavariable-regex: {metavariable: $FIXED, regex: '[(\[{]\s*["'']|(?i:\w*(allow|valid|sortable))'}
      - focus-metavariable: $CHECKED

  # A value that a condition has examined.
  checked: &checked
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $CHECKED in $_
          - pattern: $CHECKED not in $_
          - pattern: |
              if $CHECKED == "...": ...
              else: ...
          - pattern: $_.match(..., $CHECKED)
          - pattern: $_.fullmatch(..., $CHECKED)
          - pattern: not $CHECKED or not re.$_(...)
          - pattern: $CHECKED and re.$_(...)
          - patterns:
              - pattern: $CHECKED.$TEST()
              - metavariable-regex: {metavariable: $TEST, regex: is(digit|alnum|alpha|numeric|decimal|identifier)$}
      - focus-metavariable: $CHECKED
