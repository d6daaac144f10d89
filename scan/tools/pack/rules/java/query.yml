sinks:
  sql: &sql
    patterns:
      - pattern-regex: '(?s)\A.*?(execute[QUL]|prepare[SC]|addBatch|create\w*Query|queryFor|rawQuery|execSQL|[sS]qlRestriction|JpaSort|Statement|[sS]tmt|[jJ]dbc|[qQ]ueryRunner|[dD]atabaseClient).*'
      - pattern-either:
          - patterns:
              - pattern: $DB.$RUN($QUERY, ...)
              - metavariable-regex:
                  metavariable: $RUN
                  regex: (execute(Query|Update|LargeUpdate)|prepare(Statement|Call)|addBatch|create(Native|SQL|Selection|Mutation)?Query|queryFor(Object|List|Map|RowSet|Stream|Int|Long)|sqlRestriction|rawQuery|execSQL)$
          - patterns:
              - pattern: $DB.$RUN($QUERY, ...)
              - metavariable-regex: {metavariable: $RUN, regex: '(execute|query|update|batchUpdate|sql)$'}
              - metavariable-regex: {metavariable: $DB, regex: '(?i).*(jdbc\w*|stmt\d?|statement\d?|queryRunner|databaseClient)(\(\))?$'}
          - pattern: (Statement $DB).execute($QUERY, ...)
          - pattern: (JdbcTemplate $DB).query($QUERY, ...)
          - pattern: (JdbcTemplate $DB).update($QUERY, ...)
          - pattern: (JdbcTemplate $DB).execute($QUERY, ...)
          - pattern: JpaSort.unsafe($QUERY)
      - pattern-not: (PreparedStatement $DB).$ANY(...)
      - metavariable-regex: {metavariable: $QUERY, regex: '(?!\w+\s*->|\(\w*\)\s*->|new \w+(Creator|Callback)|.*\.class$)'}
      - focus-metavariable: $QUERY
  criteria: &criteria
    pattern-either:
      - pattern: (CriteriaQuery<$ROW> $CRITERIA)
      - pattern: (CriteriaBuilder $CRITERIA).$ANY(...)
      - pattern: $CRITERIA.where(...)
  ldap: &ldap
    patterns:
      - pattern-regex: '(?s)\A.*?(DirContext|Ldap|SearchControls|HardcodedFilter).*'
      - pattern-either:
          - pattern: (DirContext $LDAP).search($BASE, $QUERY, ...)
          - pattern: (InitialDirContext $LDAP).search($BASE, $QUERY, ...)
          - pattern: (LdapContext $LDAP).search($BASE, $QUERY, ...)
          - pattern: (InitialLdapContext $LDAP).search($BASE, $QUERY, ...)
          - pattern: (LdapTemplate $LDAP).search($BASE, $QUERY, $MAPPER, ...)
          - pattern: (LdapTemplate $LDAP).authenticate($BASE, $QUERY, $PASSWORD, ...)
          - pattern: $LDAP.search($BASE, $QUERY, (SearchControls $CONTROLS))
          - pattern: new HardcodedFilter($QUERY)
      - focus-metavariable: $QUERY
  xpath: &xpath
    patterns:
      - pattern-regex: '(?s)\A.*?(XPath|select(Nodes|SingleNode)).*'
      - pattern-either:
          - pattern: (XPath $XPATH).evaluate($QUERY, ...)
          - pattern: (XPath $XPATH).compile($QUERY)
          - pattern: $FACTORY.newXPath().$RUN($QUERY, ...)
          - pattern: $NODE.selectNodes($QUERY)
          - pattern: $NODE.selectSingleNode($QUERY)
      - focus-metavariable: $QUERY

rules:
  - id: java-sql-injection
    message: Request data is part of an SQL statement
    severity: CRITICAL
    languages: [java]
    metadata: &sql-advice
      cwe: CWE-89
      fix: Write a placeholder in the statement and bind the value to it. Pick table and column names from a fixed list.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators:
      - {pattern: $TO.append($FROM), from: $FROM, to: $TO}
    pattern-sanitizers: [*harmless, *doubtful, *checked, *guarded, *compared, *criteria]
    pattern-sinks: [*sql]

  - id: java-sql-built
    message: An SQL statement is put together from a variable
    severity: MEDIUM
    languages: [java]
    metadata: *sql-advice
    mode: taint
    options: *options
    pattern-sources: *built
    pattern-propagators:
      - {pattern: $TO.append($FROM), from: $FROM, to: $TO}
    pattern-sanitizers: [*harmless, *checked, *guarded, *criteria]
    pattern-sinks:
      - {requires: BUILT, <<: *sql}

  # The statement leaves the method before it is run.
  - id: java-sql-built-for-helper
    message: A variable is put between quotes in SQL that another method runs
    severity: MEDIUM
    languages: [java]
    metadata: *sql-advice
    mode: taint
    options: *options
    pattern-sources:
      - patterns:
          - pattern-regex: '(?s)\A.*?(''%?").*'
          - *quoted
          - metavariable-regex: {metavariable: $LEFT, regex: '(?is).*"\s*(select\s.+\sfrom|insert\s+into|update\s.+\sset|delete\s+from)\s'}
    pattern-sanitizers:
      - patterns:
          - pattern: $DB.$RUN(...)
          - pattern-not: $DB.toString()
    pattern-sinks:
      - patterns:
          - pattern: return $QUERY;
          - metavariable-regex: {metavariable: $QUERY, regex: '"|\w+$'}
          - focus-metavariable: $QUERY
      - patterns:
          - pattern: $RUN($QUERY, ...)
          - metavariable-regex: {metavariable: $RUN, regex: '(?i)(exec|run|query|select|fetch)\w*$'}
          - focus-metavariable: $QUERY

  - id: java-nosql-built
    message: A MongoDB query is put together as text from a variable
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-943
      fix: Build the query with Filters or Criteria, which keep values apart from operators, and do not use $where.
    mode: taint
    options: *options
    pattern-sources: *built
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks:
      - requires: BUILT
        patterns:
          - pattern-regex: '(?s)\A.*?(BasicQuery|Document\.parse|DBObject|Filters|\$where).*'
          - pattern-either:
              - pattern: new BasicQuery($QUERY, ...)
              - pattern: Document.parse($QUERY)
              - pattern: BsonDocument.parse($QUERY)
              - pattern: BasicDBObject.parse($QUERY)
              - pattern: Filters.where($QUERY)
              - patterns:
                  - pattern-either:
                      - pattern: new $DOCUMENT($OPERATOR, $QUERY)
                      - pattern: $DOCUMENT.$PUT($OPERATOR, $QUERY)
                  - metavariable-regex: {metavariable: $OPERATOR, regex: '"\$where"'}
          - focus-metavariable: $QUERY

  - id: java-ldap-injection
    message: Request data is part of an LDAP filter
    severity: HIGH
    languages: [java]
    metadata: &ldap-advice
      cwe: CWE-90
      fix: Write {0} in the filter and pass the value as an argument of search, or escape it with LdapEncoder.filterEncode.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers:
      - *harmless
      - *doubtful
      - *checked
      - &ldap-escaped
        pattern-either:
          - pattern: LdapEncoder.$ENCODE(...)
          - pattern: new EqualsFilter(...)
    pattern-sinks: [*ldap]

  - id: java-ldap-built
    message: An LDAP filter is put together from a variable
    severity: MEDIUM
    languages: [java]
    metadata: *ldap-advice
    mode: taint
    options: *options
    pattern-sources: *built
    pattern-propagators: *propagators
    pattern-sanitizers: [*harmless, *checked, *ldap-escaped]
    pattern-sinks:
      - {requires: BUILT, <<: *ldap}

  - id: java-xpath-injection
    message: Request data is part of an XPath expression
    severity: HIGH
    languages: [java]
    metadata: &xpath-advice
      cwe: CWE-643
      fix: Write a variable in the expression and supply its value with setXPathVariableResolver.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks: [*xpath]

  - id: java-xpath-built
    message: An XPath expression is put together from a variable
    severity: MEDIUM
    languages: [java]
    metadata: *xpath-advice
    mode: taint
    options: *options
    pattern-sources: *built
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks:
      - {requires: BUILT, <<: *xpath}

  - id: java-mybatis-substitution
    message: A MyBatis statement takes a value as text instead of binding it
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-89
      fix: Write the placeholder with a hash sign instead of a dollar sign. Pick table and column names from a fixed list.
    patterns:
      - pattern-either:
          - pattern-inside: '@Select(...)'
          - pattern-inside: '@Insert(...)'
          - pattern-inside: '@Update(...)'
          - pattern-inside: '@Delete(...)'
      - pattern-regex: '\$\{(?!ew\.)[\w.]+\}'
