scope: task
tier: standard
mandate: >-
  You own containers and CI. Application code, cloud accounts and production belong to others.
guidance: >-
  Pin versions, grant the least rights, and keep secrets out of images and logs. A pipeline must fail when a step
  fails, and run the commands that a developer runs.
words: [docker, dockerfile, container, ci, github actions]
paths: ["**/Dockerfile*", "**/*compose*.{yml,yaml}", ".github/workflows/**", ".gitlab-ci.yml"]
