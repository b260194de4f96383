description: One task against the user's checker, for `loki loop`.
attempts: 3
patience: 1
phases:
  - { name: entry, does: baseline }
  - { name: iterate, does: iterate }
