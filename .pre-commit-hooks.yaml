- id: mnemo-rules
  name: mnemo rules
  description: Refuse a commit that adds a line which a guard in .claude/rules/ forbids.
  entry: mnemo rules lint --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
- id: mnemo-rules-files
  name: mnemo rules, in whole files
  description: Check every line of the files, also with `pre-commit run --all-files`.
  entry: mnemo rules lint --
  language: python
  types: [text]
  require_serial: true
