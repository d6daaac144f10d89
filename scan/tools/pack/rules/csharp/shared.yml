# A pattern-regex that spans the whole file, \A.*?(WORDS).*, says which files a
# rule applies to, and lets the engine skip the others without parsing them.
shared:
  options: &options
    taint_assume_safe_numbers: true
    taint_assume_safe_booleans: true
    taint_assume_safe_indexes: true

  # The types of a handler's parameters that hold a client's text. Any other is
  # a number, an enumeration or a service.
  bound-type: &bound-type
    metavariable-regex:
      metavariable: $KIND
      regex: '(.*\b([sS]tring|byte|dynamic|IFormFile\w*|I?FormCollection|HttpPostedFileBase|JObject|JsonElement)\b|\w+(Dto|DTO|Model|(?<!Http)Request|Form|Input)\??$)'

  # What a client sends: ASP.NET Core MVC, minimal APIs, Razor Pages, MVC 5 and Web Forms.
  request: &request
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: Request.$PART
              - pattern: $HTTP.Request.$PART
              - pattern: (HttpRequest $IN).$PART
          - metavariable-regex:
              metavariable: $PART
              regex: (Query|QueryString|Form|Params|Headers|Cookies|Body|InputStream|Files|RouteValues|RawUrl|UserAgent|Unvalidated)$
      - pattern: Request[$FIELD]
      - pattern: $HTTP.Request[$FIELD]
      - pattern: $UPLOAD.PostedFile
      - pattern: (IFormFile $UPLOAD).FileName
      - patterns:
          - pattern-inside: 'class $CLASS : $BASE { ... }'
          - metavariable-regex: {metavariable: $BASE, regex: '[\w.]*(Controller(Base)?|PageModel|WebService)\b'}
          - pattern: public $RETURN $HANDLER(..., $KIND $INPUT, ...) { ... }
          - pattern-not: public static $RETURN $HANDLER(...) { ... }
          - pattern-not: '[NonAction] public $RETURN $HANDLER(...) { ... }'
          - *bound-type
          - focus-metavariable: $INPUT
      # The engine does not match a class that has a primary constructor.
      - patterns:
          - pattern-regex: '(?s)\bclass \w+\([^{}]*\)\s*:\s*\w*(Controller(Base)?|PageModel)\b.*?\n\}'
          - pattern: public $RETURN $HANDLER(..., $KIND $INPUT, ...) { ... }
          - pattern-not: public static $RETURN $HANDLER(...) { ... }
          - pattern-not: '[NonAction] public $RETURN $HANDLER(...) { ... }'
          - *bound-type
          - focus-metavariable: $INPUT
      - patterns:
          - pattern: $RETURN $HANDLER(..., [$BINDING] $KIND $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $BINDING, regex: 'From(Body|Form)$'}
          - metavariable-regex: {metavariable: $KIND, regex: '(?!.*\b(int|long|bool|Guid)\b)'}
          - focus-metavariable: $INPUT
      - patterns:
          - pattern-inside: $APP.$MAP($ROUTE, ...)
          - metavariable-regex: {metavariable: $MAP, regex: 'Map(Get|Post|Put|Patch|Delete|Methods)$'}
          - pattern-either:
              - pattern: (..., $KIND $INPUT, ...) => ...
              - pattern: (..., $KIND $INPUT, ...) => { ... }
          - *bound-type
          - focus-metavariable: $INPUT
      - patterns:
          - pattern-inside: 'class $CLASS : PageModel { ... }'
          - pattern: Input.$FIELD
      - patterns:
          - pattern-inside: 'class $CLASS : $BASE { ... }'
          - metavariable-regex: {metavariable: $BASE, regex: '[\w.]*(Page|UserControl)$'}
          - pattern-either:
              - pattern: $CONTROL.Text
              - pattern: $CONTROL.FileName
          - metavariable-regex: {metavariable: $CONTROL, regex: '(?i)(txt|tb|text|file|upload)\w*$|\w+(TextBox|Box|Input|Upload)\d*$'}

  # What a caller passes in. Taint ends with the method, so the rules that only
  # list take a helper's parameters for what a client might have sent.
  parameter: &parameter
    pattern-either:
      - patterns:
          - pattern: $RETURN $METHOD(..., $KIND $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $KIND, regex: '.*\b([sS]tring|dynamic)\b'}
          - focus-metavariable: $INPUT
      - patterns:
          - pattern-inside: $RETURN $METHOD(..., $KIND $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $KIND, regex: '(?!(u?int|u?long|Guid|Date\w*|TimeSpan|\w*(Connection|Command|Transaction|Context|Builder|Type|Options|Settings|Configuration|EventArgs|Table|Column))\??$)'}
          - pattern: $INPUT.$MEMBER
          - metavariable-regex: {metavariable: $MEMBER, regex: '(?!(Page\w*|Size|Limit|Offset|Skip|Take|Table\w*|ToString)$)'}

  text-parameter: &text-parameter
    patterns:
      - pattern: $RETURN $METHOD(..., $KIND $INPUT, ...) { ... }
      - metavariable-regex: {metavariable: $KIND, regex: '[sS]tring\??$'}
      - focus-metavariable: $INPUT

  # A bound property of a Razor page. The engine cannot see its attribute.
  page-property: &page-property
    patterns:
      - pattern-inside: 'class $CLASS : PageModel { ... }'
      - pattern-either:
          - pattern: $"...{$PROPERTY}..."
          - pattern: $LEFT + $PROPERTY
      - metavariable-regex: {metavariable: $PROPERTY, regex: '(?!\w*(Id|Size|Number|Count)$)[A-Z][a-z]\w*$'}
      - pattern-not: $LEFT + "..."

  joined: &joined
    pattern-either:
      - pattern: $LEFT + $RIGHT
      - pattern: $LEFT += $RIGHT
      - pattern: $"..."
      - pattern: string.Format(...)
      - pattern: String.Format(...)
      - pattern: string.Concat(...)

  # A value that is put between quotes is data, wherever it came from.
  quoted: &quoted
    pattern-either:
      - patterns:
          - pattern: $LEFT + $RIGHT
          - metavariable-regex: {metavariable: $LEFT, regex: '(?is).*(=|like|[(,])\s*N?''%?"$'}
          - metavariable-regex: {metavariable: $RIGHT, regex: '(?!nameof|DateTime|Guid)\w'}
          - pattern-not: $LEFT + "..."
      - patterns:
          - pattern: $"..."
          - pattern-regex: '(?i)(\$@?|@\$)"+[^"]*(=|like|[(,])\s*N?''%?\{(?!nameof|DateTime|Guid)[^"]*"+'

  # Sources for text that is put together from a variable: the label BUILT.
  built: &built
    - {label: INPUT, pattern-either: [*request, *parameter]}
    - {label: BUILT, requires: INPUT, <<: *joined}
    - {label: BUILT, pattern-either: [*quoted, *request, *page-property]}
    - label: BUILT
      by-side-effect: true
      patterns:
        - pattern-inside: $RETURN $METHOD(..., string $INPUT, ...) { ... }
        - pattern-either:
            - pattern: $BUILDER. ... .Append($INPUT)
            - pattern: $BUILDER.AppendFormat(..., $INPUT, ...)
        - metavariable-regex: {metavariable: $BUILDER, regex: '\w+$'}
        - focus-metavariable: $BUILDER

  propagators: &propagators
    - {pattern: $TO.Append($FROM), from: $FROM, to: $TO}
    - {pattern: $TO.AppendLine($FROM), from: $FROM, to: $TO}
    - {pattern: '$TO.AppendFormat(..., $FROM, ...)', from: $FROM, to: $TO}

  # Values that can no longer carry an attack, of any kind.
  harmless: &harmless
    pattern-either:
      - patterns:
          - pattern: $OWNER.$CONVERT(...)
          - metavariable-regex: {metavariable: $OWNER, regex: '(u?int|u?long|short|double|float|decimal|bool|U?Int\d+|Double|Decimal|Guid|DateTime\w*|Enum)$'}
          - pattern-not: $OWNER.TryParse(...)
      - patterns:
          - pattern-either:
              - pattern: $OWNER.$CLEAN(...)
              - pattern: $CLEAN(...)
          - metavariable-regex:
              metavariable: $CLEAN
              regex: (\w*(Saniti[sz]|Escape|Whitelist|Allowlist)\w*|(Clean|Safe|ToSafe|GetSafe|GetValid|Quote)\w*|To(U?Int\d+|Double|Decimal|Boolean|DateTime|HexString)|ComputeHash|HashData|Count|nameof)$
      - pattern: $VALUES.Select($VALUE => "...")
      - patterns:
          - pattern: $VALUES.Select(($VALUE, $INDEX) => $PLACEHOLDER)
          - metavariable-regex: {metavariable: $PLACEHOLDER, regex: '\$?"@'}
      - pattern: $TEXT.Length
      - pattern: $TEXT.Count
      - patterns:
          - pattern: Regex.Replace($TEXT, $CHARACTERS, ...)
          - metavariable-regex: {metavariable: $CHARACTERS, regex: '@?"(\[\^|\\+[WD])'}

  # For the rules that block: what was looked up by a client's value is not that
  # value, and a helper that cannot be seen may have cleaned it.
  doubtful: &doubtful
    pattern-either:
      - patterns:
          - pattern: $STORE.$LOOKUP(...)
          - metavariable-regex: {metavariable: $STORE, regex: '(?i)[\w.]*(repo(sitory)?|service|manager|mapper|mediator|cache|store|storage|provider|resolver|config(uration)?|helpers?|utils?)$'}
          # Of two nested sanitisers only the outer one counts, so tests are left to "checked".
          - metavariable-regex: {metavariable: $LOOKUP, regex: &not-a-test '(?!Validate|Verify|Check|Ensure|Is[A-Z]|Contains)[\w<>]+$'}
      - patterns:
          - pattern: $STORE.$LOOKUP(...)
          - metavariable-regex: {metavariable: $LOOKUP, regex: '(Find|(First|Single)(OrDefault)?|GetValueOrDefault|GetSection|Where)(Async)?$'}
          - pattern-not: $STORE.$LOOKUP()
      - patterns:
          - pattern: $MODEL.$NUMBER
          - metavariable-regex: {metavariable: $NUMBER, regex: '(\w*I[dD]|Page\w*|Size|Limit|Offset|Skip|Take|Amount|Price|Quantity|Status|Type|\w*Date)$'}
      - patterns:
          - pattern: $HELPER(...)
          - pattern-either:
              - pattern-inside: $RESULT = $HELPER(...)
              - pattern-inside: var $RESULT = $HELPER(...);
              - pattern-inside: string $RESULT = $HELPER(...);
              - pattern-inside: await $HELPER(...)
          - pattern-not-regex: '\bnew\('
          - metavariable-regex: {metavariable: $HELPER, regex: *not-a-test}

  # A value that the method has tested. Whether the test is a good one is not known.
  checked: &checked
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $ALLOWED.Contains($VALUE, ...)
          - pattern: $ALLOWED.ContainsKey($VALUE)
          - pattern: $ALLOWED.IsMatch($VALUE, ...)
          - pattern: $VALUE.All(...)
          - patterns:
              - pattern: $NUMBER.TryParse($VALUE, ...)
              - metavariable-regex: {metavariable: $NUMBER, regex: '(int|long|Int\d+|decimal|Guid|Enum)$'}
          - patterns:
              - pattern-either:
                  - pattern: $CHECK(..., $VALUE, ...)
                  - pattern: $OWNER.$CHECK(..., $VALUE, ...)
              - metavariable-regex: {metavariable: $CHECK, regex: '(Validate|Verify|Check|Ensure|Is\w*(Valid|Safe|Allowed|Trusted|Local|Numeric))\w*$'}
      - focus-metavariable: $VALUE

  # The same, when the test is not the condition's first and so may not have run.
  guarded: &guarded
    patterns:
      - pattern-either:
          - pattern-inside: |
              if ($FIRST || !$OWNER.$CHECK(..., $VALUE, ...)) $LEAVE;
              ...
          - pattern-inside: |
              if ($FIRST || !$CHECK(..., $VALUE, ...)) $LEAVE;
              ...
          - pattern-inside: if ($FIRST && $OWNER.$CHECK(..., $VALUE, ...)) $USE;
          - pattern-inside: |
              if ($FIRST || $VALUE.$CHECK("..")) $LEAVE;
              ...
      - metavariable-regex: {metavariable: $CHECK, regex: 'Contains|IsMatch|TryParse|Validate|Is\w*(Valid|Safe|Allowed|Trusted|Local|Numeric)'}
      - pattern: $VALUE

  compared: &compared
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $VALUE == $OTHER
          - pattern: $VALUE != $OTHER
      - metavariable-regex: {metavariable: $OTHER, regex: '"[^"]'}
      - focus-metavariable: $VALUE

  strict: &strict [*harmless, *doubtful, *checked, *guarded, *compared]
  lenient: &lenient [*harmless, *checked, *guarded]
