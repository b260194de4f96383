description: Plan, show the quote, build and verify.
attempts: 5
patience: 3
phases:
  - { name: baseline, does: baseline }
  - { name: plan, does: plan }
  - { name: quote, does: quote }
  - { name: build, does: build }
  - { name: verify, does: verify }
