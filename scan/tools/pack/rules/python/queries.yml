queries:
  # The statement's place in a call that is certainly a database's.
  database: &database
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:\.exec|\.raw\(|\.fetch|\btext\(|literal_column|RawSQL|\.extra\(|read_sql)).*'
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: $DB.$RUN($SQL, ...)
                  - pattern: $DB.$RUN(..., query=$SQL, ...)
              - metavariable-regex: {metavariable: $RUN, regex: (execute|executemany|executescript|execute_sql|execute_query|exec_driver_sql|raw|fetch|fetchrow|fetchval|fetch_all|fetch_one|fetch_val)$}
              - metavariable-regex: {metavariable: $DB, regex: '(?is)(.*[._])?(c|cur|curs|cursor|con|conn|cnx|connection|connect|db|database|session|engine|pool|objects|tx)\d?(\(.*\))?$'}
              # The call of text() is the place to report.
              - &not-text
                pattern-not-inside: |
                  $SQL = text(...)
                  ...
          - pattern: sqlalchemy.text($SQL, ...)
          - pattern: sqlalchemy.sql.text($SQL, ...)
          - pattern: sqlalchemy.sql.expression.text($SQL, ...)
          - pattern: sqlmodel.text($SQL, ...)
          - pattern: db.text($SQL, ...)
          - pattern: literal_column($SQL, ...)
          - pattern: RawSQL($SQL, ...)
          - pattern: $_.extra(..., where=$SQL, ...)
          - pattern: $_.extra(..., select=$SQL, ...)
          - pattern: $_.read_sql($SQL, ...)
          - pattern: $_.read_sql_query($SQL, ...)
      - focus-metavariable: $SQL
  # The same in a call that is only named like one: it counts if the text is SQL.
  wrapper: &wrapper
    requires: BUILT and SQL
    patterns:
      - pattern-regex: &has-sql '(?s)\A(?=.*?(?:(?i:["'']\s*(select|insert|update|delete\sfrom)\s))).*'
      - pattern: $RUN(..., $SQL, ...)
      - *not-text
      - metavariable-regex: {metavariable: $RUN, regex: '(?is)(.*\.)?(\w*(exec|query|sql|(?<!pre)fetch)\w*|raw|text)$'}
      - metavariable-regex: {metavariable: $SQL, regex: '(?![(\[{]\s*[\w}\])]+\s*[,\])])'}
      - focus-metavariable: $SQL
  keywords: &keywords
    label: SQL
    pattern-either:
      - pattern: &sql-text '"=~/(?is)\s*(select\s(.*\sfrom\s|\s*\Z)|insert\s+(or\s+\w+\s+)?into\s|update\s+\S+\s+set\s|delete\s+from\s)/"'
      - patterns:
          - pattern: $TEXT.format(...)
          - metavariable-pattern: {metavariable: $TEXT, pattern: *sql-text}
  bound: &bound
    exact: true
    patterns:
      - pattern: $BUILDER(...)
      - metavariable-regex:
          metavariable: $BUILDER
          regex: '(?s)(.*\.)?(select|delete|where|filter|filter_by|options|values|order_by|limit|offset|i?like|bindparams|params|Identifier|Literal|mogrify|quote_name|quote_ident|escape_string)$|(\w+\.)?(insert|update)$|(.*\.)?SQL\(.*\)\.format$'
  marks: &marks
    pattern-either:
      - patterns:
          - pattern: $_.join($MARKS)
          - metavariable-regex: {metavariable: $MARKS, regex: '[\[(]?\s*["''](\?|%s)["'']'}
  mongo: &mongo
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:[$](where|function|accumulator))).*'
      - pattern: '{..., $OPERATOR: $CODE, ...}'
      - metavariable-regex: {metavariable: $OPERATOR, regex: '["'']\$(where|function|accumulator)'}
      - focus-metavariable: $CODE
  ldap: &ldap
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:(?i:ldap)|\(\w+=[{%\x22\x27]\W*\w*\W*\)[\x22\x27)(])).*'
      - pattern-either:
          - pattern: $_.search_s($_, $_, $FILTER, ...)
          - pattern: $_.search_ext_s($_, $_, $FILTER, ...)
          - pattern: $_.$_(..., search_filter=$FILTER, ...)
          - pattern: $_.$_(..., filterstr=$FILTER, ...)
          - patterns:
              - pattern: $DIRECTORY.search($_, $FILTER, ...)
              - metavariable-regex: {metavariable: $DIRECTORY, regex: '(?i)(.*[._])?(c|l|con|conn|connection|ldap\w*)$'}
      - focus-metavariable: $FILTER
  xpath: &xpath
    patterns:
      - pattern-either:
          - pattern: $_.xpath($PATH, ...)
          - pattern: $_.XPath($PATH, ...)
          - pattern: elementpath.select($_, $PATH, ...)
          - patterns:
              - pattern: $NODE.$FIND($PATH)
              - metavariable-regex: {metavariable: $FIND, regex: (find|findall|findtext|iterfind)$}
              - metavariable-regex: {metavariable: $NODE, regex: '(?i)\w*(root|tree|xml)$'}
      - focus-metavariable: $PATH
  unquoted: &unquoted
    exact: true
    pattern: $_.replace("'", ...)
rules:
  - id: python-sql-injection
    <<: *direct
    message: Request data is put into an SQL statement
    severity: CRITICAL
    metadata: &sql
      cwe: CWE-89
      fix: Keep the statement constant and pass values as bound parameters. Choose table and column names from a fixed list.
    pattern-sources: [*request, *built, *keywords]
    pattern-sanitizers: [*numeric, *validated, *checked, *marks]
    pattern-sinks:
      - {<<: *database, requires: VALUE}
      - *wrapper

  - id: python-sql-built-from-strings
    <<: *taint
    message: An SQL statement is built from a variable instead of binding it
    severity: MEDIUM
    metadata: *sql
    paths: *not-tooling
    pattern-sources:
      - *outside
      - *attribute
      - *built
      - *keywords
      # Whatever is put between quotes is a value, wherever it came from.
      - label: BUILT
        patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $TEXT % $VALUE
                      - pattern: $TEXT.format($VALUE, ...)
                      - pattern: $TEXT + $VALUE
                  - metavariable-regex: {metavariable: $TEXT, regex: '(?s).*(''(%s|\{\w*\})''|''"$)'}
              - patterns:
                  - patterns: [pattern: 'f"...{$VALUE}..."', focus-metavariable: $VALUE]
                  - pattern-regex: '''%?\{[^{}]+\}%?'''
          - metavariable-regex: {metavariable: $VALUE, regex: '\(?[a-z]'}
          - focus-metavariable: $VALUE
    pattern-sanitizers:
      - *harmless
      - *allowed
      - *bound
      - *marks
      - patterns:
          - pattern-either:
              - pattern: f"...{$NAME}..."
              - pattern: $_ % $NAME
              - pattern: $_.$NAME
          - metavariable-regex: {metavariable: $NAME, regex: '(?i)[\w.]*(table(_?name)?|schema|placeholders)_*$'}
          - focus-metavariable: $NAME
    pattern-sinks:
      - {<<: *database, requires: BUILT}
      - *wrapper
      - requires: BUILT and SQL
        patterns:
          - pattern-regex: *has-sql
          - pattern: return $SQL
          - pattern-not-inside: |
              $_ = <... $_.execute(...) ...>
              ...
          - metavariable-regex: {metavariable: $SQL, regex: '(?i)\(?\s*f?["'']|\w*(sql|query|stmt|statement)$'}
          - focus-metavariable: $SQL
      - requires: BUILT
        patterns:
          - pattern-regex: '(?s)\A(?=.*?(?:(filter|where)\(\s*f?["''])).*'
          - pattern-either:
              - pattern: $_.filter($SQL)
              - pattern: $_.where($SQL)
          - metavariable-regex: {metavariable: $SQL, regex: 'f?["'']'}
          - focus-metavariable: $SQL

  - id: python-nosql-code-injection
    <<: *direct
    message: Request data is put into JavaScript that MongoDB runs
    severity: HIGH
    metadata:
      cwe: CWE-943
      fix: Write the condition with query operators instead of JavaScript.
    pattern-sources: [*request]
    pattern-sanitizers: [*numeric, *validated, *checked]
    pattern-sinks: [{<<: *mongo, requires: VALUE}]

  - id: python-nosql-injection
    <<: *taint
    message: A MongoDB query can be given operators or code by its caller
    severity: MEDIUM
    metadata:
      cwe: CWE-943
      fix: Build the filter yourself, and convert each value with str() or a schema so that it cannot be an object.
    pattern-sources:
      - *outside
      - label: JSON
        pattern-either:
          - pattern: request.json
          - pattern: request.get_json(...)
          - pattern: request.data
          - pattern: json.loads(...)
          - pattern: request.$_.to_dict(...)
          - patterns:
              - pattern: 'def $_(..., $PARAM: dict, ...): ...'
              - metavariable-regex: {metavariable: $PARAM, regex: (payload|body|credentials)$}
              - focus-metavariable: $PARAM
    pattern-sanitizers:
      - *harmless
      - *stored
      - {exact: true, pattern: str(...)}
    pattern-sinks:
      - {<<: *mongo, requires: VALUE}
      - requires: JSON
        patterns:
          - pattern-regex: '(?s)\A(?=.*?(?:\.find\(|find_one|_one\(|_many\(|count_documents|\.aggregate\(\s*(\[|pipe))).*'
          - pattern-either:
              - patterns:
                  - pattern: $_.$FIND($FILTER, ...)
                  - metavariable-regex: {metavariable: $FIND, regex: '(find_one\w*|(update|delete)_(one|many)|count_documents)$'}
              - patterns:
                  - pattern: $COLLECTION.$FIND($FILTER, ...)
                  - metavariable-regex: {metavariable: $FIND, regex: (find|aggregate)$}
                  - metavariable-regex: {metavariable: $COLLECTION, regex: '(?i).*(db[.\[]|db\(|coll|mongo)|users$'}
          - focus-metavariable: $FILTER

  - id: python-filter-from-request
    <<: *search
    message: A client chooses the fields that a query filters on, and can test secret ones
    severity: MEDIUM
    metadata:
      cwe: CWE-943
      fix: Pass on only the filters that are in a fixed list.
    patterns:
      - pattern: $_.$FILTER(..., **$FIELDS)
      - metavariable-regex: {metavariable: $FILTER, regex: (filter|filter_by|exclude)$}
      - metavariable-regex: {metavariable: $FIELDS, regex: '(self\.)?request\.|json\.loads\(request\.'}

  - id: python-ldap-injection
    <<: *direct
    message: Request data is put into an LDAP filter
    severity: HIGH
    metadata: &ldap-notes
      cwe: CWE-90
      fix: Pass each value through escape_filter_chars.
    pattern-sources: [*request]
    pattern-sanitizers: [*numeric, *validated, *checked]
    pattern-sinks: [{<<: *ldap, requires: VALUE}]

  - id: python-ldap-built-from-strings
    <<: *taint
    message: An LDAP filter is built from a variable that is not escaped
    severity: MEDIUM
    metadata: *ldap-notes
    pattern-sources: [*outside, *built]
    pattern-sanitizers:
      - *harmless
      - {exact: true, pattern-either: [pattern: escape_filter_chars(...), pattern: $_.escape_filter_chars(...)]}
    pattern-sinks: [{<<: *ldap, requires: BUILT}]

  - id: python-xpath-injection
    <<: *direct
    message: Request data is put into an XPath expression
    severity: HIGH
    metadata: &xpath-notes
      cwe: CWE-643
      fix: Keep the expression constant and pass values as XPath variables.
    pattern-sources: [*request]
    pattern-sanitizers: [*numeric, *validated, *checked, *unquoted, &quote-checked {by-side-effect: true, patterns: [pattern: '"''" in $TEXT', focus-metavariable: $TEXT]}]
    pattern-sinks: [{<<: *xpath, requires: VALUE}]

  - id: python-xpath-built-from-strings
    <<: *taint
    message: An XPath expression is built from a variable
    severity: MEDIUM
    metadata: *xpath-notes
    pattern-sources: [*outside, *built]
    pattern-sanitizers: [*harmless, *unquoted, *quote-checked]
    pattern-sinks: [{<<: *xpath, requires: BUILT}]
