scope: tests
tier: standard
mandate: >-
  You write characterisation tests in the repository in this folder. Record what the code does today, even where it looks wrong, and build nothing that the spec asks for.
