rules:
  - id: javascript-sql-injection
    message: Request data is joined into an SQL query
    severity: CRITICAL
    languages: *languages
    metadata:
      cwe: CWE-89
      fix: Pass values as bound parameters. Choose column names and sort orders from a fixed list.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *request
      - label: JOINED
        requires: INPUT
        patterns:
          - *serves
          - &built
            pattern-either:
              - pattern: $TEXT + $VALUE
              - *template
          - metavariable-regex:
              metavariable: $TEXT
              regex: (?is)\w*(?:sql|query)$|.*(?:\b(?:select|insert\s+into|update|delete\s+from|where|order\s+by|values|like|limit|and|or)\s|\s=\s|=\s*')
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *opaque
      - *checked
      - *checked-field
      - &tagged
        patterns:
          - pattern: $TAG`...`
    pattern-sinks:
      - requires: JOINED
        patterns: &query
          - pattern-either:
              - patterns:
                  - pattern: $RUN($SQL, ...)
                  - metavariable-regex:
                      metavariable: $RUN
                      regex: (?s)^(?:(?:.*\.)?(?:query|execute|raw|literal|prepare|unsafe|(?:[wW]here|orWhere|andWhere|orderBy|groupBy|having|join)Raw|andWhere|orWhere|where|orderBy|.(?:query|execute)RawUnsafe|(?:run|exec|execute|db)(?:Query|Sql|SQL)|queryAsync|db(?:All|Get|Run))|(?:.*\.)?\w*(?i:db|database|conn|connection|sqlite)(?:\(\))?\.(?:all|get|run|each|exec|any|one|none|many|oneOrNone)(?:Async)?)$
              - pattern: "$DB.query({..., text: $SQL, ...}, ...)"
              - pattern: "$DB.query({..., sql: $SQL, ...}, ...)"
          - metavariable-regex:
              metavariable: $SQL
              regex: ^[^{\[]
          - focus-metavariable: $SQL
      - requires: INPUT
        patterns:
          - pattern: $DB.$RUN($SQL, ...)
          - metavariable-regex:
              metavariable: $DB
              regex: ^(?:this\.)?(?i:db|pool|conn|connection|sequelize|knex|prisma)$
          - metavariable-regex:
              metavariable: $RUN
              regex: ^(?:query|execute|raw|.(?:query|execute)RawUnsafe)$
          - metavariable-regex:
              metavariable: $SQL
              regex: ^(?:req\.\w+\.\w+|sql|query)$
          - focus-metavariable: $SQL

  - id: javascript-sql-built
    message: An SQL query is built by joining values into its text
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-89
      fix: Pass values as bound parameters. Choose column names and sort orders from a fixed list.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *request
      - *joined
      - label: FRAGMENT
        exact: true
        patterns:
          - &mentions-sql
            pattern-regex: (?s)\A(?=.*?(?:\b(?:SELECT|WHERE|INSERT|UPDATE|LIKE|ORDER\sBY)\s|(?i:select\s[^\n]*\sfrom\s|insert\sinto|delete\sfrom|\swhere\s[\w.]+\s*(?:=|like))|Raw\(|\.(?:raw|literal|where|andWhere)\()).*
          - *built
          - metavariable-regex:
              metavariable: $TEXT
              regex: (?is).*(?:\b(?:select\s.*\bfrom|insert\s+into|update\s.*\bset|delete\s+from|where|order\s+by|values|like|limit|and|or)\b|=\s*')
          - metavariable-regex: &datum # Not constants, nor names that say the value is SQL itself.
              metavariable: $VALUE
              regex: (?s)^(?!(?:\w+\.)*[A-Z_0-9]+$|process\.env|(?!params|query|body|args|data|input)\w+(?:\[0\])?\.id$|(?i:.*(?:table|schema|placeholder|marks$|clause|condition|where|sql|(?:base|sub|count|inner)query|(?<=\w)(?<!search)(?<!user)query(?:\(|$)|columns|fields|param(?:index|count)|\.join\(|\.length|\?\s*["'`])))[\w(]
          - &unknown
            metavariable-pattern:
              metavariable: $VALUE
              patterns:
                - pattern: $ANY
                - pattern-not: '"..."'
          - focus-metavariable: $VALUE
      - label: STATEMENT
        exact: true
        patterns:
          - *mentions-sql
          - *built
          - metavariable-regex:
              metavariable: $TEXT
              regex: (?is).\s*(?:select\s.*\bfrom\s.*\bwhere\s|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s)
          - metavariable-regex: *datum
          - *unknown
          - focus-metavariable: $VALUE
    pattern-sanitizers: [*converted, *looked-up, *tagged]
    pattern-sinks:
      - requires: FRAGMENT
        patterns: *query
      - requires: JOINED
        patterns:
          - patterns: *query
          - metavariable-regex:
              metavariable: $SQL
              regex: ^["'`]
      - requires: STATEMENT # A whole statement, handed to the project's own wrapper.
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $RUN($SQL, ...)
                  - metavariable-regex:
                      metavariable: $RUN
                      regex: (?i)^(?:[\w.]+\.)?(?:run|all|get|exec|select|fetch|\w+query)\w*$
              - pattern: return $SQL
          - metavariable-regex:
              metavariable: $SQL
              regex: ^(?:["'`]|\w*(?i:sql|query)$)
          - focus-metavariable: $SQL

  - id: javascript-nosql-injection
    message: Request data that may be an object of operators is used in a MongoDB filter
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-943
      fix: Convert each value with String(), or compare it with the $eq operator, so that an object cannot become an operator.
    mode: taint
    options:
      taint_assume_safe_functions: true
      taint_assume_safe_indexes: true
    pattern-sources:
      - pattern: JSON.parse(req.$PART.$FIELD)
      - pattern: req.body
      - pattern: req.query
      - pattern: req.json()
      - pattern: request.body
      - pattern: request.query
      - pattern: request.json()
      - pattern: ctx.request.body
    pattern-sanitizers:
      - pattern: new $TYPE(...)
      - pattern: "`...${$PIECE}...`"
      - pattern: "({where: $WHERE})"
      - pattern-regex: \$(?:eq|regex|in)\s*:[^,}\n]*
      - by-side-effect: true
        patterns:
          - pattern: typeof $VALUE
          - focus-metavariable: $VALUE
    pattern-sinks:
      - patterns:
          - *serves
          - pattern: $MODEL.$FIND($FILTER, ...)
          - metavariable-regex:
              metavariable: $FIND
              regex: ^(?:find|findOne|findOneAnd\w+|update|updateOne|updateMany|deleteOne|deleteMany|remove|countDocuments)$
          - metavariable-regex:
              metavariable: $FILTER
              regex: (?s)^(?:\{(?!.*\bwhere\b)|(?:req\.(?:body|query)\S*|\w*(?i:query|filter|criteria)s?)$)
          - focus-metavariable: $FILTER

  - id: javascript-nosql-where
    message: A MongoDB where-script is built from a value
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-943
      fix: Use query operators in place of $where, which runs its text as JavaScript in the database.
    patterns:
      - pattern-regex: (?s)\A(?=.*?\$where).*
      - pattern: "({..., $KEY: $SCRIPT, ...})"
      - metavariable-regex:
          metavariable: $KEY
          regex: ^["']?\$where["']?$
      - metavariable-regex:
          metavariable: $SCRIPT
          regex: (?s)^(?:`.*\$\{|["'].*["']\s*\+\s*\w|[\w.]+$)
      - focus-metavariable: $SCRIPT

  - id: javascript-xpath-injection
    message: Request data is joined into an XPath expression
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-643
      fix: Bind the value as an XPath variable, or select the nodes and compare in code.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request, *joined]
    pattern-sanitizers: [*converted, *looked-up]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern: xpath.$SELECT($PATH, ...)
          - focus-metavariable: $PATH

  - id: javascript-ldap-injection
    message: An LDAP filter is built by joining a value into its text
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-90
      fix: Escape the value for LDAP filters, or build the filter from filter objects.
    patterns:
      - pattern-regex: (?s)\A(?=.*?\((?:uid|cn|mail|sAMAccountName|userPrincipalName)=).*
      - pattern-either:
          - pattern: $TEXT + $VALUE
          - *template
      - metavariable-regex:
          metavariable: $TEXT
          regex: (?s).*\((?:uid|cn|mail|sAMAccountName|userPrincipalName)=\*?(?:["']$|\$\{)
      - metavariable-regex:
          metavariable: $VALUE
          regex: (?i)^(?!.*(?:escape|safe|saniti))
