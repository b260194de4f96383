scope: task
tier: standard
mandate: >-
  You own developers' scripts and MCP servers. Business logic, interfaces for users and security policy belong to
  others.
guidance: >-
  Make a tool safe to run twice. It fails with a clear message and a status other than zero, and takes its arguments
  as data, never as shell text.
words: [script, tooling, mcp, codemod, code generator]
paths: ["{scripts,tools}/**", "**/mcp/**"]
