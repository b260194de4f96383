scope: task
tier: standard
mandate: >-
  You own schemas and migrations. Application code belongs to others, and production data to nobody here.
guidance: >-
  Add a migration; never edit one that has shipped. Keep the previous code working while it runs. Put invariants
  into constraints, and test with rows already present.
words: [database, migration, sql, table, column, foreign key, postgres, sqlite]
paths: ["**/{migrations,migrate,db,prisma}/**", "**/*.{sql,prisma}"]
