rules:
  - id: go-sql-injection
    message: Request data is joined into an SQL query
    severity: CRITICAL
    languages: [go]
    metadata:
      cwe: CWE-89
      fix: Pass values as bound parameters. Choose column names and sort orders from a fixed list.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources:
      - *request
      - *decoded
      - label: JOINED
        requires: INPUT
        patterns:
          - *serves
          - pattern-either:
              - pattern: $TEXT + $VALUE
              - pattern: fmt.Sprintf($TEXT, ...)
          - metavariable-regex:
              metavariable: $TEXT
              regex: (?is)\w*(?:sql|query)$|.*(?:\b(?:select|insert\s+into|update|delete\s+from|where|order\s+by|values|like|limit|and|or)\s|\s=\s|=\s*')
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *opaque
      - *checked
      - patterns: # Fields whose type cannot be seen, but which are numbers.
          - pattern: $STRUCT.$FIELD
          - metavariable-regex:
              metavariable: $FIELD
              regex: ^(?:Limit|Offset|Page|PageSize|PerPage)$
    pattern-sinks:
      - requires: JOINED
        patterns: &query
          - pattern-regex: (?s)\A(?=.*?(?:\.(?:Query(?:Row)?x?(?:Context)?\([^)]|(?:Must)?Exec(?:Context)?\(|Prepare|Raw\(|Where\(|Order\(|Group\(|Having\(|Joins\(|(?:Get|Select)(?:Context|\(&)))).*
          - pattern-not: cmp.Or(...)
          - pattern-either:
              - patterns:
                  - pattern: $DB.$RUN($SQL, ...)
                  - metavariable-regex:
                      metavariable: $RUN
                      regex: ^(?:Query(?:Row)?x?|(?:Must)?Exec|Preparex?|Raw|Where|Or|Order|Group|Having|Joins)$
              - patterns:
                  - pattern: $DB.$RUN($FIRST, $SQL, ...)
                  - metavariable-regex:
                      metavariable: $RUN
                      regex: ^(?:Query(?:Row)?x?|(?:Must)?Exec|Preparex?)(?:Context)?$
                  - metavariable-regex:
                      metavariable: $FIRST
                      regex: (?i)^(?:c|[\w.]*ctx|.*context(?:\.\w+)?\(\))$
              - pattern: $DB.Get(&$ROW, $SQL, ...)
              - pattern: $DB.Select(&$ROW, $SQL, ...)
              - pattern: $DB.GetContext($CTX, $ROW, $SQL, ...)
              - pattern: $DB.SelectContext($CTX, $ROW, $SQL, ...)
          - focus-metavariable: $SQL
      - requires: INPUT
        patterns:
          - pattern-either:
              - pattern: "($DB : *sql.DB).Query($SQL)"
              - pattern: "($DB : *sql.DB).Exec($SQL)"
              - pattern: db.Query($SQL)
              - pattern: db.Raw($SQL)
              - pattern: db. ... .Order($SQL)
          - metavariable-regex:
              metavariable: $SQL
              regex: ^(?:\w+|c\.\w+\(.*)$
          - focus-metavariable: $SQL

  - id: go-sql-built
    message: An SQL query is built by joining values into its text
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-89
      fix: Pass values as bound parameters. Choose column names and sort orders from a fixed list.
    paths: {exclude: [migrations, '*_test.go']} # No client reaches these.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources:
      - exact: true
        patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $TEXT + $VALUE
                      - pattern: fmt.Sprintf($TEXT, ..., $VALUE, ...)
                  - metavariable-regex: # The value goes where data goes.
                      metavariable: $TEXT
                      regex: (?is).*(?:[=<>(,]|\b(?:like|by|limit|offset))\s*['"\\%]*(?:%[sv]|["`]$)
              - pattern: fmt.Sprintf("=~/(?is).*(where|values|set) .*'%*%[sv]/", ..., $VALUE, ...)
          - metavariable-regex: # Not names that say the value is SQL itself.
              metavariable: $VALUE
              regex: (?s)^(?!(?i:.*(?:\.build|table|schema|placeholder|marks$|clause|cond|where|sql|columns|fields|join\(|len\(|repeat\(|param(?:index|count)|arg(?:s|n|id|idx|index|count|pos)))|["`\d])
          - metavariable-pattern:
              metavariable: $VALUE
              patterns:
                - pattern: $ANY
                - pattern-not: '"..."'
          - focus-metavariable: $VALUE
    pattern-sanitizers: [*converted, *looked-up]
    pattern-sinks:
      - patterns: *query

  - id: go-nosql-injection
    message: A MongoDB filter or where-script is made from outside text
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-943
      fix: Build the filter from typed values, and use query operators in place of $where.
    pattern-either:
      - patterns:
          - pattern: 'bson.M{..., "$where": $SCRIPT, ...}'
          - pattern-not: 'bson.M{..., "$where": "...", ...}'
      - pattern: bson.UnmarshalExtJSON([]byte(fmt.Sprintf(...)), ...)
