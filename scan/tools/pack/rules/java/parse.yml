parts:
  unfiltered: &unfiltered
    pattern-not-inside: |
      $RETURNS $NAME(...) { ... $STREAM.setObjectInputFilter(...); ... }

rules:
  - id: java-deserialization
    message: Request data is deserialised into objects of any class
    severity: CRITICAL
    languages: [java]
    metadata: &deserialization-advice
      cwe: CWE-502
      fix: Read a data format such as JSON into one fixed class. If that cannot be done, allow only the classes that you expect.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers: [*doubtful]
    pattern-sinks:
      - &deserialize
        patterns:
          - pattern-either:
              - pattern: (ObjectInputStream $READER).readObject()
              - pattern: (ObjectInputStream $READER).readUnshared()
              - pattern: new ObjectInputStream(...).readObject()
              - pattern: (XMLDecoder $READER).readObject()
              - pattern: new XMLDecoder(...).readObject()
              - pattern: SerializationUtils.deserialize(...)
              - pattern: (HessianInput $READER).readObject()
              - pattern: (Hessian2Input $READER).readObject()
          - *unfiltered
          - pattern-not-inside: void readObject(...) { ... }
          - pattern-not-inside: |
              ObjectInputStream $READER = new $SUBCLASS(...) { ... };
              ...

  - id: java-deserialization-unrestricted
    message: A deserialiser may create objects of any class
    severity: MEDIUM
    languages: [java]
    metadata: *deserialization-advice
    pattern-either:
      - patterns:
          - *deserialize
          # A copy made by writing an object and reading it back.
          - pattern-not-inside: |
              $RETURNS $NAME(...) { ... $OUT.writeObject(...); ... }
      - patterns:
          - pattern-either:
              - pattern: (XStream $READER).fromXML(...)
              - pattern: new XStream(...).fromXML(...)
          - pattern-not-inside: |
              $RETURNS $NAME(...) { ... $READER.allowTypes(...); ... }
      - pattern: $READER.addPermission(AnyTypePermission.ANY)
      - pattern: (ObjectMapper $MAPPER).enableDefaultTyping(...)
      - pattern: $MAPPER.enableDefaultTyping()
      - pattern: $MAPPER.activateDefaultTyping(LaissezFaireSubTypeValidator.instance, ...)
      - pattern: $CONFIG.setAutoTypeSupport(true)
      - pattern: Feature.SupportAutoType

  # Whether this is a flaw depends on the version, which the code does not show.
  - id: java-yaml-load
    message: Outside data is loaded by SnakeYAML, which before 2.0 creates objects of any class
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-502
      fix: Use SnakeYAML 2.0 or later, or give Yaml a SafeConstructor.
    mode: taint
    pattern-sources: [*request, *text-parameter]
    pattern-sanitizers:
      - pattern: $LOADER.getResourceAsStream(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: new Yaml().$LOAD($TEXT, ...)
              - patterns:
                  - pattern-inside: |
                      $YAML = new Yaml();
                      ...
                  - pattern: $YAML.$LOAD($TEXT, ...)
          - metavariable-regex: {metavariable: $LOAD, regex: 'load'}
          - focus-metavariable: $TEXT

  - id: java-xxe
    message: Request data is parsed as XML with external entities on
    severity: HIGH
    languages: [java]
    metadata: &xxe-advice
      cwe: CWE-611
      fix: Turn on the parser's feature http://apache.org/xml/features/disallow-doctype-decl, or set XMLInputFactory.SUPPORT_DTD to false.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers: [*doubtful]
    pattern-sinks:
      - patterns:
          - &open-parser
            patterns:
              - pattern-regex: '(?s)\A.*?(DocumentBuilderFactory|SAX(Parser|Reader|Builder)|XML(Input|Reader)Factory).*'
              - pattern-either:
                  - patterns:
                      - pattern-inside: |
                          $FACTORY = $MAKER.$NEW(...);
                          ...
                      - metavariable-regex: {metavariable: $MAKER, regex: '(.*\.)?(DocumentBuilder|SAXParser|XMLInput|XMLReader)Factory\b'}
                      - pattern-either:
                          - pattern: $FACTORY.parse($XML, ...)
                          - pattern: (DocumentBuilder $PARSER).parse($XML, ...)
                          - pattern: (SAXParser $PARSER).parse($XML, ...)
                          - pattern: (XMLReader $PARSER).parse($XML)
                          - pattern: $FACTORY.newDocumentBuilder().parse($XML, ...)
                          - pattern: $FACTORY.newSAXParser().parse($XML, ...)
                          - pattern: $FACTORY.createXMLStreamReader($XML, ...)
                          - pattern: $FACTORY.createXMLEventReader($XML, ...)
                      - pattern-not-inside: |
                          $RETURNS $NAME(...) { ... $HARDEN($FACTORY); ... }
                  - pattern: DocumentBuilderFactory.newInstance().newDocumentBuilder().parse($XML, ...)
                  - pattern: SAXParserFactory.newInstance().newSAXParser().parse($XML, ...)
                  - pattern: XMLInputFactory.newInstance().createXMLStreamReader($XML, ...)
                  - patterns:
                      - pattern-inside: |
                          $PARSER = new $READER();
                          ...
                      - metavariable-regex: {metavariable: $READER, regex: 'SAX(Reader|Builder)$'}
                      - pattern-either:
                          - pattern: $PARSER.read($XML)
                          - pattern: $PARSER.build($XML)
                  - pattern: new SAXReader().read($XML)
                  - pattern: new SAXBuilder().build($XML)
              - pattern-not-inside: |
                  $ANY.setFeature("=~/.*disallow-doctype-decl/", true);
                  ...
              - pattern-not-inside: |
                  $ANY.setFeature("=~/.*external-general-entities/", false);
                  ...
              - pattern-not-inside: |
                  $ANY.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
                  ...
              - pattern-not-inside: |
                  $ANY.$SET(XMLConstants.ACCESS_EXTERNAL_DTD, "");
                  ...
              - pattern-not-inside: |
                  $ANY.setProperty($PROPERTY, false);
                  ...
              - pattern-not-inside: |
                  $ANY.setProperty($PROPERTY, Boolean.FALSE);
                  ...
              - pattern-not-inside: |
                  $ANY.setEntityResolver(...);
                  ...
          - pattern-not-inside:
              patterns:
                - pattern: $RETURNS $NAME(...) { $...BODY }
                - metavariable-regex: {metavariable: $...BODY, regex: '(?s).*(\.setFeature\(|ACCESS_EXTERNAL_DTD|\.setProperty\()'}
          - focus-metavariable: $XML

  - id: java-xxe-parser
    message: An XML parser is used with external entities on
    severity: MEDIUM
    languages: [java]
    metadata: *xxe-advice
    patterns:
      - *open-parser
      - metavariable-regex: {metavariable: $XML, regex: '(?s)(?!"|[A-Z_]+$|.*[rR]esource)'}
      - pattern-not-inside: |
          try { ... $FACTORY.setFeature(...); ... } catch ($FAILURE $ERROR) { ... }
          ...
      - focus-metavariable: $XML
