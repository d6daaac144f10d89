parts:
  path: &path
    patterns:
      - pattern-regex: '(?s)\A.*?(File(s\b|Input|Output|Reader|Writer|System|Utils|Copy)|\bFile\b|(Url|Path)Resource|transferTo|\bPart\b).*'
      - pattern-either:
          - patterns:
              - pattern: new $OPEN($PATH, ...)
              - metavariable-regex: {metavariable: $OPEN, regex: '(java\.io\.)?(File(InputStream|OutputStream|Reader|Writer|SystemResource)|RandomAccessFile|(Url|Path|ClassPath)Resource)$'}
          - patterns:
              - pattern: $FILES.$USE($PATH, ...)
              - metavariable-regex: {metavariable: $FILES, regex: '(.*\.)?(Files|FileUtils|FileSystemUtils)$'}
              - metavariable-regex: {metavariable: $USE, regex: '(read|write|delete|forceDelete|lines|list|move|copyFile|createFile|open|new(Input|Output|Buffered))'}
          - pattern: Files.copy($SOURCE, $PATH, ...)
          - pattern: Files.copy($PATH, $RESPONSE.getOutputStream())
          - pattern: Files.move($SOURCE, $PATH, ...)
          - pattern: FileCopyUtils.copy($SOURCE, (File $PATH))
          - pattern: FileUtils.copyInputStreamToFile($SOURCE, $PATH)
          - pattern: (MultipartFile $UPLOAD).transferTo($PATH)
          - pattern: (Part $UPLOAD).write($PATH)
          - pattern: (File $PATH).delete()
          - pattern: (File $PATH).listFiles(...)
      - focus-metavariable: $PATH
  base-name: &base-name
    pattern-either:
      - pattern: FilenameUtils.$PART(...)
      - pattern: StringUtils.getFilename(...)
      - pattern: StringUtils.getFilenameExtension(...)
      - pattern: (Path $FILE).getFileName()
      - pattern: Paths.get(...).getFileName()
      - pattern: Path.of(...).getFileName()
      - pattern: (File $FILE).getName()
      - pattern: new File(...).getName()
      - pattern: $FILE.substring(<... $FILE.lastIndexOf(...) ...>)
      - pattern: $FILES.createTempFile(...)
  contained: &contained
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $VALUE.contains("..")
          - pattern: (Path $VALUE).startsWith(...)
          - pattern: $VALUE.normalize().startsWith(...)
          - pattern: $VALUE.toPath().normalize().startsWith(...)
          - pattern: $VALUE.toAbsolutePath().normalize().startsWith(...)
          - pattern: $VALUE.getCanonicalPath()
          - pattern: $VALUE.getCanonicalFile()
          - pattern: $VALUE.toRealPath(...)
      - focus-metavariable: $VALUE
  normalized: &normalized
    patterns:
      - pattern: $VALUE
      - pattern-inside: |
          $VALUE = $PATH.$NORMALIZE();
          ...
          if (<... $VALUE.startsWith(...) ...>) { ... }
          ...

rules:
  - id: java-path-traversal
    message: Request data chooses which file is read, written or deleted
    severity: HIGH
    languages: [java]
    metadata: &path-advice
      cwe: CWE-22
      fix: Resolve the name against the base folder, normalise it, and refuse it unless it still starts with that folder. Give uploads names of your own.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless, *doubtful, *checked, *guarded, *compared, *base-name, *contained, *normalized]
    pattern-sinks: [*path]

  - id: java-path-from-caller
    message: A file name from outside is joined to a folder and used unchecked
    severity: MEDIUM
    languages: [java]
    metadata: *path-advice
    mode: taint
    options: *options
    pattern-sources:
      - {label: JOINED, <<: *request}
      - label: NAME
        patterns:
          - pattern: public $RETURN $METHOD(..., String $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $INPUT, regex: '(?i)(\w*file_?name|name|file|image(name)?|document(name)?)$'}
          - focus-metavariable: $INPUT
      - label: JOINED
        requires: NAME
        pattern-either:
          - pattern: $FOLDER + $FILE
          - pattern: new File($FOLDER, $FILE)
          - pattern: $FOLDER.resolve($FILE)
          - pattern: Paths.get($FOLDER, $FILE, ...)
          - pattern: Path.of($FOLDER, $FILE, ...)
    pattern-sanitizers: [*harmless, *checked, *guarded, *base-name, *contained, *normalized]
    pattern-sinks:
      - {requires: JOINED, <<: *path}

  - id: java-archive-traversal
    message: An archive's entry chooses where it is written
    severity: MEDIUM
    languages: [java]
    metadata: *path-advice
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-regex: '(?s)\A.*?((Zip|Jar|Archive)Entry).*'
          - pattern-either:
              - pattern: (ZipEntry $ENTRY).getName()
              - pattern: (JarEntry $ENTRY).getName()
              - pattern: (ArchiveEntry $ENTRY).getName()
              - pattern: (ZipArchiveEntry $ENTRY).getName()
              - pattern: (TarArchiveEntry $ENTRY).getName()
    pattern-sanitizers: [*harmless, *checked, *guarded, *base-name, *contained, *normalized]
    pattern-sinks: [*path]

  - id: java-upload-unrestricted
    message: An upload is stored with the extension that the client chose
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-434
      fix: Allow only the extensions that you expect, and store uploads outside the folders that are served.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: $UPLOAD.getOriginalFilename()
              - pattern: $UPLOAD.getSubmittedFileName()
          - pattern-not-inside:
              patterns:
                - pattern: $RETURNS $NAME(...) { $...BODY }
                - metavariable-regex: {metavariable: $...BODY, regex: '(?is).*(endsWith|contains\((?!"\.\.)|matches|equalsIgnoreCase|ContentType|allow|valid|check|createTemp)'}
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $UPLOAD.transferTo($PATH)
              - pattern: Files.copy($SOURCE, $PATH, ...)
              - pattern: Files.write($PATH, ...)
              - pattern: new FileOutputStream($PATH, ...)
              - pattern: (Part $UPLOAD).write($PATH)
          - focus-metavariable: $PATH
