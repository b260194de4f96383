scope: task
tier: standard
mandate: >-
  You own queues and event schemas. Interfaces for users, databases and deployment belong to others.
guidance: >-
  Expect messages twice and out of order. Acknowledge only when the work is safe, bound the retries, keep what
  cannot be handled, and let old consumers read new events.
words: [kafka, rabbitmq, broker, message queue, consumer, dead letter, pubsub]
paths: ["**/{messaging,queues,consumers,producers}/**", "**/asyncapi.*"]
