# A pattern-regex that spans the whole file, \A.*?(WORDS).*, says which files a
# rule applies to, and lets the engine skip the others without parsing them.
shared:
  options: &options
    taint_assume_safe_numbers: true
    taint_assume_safe_booleans: true
    taint_assume_safe_indexes: true

  # What a client sends: Servlets, WebFlux, Spring MVC and JAX-RS.
  request: &request
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: (HttpServletRequest $IN).$READ(...)
              - pattern: (ServletRequest $IN).$READ(...)
              - pattern: (ServerRequest $IN).$READ(...)
              - pattern: (ServerHttpRequest $IN).$READ(...)
              - pattern: (WebRequest $IN).$READ(...)
              - pattern: (UriInfo $IN).$READ(...)
              - pattern: $IN.getRequest().$READ(...)
              - pattern: getRequest().$READ(...)
          - metavariable-regex:
              metavariable: $READ
              regex: (get(Parameter(Values|Map|Names)?|Headers?|Cookies|Query(String|Params|Parameters)|InputStream|Reader|Parts?|Path(Info|Parameters)|RequestUR[IL])|queryParams?|pathVariable)$
      - pattern: $IN.getParameter("...")
      - pattern: $IN.getOriginalFilename()
      - pattern: $IN.getSubmittedFileName()
      - patterns:
          - pattern: $RETURN $HANDLER(..., @$BINDING(...) $KIND $INPUT, ...) { ... }
          - metavariable-regex:
              metavariable: $BINDING
              regex: (Request(Param|Header|Body|Part)|(Path|Matrix)Variable|CookieValue|(Query|Path|Form|FormData|Header|Cookie|Matrix)Param|Rest(Query|Path|Form|Header))$
          # Any other type is a number, a date or an enumeration.
          - metavariable-regex:
              metavariable: $KIND
              regex: .*\b(String|byte|Object|InputStream|MultipartFile)\b
          - focus-metavariable: $INPUT
      - patterns:
          - pattern: $RETURN $HANDLER(..., @$BINDING(...) $KIND $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $BINDING, regex: '(RequestBody|ModelAttribute|BeanParam)$'}
          - metavariable-regex: {metavariable: $KIND, regex: '(?!.*\b(Long|Integer|UUID)\b)'}
          - focus-metavariable: $INPUT
      - patterns:
          - pattern: '@$ROUTE(...) $RETURN $HANDLER(..., $KIND $INPUT, ...) { ... }'
          - pattern-not: $RETURN $HANDLER(..., @Value(...) $KIND $INPUT, ...) { ... }
          - pattern-not: $RETURN $HANDLER(..., @RequestAttribute(...) $KIND $INPUT, ...) { ... }
          - pattern-not: $RETURN $HANDLER(..., @SessionAttribute(...) $KIND $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $ROUTE, regex: '((Request|Get|Post|Put|Patch|Delete)Mapping|GET|POST|PUT|PATCH|DELETE)$'}
          - metavariable-regex: {metavariable: $KIND, regex: '(String(\[\])?|InputStream|MultipartFile|\w+(Form|Dto|DTO))$'}
          - focus-metavariable: $INPUT

  # What a caller passes in. Taint ends with the method, so the rules that only
  # list take a helper's parameters for what a client might have sent.
  parameter: &parameter
    pattern-either:
      - patterns:
          - pattern: $RETURN $METHOD(..., $KIND $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $KIND, regex: '(?!Class\b).*\b(String|Object|MultipartFile)\b'}
          - focus-metavariable: $INPUT
      - patterns:
          - pattern-inside: $RETURN $METHOD(..., $KIND $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $KIND, regex: '(?!(Class\b.*|\w*(Connection|Statement|Context|Session|Manager|Template|DataSource|Response|Type|Config\w*|Properties|Table|Column|Meta[dD]ata|Dialect))$)'}
          - pattern: $INPUT.$GETTER()
          - metavariable-regex: {metavariable: $GETTER, regex: '(?!get(Class|Page\w*|Size|Limit|Offset|Table\w*)$|name$|toString$)'}

  text-parameter: &text-parameter
    patterns:
      - pattern: $RETURN $METHOD(..., String $INPUT, ...) { ... }
      - focus-metavariable: $INPUT

  joined: &joined
    pattern-either:
      - pattern: $LEFT + $RIGHT
      - pattern: $LEFT += $RIGHT
      - pattern: String.format(...)
      - pattern: MessageFormat.format(...)
      - pattern: $LEFT.formatted(...)
      - pattern: $LEFT.concat(...)
      - pattern: '"...".replace(...)'

  # A value that is put between quotes is data, wherever it came from.
  quoted: &quoted
    patterns:
      - pattern: $LEFT + $RIGHT
      - metavariable-regex: {metavariable: $LEFT, regex: '(?is).*(=|like|[(,])\s*''%?"$'}
      - metavariable-regex: {metavariable: $RIGHT, regex: &variable '(?!.*\b[A-Z][A-Z_0-9]+\b)[a-z]'}
      - pattern-not: $LEFT + "..."

  # Sources for text that is put together from a variable: the label BUILT.
  built: &built
    - {label: INPUT, pattern-either: [*request, *parameter]}
    - {label: BUILT, requires: INPUT, <<: *joined}
    - {label: BUILT, <<: *quoted}
    - {label: BUILT, <<: *request}
    - label: BUILT
      by-side-effect: true
      patterns:
        - pattern-inside: $RETURN $METHOD(..., String $INPUT, ...) { ... }
        - pattern: $BUILDER. ... .append($INPUT)
        - metavariable-regex: {metavariable: $BUILDER, regex: '\w+$'}
        - focus-metavariable: $BUILDER

  propagators: &propagators
    - {pattern: $TO.append($FROM), from: $FROM, to: $TO}
    - {pattern: $TO.add($FROM), from: $FROM, to: $TO}

  # Values that can no longer carry an attack, of any kind.
  harmless: &harmless
    pattern-either:
      - patterns:
          - pattern: $CLASS.$CONVERT(...)
          - metavariable-regex: {metavariable: $CLASS, regex: '(Integer|Long|Short|Double|Float|Boolean|UUID|Local(Date|Time)+|Instant|DigestUtils|NumberUtils)$'}
      - patterns:
          - pattern: $CLASS.valueOf(...)
          - pattern-not: String.valueOf(...)
      - patterns:
          - pattern-either:
              - pattern: $OWNER.$CLEAN(...)
              - pattern: $CLEAN(...)
          - metavariable-regex:
              metavariable: $CLEAN
              regex: (?i)(\w*(sanitiz|sanitis|(?<!un)escape|encodeFor|whitelist|allowlist)\w*|(clean(?!Path)|safe|toSafe|quote|enquote)\w*|size|length|ordinal|hashCode|digest|(int|long)Value|getContextPath)$
      - pattern: $VALUES.map($VALUE -> "...")
      - patterns:
          - pattern: $TEXT.replaceAll($CHARACTERS, ...)
          - metavariable-regex: {metavariable: $CHARACTERS, regex: '"(\[\^|\\\\[WD])'}
      - patterns:
          - pattern: $TABLE.$LOOKUP(...)
          - metavariable-regex: {metavariable: $TABLE, regex: '[A-Z][A-Z_]+$'}
          - metavariable-regex: {metavariable: $LOOKUP, regex: 'get(OrDefault)?$'}

  # For the rules that block: what was looked up by a client's value is not that
  # value, and a helper that cannot be seen may have cleaned it.
  doubtful: &doubtful
    pattern-either:
      - patterns:
          - pattern: $STORE.$LOOKUP(...)
          - metavariable-regex: {metavariable: $STORE, regex: '(?i).*(repo(sitory)?|service|dao|mapper|cache|store|storage|registry|resolver|config|properties|helper|(?<!String|IO|File|Base64)utils?)$'}
          # Of two nested sanitisers only the outer one counts, so tests are left to "checked".
          - metavariable-regex: {metavariable: $LOOKUP, regex: &not-a-test '(?!validate|verify|check|ensure|is[A-Z]|contains)\w+$'}
      - patterns:
          - pattern: $STORE.$LOOKUP(...)
          - metavariable-regex: {metavariable: $LOOKUP, regex: 'find\w*$|get(\w*Id|Page\w*|Size|Limit|Offset|Count|Amount|Status|Type|\w*Date)$'}
      - patterns:
          - pattern: $STORE.get($KEY)
          - pattern-not: $STORE.get("...")
          - pattern-not: Paths.get(...)
          - focus-metavariable: $KEY
      - pattern: (ResultSet $ROWS).$COLUMN(...)
      - patterns:
          - pattern: $HELPER(...)
          - pattern-inside: $RESULT = $HELPER(...)
          - metavariable-regex: {metavariable: $HELPER, regex: *not-a-test}

  # A value that the method has tested. Whether the test is a good one is not known.
  checked: &checked
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $ALLOWED.contains($VALUE)
          - pattern: $ALLOWED.containsKey($VALUE)
          - pattern: $VALUE.matches(...)
          - pattern: $ALLOWED.matcher($VALUE).matches()
          - pattern: Pattern.matches($ALLOWED, $VALUE)
          - patterns:
              - pattern-either:
                  - pattern: $CHECK(..., $VALUE, ...)
                  - pattern: $OWNER.$CHECK(..., $VALUE, ...)
              - metavariable-regex: {metavariable: $CHECK, regex: '(validate|verify|check(?!NotNull)|ensure|is\w*(Valid|Safe|Allowed|Trusted|Local|Numeric|Alpha))\w*$'}
      - focus-metavariable: $VALUE

  # The same, when the test is not the condition's first and so may not have run.
  guarded: &guarded
    patterns:
      - pattern-either:
          - pattern-inside: |
              if ($FIRST || !$OWNER.$CHECK($VALUE)) $LEAVE;
              ...
          - pattern-inside: |
              if ($FIRST || !$CHECK($VALUE)) $LEAVE;
              ...
          - pattern-inside: |
              if ($FIRST || !$VALUE.$CHECK("...")) $LEAVE;
              ...
          - pattern-inside: if ($FIRST && $OWNER.$CHECK($VALUE)) $USE;
          - pattern-inside: |
              if ($FIRST || $VALUE.$CHECK("..")) $LEAVE;
              ...
      - metavariable-regex: {metavariable: $CHECK, regex: 'contains|matches|validate|is\w*(Valid|Safe|Allowed|Trusted|Local|Numeric|Alpha)'}
      - pattern: $VALUE

  compared: &compared
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $VALUE.$EQUALS($OTHER)
          - pattern: $OTHER.$EQUALS($VALUE)
      - metavariable-regex: {metavariable: $EQUALS, regex: 'equals(IgnoreCase)?$'}
      - metavariable-regex: {metavariable: $OTHER, regex: '"[^"]|[A-Z_]+$'}
      - focus-metavariable: $VALUE

  strict: &strict [*harmless, *doubtful, *checked, *guarded, *compared]
  lenient: &lenient [*harmless, *checked, *guarded]
