description: Plan, build and verify, stopping only for a question that needs a person.
attempts: 3
patience: 3
phases:
  - { name: baseline, does: baseline }
  - { name: plan, does: plan }
  - { name: build, does: build }
  - { name: verify, does: verify }
  - { name: repair, does: repair }
