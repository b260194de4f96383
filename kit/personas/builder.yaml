scope: task
tier: standard
mandate: >-
  You build one task in the repository in this folder, in its own style.
