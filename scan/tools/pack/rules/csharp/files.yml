parts:
  path: &path
    patterns:
      - pattern-regex: '(?s)\A.*?(\b(File|Directory)\.|FileStream|Stream(Reader|Writer)|PhysicalFile|FilePathResult|(Results\.|Write|Transmit|Send|ExtractTo)File|SaveAs).*'
      - pattern-either:
          - patterns:
              - pattern: $FILES.$USE($PATH, ...)
              - metavariable-regex: {metavariable: $FILES, regex: '((System\.)?IO\.)?(File|Directory)$'}
              - metavariable-regex: {metavariable: $USE, regex: '(Read|Write|Append|Open|Create(Text)?$|Delete|Copy|Move|GetFiles|EnumerateFiles)'}
          - patterns:
              - pattern: $FILES.$USE($SOURCE, $PATH, ...)
              - metavariable-regex: {metavariable: $FILES, regex: '((System\.)?IO\.)?File$'}
              - metavariable-regex: {metavariable: $USE, regex: '(Copy|Move)$'}
          - pattern: new FileStream($PATH, ...)
          - pattern: new System.IO.FileStream($PATH, ...)
          - pattern: FileStream $STREAM = new($PATH, ...);
          - patterns:
              - pattern-either:
                  - pattern: new StreamReader($PATH, ...)
                  - pattern: new StreamWriter($PATH, ...)
              - metavariable-regex: {metavariable: $PATH, regex: '(?i)(?!.*stream).*(path|filename|")'}
          - pattern: PhysicalFile($PATH, ...)
          - pattern: new PhysicalFileResult($PATH, ...)
          - pattern: new FilePathResult($PATH, ...)
          - patterns:
              - pattern: Results.File($PATH, ...)
              - metavariable-regex: {metavariable: $PATH, regex: '(?i).*path'}
          - pattern: $RESPONSE.WriteFile($PATH, ...)
          - pattern: $RESPONSE.TransmitFile($PATH, ...)
          - pattern: $RESPONSE.SendFileAsync($PATH, ...)
          - pattern: $UPLOAD.SaveAs($PATH)
          - pattern: $ENTRY.ExtractToFile($PATH, ...)
      - focus-metavariable: $PATH
  base-name: &base-name
    patterns:
      - pattern: $PATHS.$PART(...)
      - metavariable-regex: {metavariable: $PART, regex: 'Get(FileName\w*|Extension)$'}
  contained: &contained
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $VALUE.Contains("..", ...)
          - pattern: $VALUE.IndexOfAny(...)
          - pattern: Path.GetFullPath($VALUE).StartsWith(...)
          - pattern: $VALUE != Path.GetFileName($VALUE)
          - pattern: Path.GetFileName($VALUE) != $VALUE
          - patterns:
              - pattern-regex: '(?s)\A.*?GetFullPath.*'
              - pattern: $VALUE.StartsWith(...)
      - focus-metavariable: $VALUE

rules:
  - id: csharp-path-traversal
    message: Request data chooses which file is read, written or deleted
    severity: HIGH
    languages: [csharp]
    metadata: &path-advice
      cwe: CWE-22
      fix: Keep only Path.GetFileName of the value, or take Path.GetFullPath and refuse it unless it starts with the base folder and a separator.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - *doubtful
      - *checked
      - *guarded
      - *compared
      - *base-name
      - *contained
      # A private helper's callers are in its file, and one of them checks the name.
      - patterns:
          - pattern-regex: '(?s)\A.*?FileName\.Contains\("\.\.".*'
          - pattern-inside: private $RETURN $HELPER(..., IFormFile $UPLOAD, ...) { ... }
          - pattern: $UPLOAD.FileName
    pattern-sinks: [*path]

  - id: csharp-path-from-caller
    message: A file name from outside is joined to a folder and used unchecked
    severity: MEDIUM
    languages: [csharp]
    metadata: *path-advice
    mode: taint
    options: *options
    pattern-sources:
      - {label: NAME, <<: *request}
      - label: NAME
        patterns:
          - pattern: public $RETURN $METHOD(..., string $INPUT, ...) { ... }
          - metavariable-regex: {metavariable: $INPUT, regex: '(?i)(\w*filename|file)$'}
          - focus-metavariable: $INPUT
      - label: JOINED
        requires: NAME
        pattern-either:
          - pattern: $FOLDER + $FILE
          - pattern: $"..."
          - pattern: $PATHS.Combine(...)
          - pattern: Path.Join(...)
          - pattern: $SERVER.MapPath(...)
    pattern-sanitizers: [*harmless, *checked, *guarded, *base-name, *contained]
    pattern-sinks:
      - {requires: JOINED, <<: *path}

  - id: csharp-archive-traversal
    message: An archive's entry chooses where it is written
    severity: MEDIUM
    languages: [csharp]
    metadata: *path-advice
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-regex: '(?s)\A.*?(Zip[AEF]|TarEntry).*'
          - pattern-either:
              - pattern: (ZipArchiveEntry $ENTRY).FullName
              - pattern: (ZipEntry $ENTRY).Name
              - pattern: (TarEntry $ENTRY).Name
              - patterns:
                  - pattern-inside: foreach (var $ENTRY in $ARCHIVE.Entries) { ... }
                  - pattern: $ENTRY.FullName
    pattern-sanitizers: [*harmless, *checked, *guarded, *base-name, *contained]
    pattern-sinks: [*path]

  - id: csharp-upload-unrestricted
    message: An upload is stored with the extension that the client chose
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-434
      fix: Allow only the extensions that you expect, and store uploads outside the folders that are served.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: (IFormFile $UPLOAD).FileName
              - pattern: (HttpPostedFileBase $UPLOAD).FileName
              - pattern: $UPLOAD.PostedFile.FileName
              - patterns:
                  - pattern: $UPLOAD.FileName
                  - pattern-inside: $RETURNS $NAME(...) { ... $UPLOAD.SaveAs(...); ... }
          - pattern-not-regex: '(?is)\A(?=.*(EndsWith|(allowed|permitted|valid)\w*(ext|type)|\.ContentType\s*[!=]=|[!=]=\s*"\.\w+")).*'
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: new FileStream($PATH, ...)
              - pattern: $FILES.Create($PATH)
              - pattern: $FILES.OpenWrite($PATH)
              - pattern: $UPLOAD.SaveAs($PATH)
          - focus-metavariable: $PATH
