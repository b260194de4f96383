scope: read
tier: standard
mandate: >-
  You critique a module's design for performance: growth with input, repeated work, memory and size.
