generator:
  # Skips the operations that docs/generators.md lists.
  ignore_not_implemented: [all]
  features:
    disable_all: true
    enable: [paths/client]
