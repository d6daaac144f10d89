# For the pre-commit framework. The first two build secrev with Go; the other
# two run the one on PATH. docs/laptop.md says what the framework cannot pass on.
- id: secrev
  name: secrev
  entry: secrev hook pre-commit
  language: golang
  stages: [pre-commit, pre-merge-commit]
  pass_filenames: false
  always_run: true
  verbose: true
- id: secrev-push
  name: secrev
  entry: secrev hook pre-push
  language: golang
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
- id: secrev-system
  name: secrev
  entry: secrev hook pre-commit
  language: system
  stages: [pre-commit, pre-merge-commit]
  pass_filenames: false
  always_run: true
  verbose: true
- id: secrev-push-system
  name: secrev
  entry: secrev hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
