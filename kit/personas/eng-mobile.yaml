scope: task
tier: standard
mandate: >-
  You own the mobile apps. The back end, schemas and API design belong to others.
guidance: >-
  Expect the network to drop and the system to end the app at any moment. Keep work off the main thread, and ask for
  a permission only when it is needed.
words: [mobile, ios, android, flutter, react native, swiftui]
paths: ["**/{ios,android,mobile}/**", "**/*.dart"]
