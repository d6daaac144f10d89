rules:
  - id: csharp-deserialization
    message: Request data is deserialised into objects of any type
    severity: CRITICAL
    languages: [csharp]
    metadata: &deserialization-advice
      cwe: CWE-502
      fix: Read a data format such as JSON into one fixed type, and do not let the data name types.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators:
      - {pattern: $FROM.CopyTo($TO), from: $FROM, to: $TO}
      - {pattern: $FROM.CopyToAsync($TO), from: $FROM, to: $TO}
    pattern-sanitizers: [*doubtful]
    pattern-sinks:
      - &formatter
        patterns:
          - pattern-either:
              - pattern: new $FORMATTER(...).$READ(...)
              - pattern: ($FORMATTER $READER).$READ(...)
          - metavariable-regex: {metavariable: $FORMATTER, regex: '[\w.]*\b((Binary|Soap|Los|ObjectState|I)Formatter|NetDataContractSerializer)\b'}
          - metavariable-regex: {metavariable: $READ, regex: '(Unsafe)?Deserialize|ReadObject'}

  - id: csharp-deserialization-unrestricted
    message: A deserialiser may create objects of any type
    severity: MEDIUM
    languages: [csharp]
    metadata: *deserialization-advice
    pattern-either:
      - patterns:
          - *formatter
          # A copy made by writing an object and reading it back.
          - pattern-not-inside: |
              $READER.Serialize(...);
              ...
      - patterns:
          - pattern: TypeNameHandling.$MODE
          - metavariable-regex: {metavariable: $MODE, regex: '(All|Auto|Objects|Arrays)$'}
          - pattern-not-inside: JsonConvert.SerializeObject(...)
          - pattern-not-inside: new JsonSerializerSettings(...) { ..., SerializationBinder = $BINDER, ... }
      - pattern: new JavaScriptSerializer(new SimpleTypeResolver())
      - pattern: new XmlSerializer(Type.GetType($NAME))
      - pattern: new DataContractSerializer(Type.GetType($NAME))
      - pattern: JsonConvert.DeserializeObject($TEXT, Type.GetType($NAME))
      - pattern: MessagePackSerializer.Typeless.Deserialize(...)

  # Parsers have been safe by default since .NET Framework 4.5.2, so only turning entities on is reported.
  - id: csharp-xxe
    message: An XML parser is told to resolve external entities
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-611
      fix: Set XmlResolver to null and DtdProcessing to Prohibit.
    pattern-either:
      - pattern: $PARSER.XmlResolver = new XmlUrlResolver(...)
      - pattern: XmlResolver = new XmlUrlResolver(...)
      - pattern: $PARSER.XmlResolver = (XmlUrlResolver $RESOLVER)
      - patterns:
          - pattern-either:
              - pattern: (XmlTextReader $PARSER).DtdProcessing = DtdProcessing.Parse
              - pattern: $PARSER.ProhibitDtd = false
          - pattern-not-inside: $RETURNS $NAME(...) { ... $PARSER.XmlResolver = $RESOLVER; ... }
