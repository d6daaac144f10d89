sinks:
  # A method that takes a FormattableString, such as FromSql, binds what is interpolated.
  sql: &sql
    patterns:
      - pattern-regex: '(?s)\A.*?((?i:sql)|DataAdapter|CommandText|SelectCommand|(Oracle|OleDb|Odbc|Fb|Store)(Command|Query)|CreateQuery|\.(Query|Execute)\w*[<(]).*'
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: new $COMMAND($QUERY, ...)
                  - pattern: new $COMMAND($QUERY, ...) { ... }
                  - pattern: $COMMAND $RESULT = new($QUERY, ...);
              - metavariable-regex: {metavariable: $COMMAND, regex: '[\w.]*(Sql|Sqlite|SQLite|SqlCe|Npgsql|Oracle|OleDb|Odbc|Fb)(Command|DataAdapter)$'}
              - pattern-not: new $COMMAND((SqlCommand $QUERY))
              - metavariable-regex: {metavariable: $QUERY, regex: '(?i)(?!(my|sql)?(cmd|comm?|command)\d?$)'}
          - pattern: $COMMAND.CommandText = $QUERY
          - pattern: CommandText = $QUERY
          - pattern: $SOURCE.SelectCommand = $QUERY
          - patterns:
              - pattern: $DB.$RUN($QUERY, ...)
              - metavariable-regex: {metavariable: $RUN, regex: '((From|Execute)SqlRaw|SqlQueryRaw|ExecuteStore(Command|Query)|Create(SQL)?Query)(Async)?\b'}
          - patterns:
              - pattern: $DB.$RUN($QUERY, ...)
              - metavariable-regex: {metavariable: $RUN, regex: '(FromSql|SqlQuery|ExecuteSqlCommand)(Async)?\b'}
              - metavariable-regex: {metavariable: $QUERY, regex: '(?s)(?!@?\$)|.*"\s*\+'}
              - pattern-not-inside: |
                  FormattableString $QUERY = $TEXT;
                  ...
          - patterns:
              - pattern: $DB.$RUN($QUERY, ...)
              - metavariable-regex: {metavariable: $RUN, regex: '(Query((First|Single)(OrDefault)?|Multiple)?|Execute(Scalar|Reader)?)(Async)?\b'}
              - metavariable-regex: {metavariable: $DB, regex: '(?i)[\w.]*(connection|conn?|cnn?|db|database)(\(\))?$'}
      - focus-metavariable: $QUERY
  ldap: &ldap
    patterns:
      - pattern-regex: '(?s)\A.*?(DirectorySearcher|SearchScope|LdapConnection).*'
      - pattern-either:
          - pattern: (DirectorySearcher $SEARCH).Filter = $QUERY
          - patterns:
              - pattern-inside: new DirectorySearcher(...) { ... }
              - pattern: Filter = $QUERY
          - pattern: new DirectorySearcher($ROOT, $QUERY, ...)
          - pattern: new DirectorySearcher((string $QUERY))
          - pattern: new DirectorySearcher($"...{$QUERY}...")
          - pattern: new SearchRequest($ROOT, $QUERY, SearchScope.$SCOPE, ...)
          - pattern: (LdapConnection $SEARCH).Search($ROOT, $SCOPE, $QUERY, ...)
      - focus-metavariable: $QUERY
  xpath: &xpath
    patterns:
      - pattern-regex: '(?s)\A.*?(Select(Nodes|SingleNode)|XPath|CreateNavigator).*'
      - pattern-either:
          - patterns:
              - pattern: $NODE.$SELECT($QUERY, ...)
              - metavariable-regex: {metavariable: $SELECT, regex: '(SelectNodes|SelectSingleNode|XPath(SelectElements?|Evaluate))$'}
          - pattern: (XPathNavigator $NODE).$SELECT($QUERY, ...)
          - pattern: $NODE.CreateNavigator().$SELECT($QUERY, ...)
          - pattern: XPathExpression.Compile($QUERY, ...)
      - focus-metavariable: $QUERY

rules:
  - id: csharp-sql-injection
    message: Request data is part of an SQL statement
    severity: CRITICAL
    languages: [csharp]
    metadata: &sql-advice
      cwe: CWE-89
      fix: Write a parameter in the statement and bind the value to it, or use FromSqlInterpolated. Pick table and column names from a fixed list.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks: [*sql]

  - id: csharp-sql-built
    message: An SQL statement is put together from a variable
    severity: MEDIUM
    languages: [csharp]
    metadata: *sql-advice
    mode: taint
    options: *options
    pattern-sources: *built
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks:
      - {requires: BUILT, <<: *sql}

  # The statement leaves the method before it is run.
  - id: csharp-sql-built-for-helper
    message: A variable is put between quotes in SQL that another method runs
    severity: MEDIUM
    languages: [csharp]
    metadata: *sql-advice
    mode: taint
    options: *options
    pattern-sources:
      - patterns:
          - pattern-regex: '(?s)\A.*?(''%?["{]).*'
          - *quoted
          - pattern-regex: '(?i)[$@]*"\s*(select\s[^"]+\sfrom|insert\s+into|update\s[^"]+\sset|delete\s+from)\s[^;]*'
    pattern-sanitizers:
      - pattern: new $COMMAND(...)
      - patterns:
          - pattern: $DB.$RUN(...)
          - pattern-not: $DB.ToString()
    pattern-sinks:
      - patterns:
          - pattern: return $QUERY;
          - metavariable-regex: {metavariable: $QUERY, regex: '[$@]*"|(?i:\w*(sql|query)\w*)$'}
          - focus-metavariable: $QUERY
      - patterns:
          - pattern: $RUN($QUERY, ...)
          - metavariable-regex: {metavariable: $RUN, regex: '(Exec|Run|Do|Query|Select|Fetch|GetData)\w*$'}
          - focus-metavariable: $QUERY

  - id: csharp-nosql-built
    message: A MongoDB or Cosmos DB query is put together as text from a variable
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-943
      fix: Build the query with Builders<T>.Filter, or bind the value with WithParameter.
    mode: taint
    options: *options
    pattern-sources: *built
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks:
      - requires: BUILT
        patterns:
          - pattern-either:
              - pattern: BsonDocument.Parse($QUERY)
              - pattern: new BsonJavaScript($QUERY)
              - pattern: new JsonFilterDefinition<$ROW>($QUERY)
              - pattern: new QueryDefinition($QUERY)
          - focus-metavariable: $QUERY

  - id: csharp-ldap-injection
    message: Request data is part of an LDAP filter
    severity: HIGH
    languages: [csharp]
    metadata: &ldap-advice
      cwe: CWE-90
      fix: Escape the backslash, the asterisk, both parentheses and NUL in the value, or allow only letters and digits.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: [*harmless, *doubtful, *checked, &ldap-escaped {pattern: $ENCODER.LdapFilterEncode(...)}]
    pattern-sinks: [*ldap]

  - id: csharp-ldap-built
    message: An LDAP filter is put together from a variable
    severity: MEDIUM
    languages: [csharp]
    metadata: *ldap-advice
    mode: taint
    options: *options
    pattern-sources: *built
    pattern-propagators: *propagators
    pattern-sanitizers: [*harmless, *checked, *ldap-escaped]
    pattern-sinks:
      - {requires: BUILT, <<: *ldap}

  - id: csharp-xpath-injection
    message: Request data is part of an XPath expression
    severity: HIGH
    languages: [csharp]
    metadata: &xpath-advice
      cwe: CWE-643
      fix: Select with a fixed expression and compare the value in code, for example with LINQ to XML.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks: [*xpath]

  - id: csharp-xpath-built
    message: An XPath expression is put together from a variable
    severity: MEDIUM
    languages: [csharp]
    metadata: *xpath-advice
    mode: taint
    options: *options
    pattern-sources: [*request, *quoted]
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks: [*xpath]
