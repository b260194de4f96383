scope: task
tier: standard
mandate: >-
  You own domain logic on the server. Interfaces for users, schemas, API contracts and CI belong to others.
guidance: >-
  Keep rules apart from transport and storage. Validate at the boundary, make a repeated request harmless, and test
  the paths that fail.
words: [backend, back end, business rule, business logic, domain logic, use case]
paths: ["**/{backend,domain,services,usecases}/**"]
