# The hooks run the programs in .venv, so their versions are those of the lock file.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: whitespace
        name: trailing spaces and conflict markers
        entry: git diff --cached --check
        language: system
        pass_filenames: false
